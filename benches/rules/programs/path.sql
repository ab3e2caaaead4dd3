CREATE TABLE out AS WITH RECURSIVE r(town, d) USING KEY (town) AS (
    SELECT 0, 0
    UNION ALL
    SELECT road.b, min(r.d + road.c)
    FROM r JOIN road ON r.town = road.a LEFT JOIN recurring.r old ON old.town = road.b
    WHERE old.d IS NULL OR r.d + road.c < old.d
    GROUP BY road.b
) FROM r;
