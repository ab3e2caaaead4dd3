CREATE TABLE out AS SELECT DISTINCT hero.a, hostile.a
FROM hero JOIN "at" h USING (a) JOIN door ON h.b = door.a JOIN "at" m ON door.b = m.b JOIN hostile ON m.a = hostile.a;
