CREATE TABLE s0 AS FROM link;
CREATE TABLE s$N AS SELECT DISTINCT s.a, link.b FROM s$P s JOIN link ON s.b = link.a ANTI JOIN blocked ON blocked.a = link.b;
CREATE TABLE out AS FROM s$LAST;
