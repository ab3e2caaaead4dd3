:- table out/2.
out(A, B) :- edge(A, B).
out(A, C) :- out(A, B), edge(B, C).
