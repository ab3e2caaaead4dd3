//! Problems and their fixes, definitions, completions and hovers.

use crate::{analyse, apply, rule_files};
use ludolog::Source;
use ludolog::bridge::Loader;
use ludolog::editor::{Analysis, Hover, Point};

#[test]
fn each_quick_fix_mends_its_problem() {
    let include = ":- include(library(math)).\na(X) :- X is 1 + sign(2).";
    for (wrong, right) in [
        ("a('🐉')\nb.", "a('🐉').\nb."),
        ("door(1). a('🐉') :- dor(1).", "door(1). a('🐉') :- door(1)."),
        ("'a door'(1). a :- 'a dor'(1).", "'a door'(1). a :- 'a door'(1)."),
        ("b(1, 2). a(X) :- b(X, Y).", "b(1, 2). a(X) :- b(X, _)."),
        ("b(water). a :- b(watr).", "b(water). a :- b(water)."),
        ("b('Deep Water'). a :- b('Deep Watr').", "b('Deep Water'). a :- b('Deep Water')."),
        (":- relation b(k: [north]). b(nort).", ":- relation b(k: [north]). b(north)."),
        (":- relation b(cost). a :- b(cots: 1).", ":- relation b(cost). a :- b(cost: 1)."),
        (":- state gold(-> g). glod[n] += 1.", ":- state gold(-> g). gold[n] += 1."),
        ("a(X) :- X is 1 + sqr(4).", "a(X) :- X is 1 + sqrt(4)."),
        ("% Top.\na(X) :- X is 1 + sign(2).", &format!("% Top.\n{include}")),
        ("a(X) :- last([1], X).", ":- include(library(lists)).\na(X) :- last([1], X)."),
    ] {
        let (analysis, _) = analyse(wrong, &[]);
        let [problem] = analysis.problems() else { panic!("{wrong}: {analysis:?}") };
        let edits = Vec::from_iter(problem.fixes.iter().map(|it| it.edit.clone()));
        assert_eq!(apply("main.dl", wrong, &edits), right, "{problem:?}");
        assert_eq!(analyse(right, &[]).0.problems(), [], "{right}");
    }
}

#[test]
fn no_fix_of_a_golden_mistake_leaves_it_there() {
    let mut tried = 0;
    for file in rule_files(&["tests/golden"]) {
        let problems = |text: &str| {
            Analysis::new(Loader::default(), [Source::new(file.name(), text)]).problems().to_vec()
        };
        for problem in problems(file.text()).iter().filter(|it| it.place.file == file.name()) {
            for fix in &problem.fixes {
                let new = apply(file.name(), file.text(), std::slice::from_ref(&fix.edit));
                let line = problem.place.start.line + fix.edit.text.matches('\n').count() as u32;
                let stays = problems(&new)
                    .iter()
                    .any(|it| it.message == problem.message && it.place.start.line == line);
                assert!(!stays, "{problem:?}");
                tried += 1;
            }
        }
    }
    assert!(tried > 10, "{tried}");
}

#[test]
fn a_help_that_is_no_edit_of_rules_is_no_fix() {
    let table = [("way.csv", "Nort\n")];
    for text in
        ["door(1, 2). a :- door(1).", ":- relation way(to: ['North']). :- input('way.csv')."]
    {
        let (analysis, _) = analyse(text, &table);
        let [problem] = analysis.problems() else { panic!("{analysis:?}") };
        assert!(
            problem.message.contains("did you mean") && problem.fixes.is_empty(),
            "{problem:?}"
        );
    }
}

#[test]
fn a_definition_is_the_declaration_or_else_the_clauses() {
    let places = |marked: &str| {
        let (analysis, at) = analyse(marked, &[("part.dl", "\n/* 🐉 */ far(1).")]);
        let all = analysis.definitions(&analysis.name_at("main.dl", at).unwrap());
        let show = |it: &ludolog::editor::Place| {
            let Point { line, character } = it.start;
            format!("{}:{line}:{character}-{}", it.file, it.end.character)
        };
        Vec::from_iter(all.iter().map(show)).join(" ")
    };
    assert_eq!(places("a(1).\n:- relation a(k).\nb :- ‸a(1)."), "main.dl:1:12-13");
    assert_eq!(places("a('é🐉'). a(2).\nb :- a‸(1). broken("), "main.dl:0:0-1 main.dl:0:10-11");
    assert_eq!(places(":- include('part.dl'). b :- f‸ar(1)."), "part.dl:1:9-12");
    assert_eq!(places(":- include('pa‸rt.dl')."), "part.dl:0:0-0");
    assert_eq!(places(":- relation a(k, cost). b :- a(‸cost: 1)."), "main.dl:0:17-21");
    assert_eq!(places("a(X). b(X) :- a(‸X)."), "main.dl:0:8-9");
}

#[test]
fn completions_suit_the_place() {
    let rules = ":- state hp(who -> points). :- mode reach[n](+). reach[n](_). 'Odd'(1).
        level[n](U) := hp[n](U). :- input('card.csv', header).\n";
    let offers = |end: &str| {
        let (analysis, at) = analyse(&format!("{rules}{end}"), &[("card.csv", "name,cost\nimp,2")]);
        Vec::from_iter(analysis.completions("main.dl", at).into_iter().map(|it| it.text))
    };
    for end in ["a(Who) :- h‸", "a(Who) :- hp[n](Who, _), ‸true."] {
        let all = offers(end);
        for wanted in
            ["Who", "hp[n]", "reach[n]", "level[n]", "'Odd'", "card", "between", "abs", "legal[n]"]
        {
            assert_eq!(all.iter().filter(|it| *it == wanted).count(), 1, "{wanted} in {all:?}");
        }
        assert!(all.iter().all(|it| it == "'Odd'" || !it.contains('\'')), "{all:?}");
    }
    assert_eq!(offers("a :- hp[n-1](f(1), ‸")[..2], ["points: ", "who: "]);
    assert!(offers(":- include(library(‸").contains(&"math".into()));
    assert!(offers(":- st‸").contains(&"state".into()));
    assert!(!offers("a :- re‸.").contains(&"re".into()));
    assert!(offers("% h‸").is_empty() && offers("a('h‸").is_empty());
}

#[test]
fn a_hover_has_the_declaration_its_comment_and_a_few_facts() {
    let hover = |marked: &str| {
        let (analysis, at) = analyse(marked, &[]);
        let Hover { code, comment, facts, more, .. } =
            analysis.hover(&analysis.name_at("main.dl", at).unwrap());
        format!("{code}|{comment}|{}|{more}", facts.join(" "))
    };
    assert_eq!(
        hover(
            "% Not this.\n\n% A die,\n% fair.\n:- relation face(k: int).\n‸face(K) :- between(1, 7, K)."
        ),
        "face(k: int)|A die,\nfair.|face(1) face(2) face(3) face(4) face(5)|2"
    );
    assert_eq!(hover("‸on[0](a). % At first."), "on[0](a)|At first.|on[0](a)|0");
    assert_eq!(hover("a :- ‸length([], 0). broken("), "length(+List, -Length)|||0");
    assert_eq!(hover("up(0). ‸up(K + 1) :- up(K)."), "up(0)|||0");
}
