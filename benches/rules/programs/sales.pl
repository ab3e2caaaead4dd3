out(Id, Region, Kind, Day, Shop, Load, Cost) :-
    sale(Id, B, I, N, Day, Shop), buyer(B, Region, Tier), Tier > 0, item(I, Kind, Price, Weight),
    Load is N * Weight, Cost is N * Price.
