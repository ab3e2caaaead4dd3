out(Id, Region, Kind, Day, Shop, N * Weight, N * Price) :-
    sale(Id, B, I, N, Day, Shop), buyer(B, Region, Tier), Tier > 0, item(I, Kind, Price, Weight).
