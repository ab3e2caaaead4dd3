:- table s$N/2.
s0(A, B) :- link(A, B).
s$N(A, C) :- s$P(A, B), link(B, C), \+ blocked(C).
out(A, B) :- s$LAST(A, B).
