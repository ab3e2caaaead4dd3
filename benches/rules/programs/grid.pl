:- table out(_, _, min).
step(1, 0). step(-1, 0). step(0, 1). step(0, -1).
out(0, 0, 0).
out(U, V, E) :- out(X, Y, D), step(DX, DY), U is X + DX, V is Y + DY, open(U, V), E is D + 1.
