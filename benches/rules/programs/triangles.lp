out(A, B, C) :- edge(A, B), edge(B, C), edge(C, A).
