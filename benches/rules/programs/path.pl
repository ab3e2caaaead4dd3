:- table out(_, min).
out(0, 0).
out(B, E) :- out(A, D), road(A, B, Length), E is D + Length.
