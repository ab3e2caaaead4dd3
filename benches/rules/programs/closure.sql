CREATE TABLE out AS WITH RECURSIVE r(a, b) AS (
    FROM edge UNION SELECT r.a, edge.b FROM r JOIN edge ON r.b = edge.a
) FROM r;
