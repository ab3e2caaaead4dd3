CREATE TABLE out AS WITH RECURSIVE r(a, b) AS (
    SELECT x.a, y.a FROM parent x JOIN parent y ON x.b = y.b WHERE x.a <> y.a
    UNION SELECT x.a, y.a FROM r JOIN parent x ON x.b = r.a JOIN parent y ON y.b = r.b
) FROM r;
