out(H, M) :- hero(H), at(H, A), door(A, B), at(M, B), hostile(M).
