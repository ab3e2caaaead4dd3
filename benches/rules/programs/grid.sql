CREATE TABLE out AS WITH RECURSIVE r(x, y, d) USING KEY (x, y) AS (
    SELECT 0, 0, 0
    UNION ALL
    SELECT DISTINCT o.a, o.b, r.d + 1
    FROM r, (VALUES (1, 0), (-1, 0), (0, 1), (0, -1)) step(dx, dy), open o
    WHERE o.a = r.x + dx AND o.b = r.y + dy
      AND NOT EXISTS (FROM recurring.r old WHERE old.x = o.a AND old.y = o.b)
) FROM r;
