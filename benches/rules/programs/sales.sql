CREATE TABLE out AS SELECT DISTINCT s.a, buyer.b, item.b, s.e, s.f, s.d * item.d, s.d * item.c
FROM sale s JOIN buyer ON s.b = buyer.a JOIN item ON s.c = item.a WHERE buyer.c > 0;
