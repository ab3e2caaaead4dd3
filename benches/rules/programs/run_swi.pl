% Loads `facts` and `rules`, times them up to the last answer of out/N, and prints those answers.
:- initialization(main, main).

load_facts(Stream) :-
    read_term(Stream, Fact, []),
    ( Fact == end_of_file -> true ; assertz(Fact), load_facts(Stream) ).

main :-
    statistics(process_cputime, Start),
    open(facts, read, Stream),
    load_facts(Stream),
    load_files(rules, []),
    current_predicate(out/Arity),
    functor(Goal, out, Arity),
    findall(Goal, Goal, Answers),
    statistics(process_cputime, End),
    Seconds is End - Start,
    setup_call_cleanup(open(seconds, write, Out), print(Out, Seconds), close(Out)),
    forall(member(Answer, Answers), (Answer =.. [_ | Cells], atomic_list_concat(Cells, ',', Row), writeln(Row))).
