CREATE TABLE out AS SELECT x.a, y.a, z.a
FROM edge x JOIN edge y ON x.b = y.a JOIN edge z ON y.b = z.a AND z.b = x.a;
