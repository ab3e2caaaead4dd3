s0(A, B) :- link(A, B).
s$N(A, C) :- s$P(A, B), link(B, C), not blocked(C).
out(A, B) :- s$LAST(A, B).
