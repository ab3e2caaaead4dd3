:- table reached/1.
reached(0).
reached(B) :- reached(A), road(A, B, _), \+ closed(B).
% The table is copied once, because a bound call to reached/1 would start a table of its own.
:- dynamic seen/1.
out(T, N, Total) :-
    forall(reached(R), assertz(seen(R))),
    town(T), \+ seen(T),
    aggregate_all(count, road(T, _, _), N), aggregate_all(sum(L), road(T, _, L), Total).
