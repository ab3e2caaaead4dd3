% Entry points through which the benchmarks and the tests run battle.pl.

% Answers each goal on standard input with one line, as `ludolog query --format json` does.
% Names are taken to need no escaping.
answer_goals :-
    read_term(Goal, [variable_names(Bindings)]),
    (   Goal == end_of_file
    ->  true
    ;   findall(object(Bindings), Goal, Answers),
        json(Answers),
        nl,
        answer_goals
    ).

json(Number) :- number(Number), !, write(Number).
json(List) :- is_list(List), !, write('['), joined(List), write(']').
json(object(Bindings)) :- !, write('{'), joined(Bindings), write('}').
json(Name = Value) :- !, format('"~w":', [Name]), json(Value).
json(Atom) :- format('"~w"', [Atom]).

joined([]).
joined([First|Rest]) :-
    json(First),
    forall(member(Item, Rest), (write(','), json(Item))).

% Plays every ordered pair at each level. Prints the processor seconds that this takes once the
% tables are filled, and then, from an untimed pass, the sums of both Hp and of the rounds.
time_fights(Levels) :-
    Sums = sums(0.0, 0.0, 0),
    forall(fight_at(Levels, Hp1, Hp2, Rounds), (add(1, Sums, Hp1), add(2, Sums, Hp2), add(3, Sums, Rounds))),
    statistics(cputime, Start),
    forall(fight_at(Levels, _, _, _), true),
    statistics(cputime, End),
    Seconds is End - Start,
    Sums = sums(Sum1, Sum2, AllRounds),
    json([Seconds, Sum1, Sum2, AllRounds]).

fight_at(Levels, Hp1, Hp2, Rounds) :-
    member(Level, Levels),
    pokemon_fight(_, Level, _, Level, Hp1, Hp2, Rounds).

add(Place, Sums, More) :-
    arg(Place, Sums, Old),
    New is Old + More,
    nb_setarg(Place, Sums, New).
