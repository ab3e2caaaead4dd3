% The twelve battle predicates in ordinary Prolog, with the default growth and damage constants.
% Load it beside a file of facts. It is the benchmarks' peer and the tests' oracle.

find_pokemon_evolution(Level, Name, Evolved) :-
    pokemon_stats(Name, _, _, _, _),
    evolve(Level, Name, Evolved).

evolve(Level, Name, Evolved) :-
    (   pokemon_evolution(Name, Next, MinLevel), MinLevel =< Level
    ->  evolve(Level, Next, Evolved)
    ;   Evolved = Name
    ).

pokemon_level_stats(Level, Name, Hp, Attack, Defense) :-
    at_level(Level, Name, _, Hp, Attack, Defense).

at_level(Level, Name, Types, Hp, Attack, Defense) :-
    pokemon_stats(Name, Types, Hp0, Attack0, Defense0),
    Hp is Hp0 + 2 * Level,
    Attack is Attack0 + Level,
    Defense is Defense0 + Level.

single_type_multiplier(Attacking, Defending, Multiplier) :-
    pokemon_types(Types),
    member(Attacking, Types),
    type_chart_attack(Attacking, Row),
    cell(Types, Row, Defending, Cell),
    Multiplier is float(Cell).

cell([Type|_], [Cell|_], Type, Cell).
cell([_|Types], [_|Cells], Type, Cell) :-
    cell(Types, Cells, Type, Cell).

type_multiplier(Attacking, [Only], Multiplier) :-
    single_type_multiplier(Attacking, Only, Multiplier).
type_multiplier(Attacking, [First, Second], Multiplier) :-
    single_type_multiplier(Attacking, First, M),
    single_type_multiplier(Attacking, Second, N),
    Multiplier is M * N.

pokemon_type_multiplier(Attacker, Defender, Multiplier) :-
    pokemon_stats(Attacker, Attacking, _, _, _),
    pokemon_stats(Defender, Defending, _, _, _),
    typing_multiplier(Attacking, Defending, Largest),
    Multiplier = Largest.

:- table typing_multiplier/3.
typing_multiplier(Attacking, Defending, Largest) :-
    findall(M, (member(Type, Attacking), type_multiplier(Type, Defending, M)), Multipliers),
    max_list(Multipliers, Largest).

pokemon_attack(Attacker, Level1, Defender, Level2, Damage) :-
    at_level(Level1, Attacker, Attacking, _, Attack, _),
    at_level(Level2, Defender, Defending, _, _, Defense),
    damage(Level1, Attacking, Attack, Defending, Defense, Damage).

damage(Level, Attacking, Attack, Defending, Defense, Damage) :-
    typing_multiplier(Attacking, Defending, Multiplier),
    Damage is 0.5 * Level * (float(Attack) / Defense) * Multiplier + 1.

pokemon_fight(One, Level1, Two, Level2, Left1, Left2, Rounds) :-
    at_level(Level1, One, Types1, Hp1, Attack1, Defense1),
    at_level(Level2, Two, Types2, Hp2, Attack2, Defense2),
    damage(Level1, Types1, Attack1, Types2, Defense2, Damage1),
    damage(Level2, Types2, Attack2, Types1, Defense1, Damage2),
    rounds(Hp1, Hp2, Damage1, Damage2, 1, Left1, Left2, Rounds).

rounds(Hp1, Hp2, Damage1, Damage2, Round, Left1, Left2, Rounds) :-
    Next1 is Hp1 - Damage2,
    Next2 is Hp2 - Damage1,
    (   Next1 > 0, Next2 > 0
    ->  Later is Round + 1,
        rounds(Next1, Next2, Damage1, Damage2, Later, Left1, Left2, Rounds)
    ;   Left1 = Next1, Left2 = Next2, Rounds = Round
    ).

pokemon_tournament(Trainer1, Trainer2, Winners) :-
    lineup(Trainer1, Team1),
    lineup(Trainer2, Team2),
    maplist(bout(Trainer1, Trainer2), Team1, Team2, Winners).

lineup(Trainer, Lineup) :-
    pokemon_trainer(Trainer, Team, Levels),
    maplist(entrant, Team, Levels, Lineup).

entrant(Name, Level, Evolved-Level) :-
    evolve(Level, Name, Evolved).

bout(Trainer1, Trainer2, One-Level1, Two-Level2, Winner) :-
    pokemon_fight(One, Level1, Two, Level2, Hp1, Hp2, _),
    (   Hp1 >= Hp2 -> Winner = Trainer1 ; Winner = Trainer2 ).

best_pokemon(Enemy, Level, Hp, Best) :-
    pokemon_stats(Enemy, _, _, _, _),
    findall(Left-Name, pokemon_fight(Name, Level, Enemy, Level, Left, _, _), Results),
    sort(1, @>=, Results, [Hp-Best|_]).

best_pokemon_team(Trainer, Team) :-
    lineup(Trainer, Lineup),
    maplist(best_evolved, Lineup, Team).

best_evolved(Enemy-Level, Best) :-
    findall(Left-Evolved,
            ( find_pokemon_evolution(Level, _, Evolved),
              pokemon_fight(Evolved, Level, Enemy, Level, Left, _, _)
            ),
            Results),
    sort(1, @>=, Results, [_-Best|_]).

pokemon_types(Types, Names, Matching) :-
    include(has_any(Types), Names, Matching).

has_any(Types, Name) :-
    pokemon_stats(Name, Own, _, _, _),
    member(Type, Own),
    memberchk(Type, Types),
    !.

generate_pokemon_team(Liked, Disliked, Criterion, Count, Team) :-
    findall([Name, Hp, Attack, Defense],
            ( pokemon_stats(Name, _, Hp, Attack, Defense),
              has_any(Liked, Name),
              \+ has_any(Disliked, Name)
            ),
            Entries),
    map_list_to_pairs(stat(Criterion), Entries, Keyed),
    sort(1, @>=, Keyed, Sorted),
    findall(Entry, limit(Count, member(_-Entry, Sorted)), Team).

stat(h, [_, Hp, _, _], Hp).
stat(a, [_, _, Attack, _], Attack).
stat(d, [_, _, _, Defense], Defense).
