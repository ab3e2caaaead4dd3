:- table out/2.
out(X, Y) :- parent(X, P), parent(Y, P), X \== Y.
out(X, Y) :- out(A, B), parent(X, A), parent(Y, B).
