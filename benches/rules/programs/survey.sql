CREATE TABLE out AS WITH RECURSIVE reached(a) AS (
    SELECT 0 UNION SELECT road.b FROM reached JOIN road USING (a) ANTI JOIN closed ON closed.a = road.b
)
SELECT town.a, count(road.b), coalesce(sum(road.c), 0)
FROM town ANTI JOIN reached USING (a) LEFT JOIN road USING (a) GROUP BY town.a;
