-- A recursive query may read itself only once, so this is semi-naive evaluation by hand.
CREATE TABLE out AS FROM address;
CREATE TABLE delta AS FROM address;
-- repeat
CREATE OR REPLACE TABLE delta AS FROM (
    SELECT s.a, d.b FROM assign s JOIN delta d ON s.b = d.a
    UNION SELECT l.a, o.b FROM "load" l JOIN delta d ON l.b = d.a JOIN out o ON d.b = o.a
    UNION SELECT l.a, d.b FROM "load" l JOIN out o ON l.b = o.a JOIN delta d ON o.b = d.a
    UNION SELECT d.b, o.b FROM store s JOIN delta d ON s.a = d.a JOIN out o ON s.b = o.a
    UNION SELECT o.b, d.b FROM store s JOIN out o ON s.a = o.a JOIN delta d ON s.b = d.a
) EXCEPT FROM out;
INSERT INTO out FROM delta;
