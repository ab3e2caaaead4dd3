out(Y, X) :- address(Y, X).
out(Y, X) :- assign(Y, Z), out(Z, X).
out(Y, W) :- load(Y, X), out(X, Z), out(Z, W).
out(Z, W) :- store(Y, X), out(Y, Z), out(X, W).
