reached(0).
reached(B) :- reached(A), road(A, B, _), not closed(B).
out(T, N, Total) :-
    town(T), not reached(T), N = #count { B, L : road(T, B, L) }, Total = #sum { L, B : road(T, B, L) }.
