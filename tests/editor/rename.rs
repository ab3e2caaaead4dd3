//! A rename keeps the answers, or is refused with its reason.

use crate::{analyse, apply, driver, rule_files};
use ludolog::bridge::Loader;
use ludolog::editor::{Analysis, Name};
use ludolog::game::Simulate;
use ludolog::{Disk, Entry, Files, InputPath, Source, Value};
use ludolog_syntax::internal::{Span, tokens};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Result;
use std::path::{Path, PathBuf};

/// The disk, but for some files.
#[derive(Clone, Default)]
struct Edited(BTreeMap<PathBuf, String>);

impl Files for Edited {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.0.get(path).map_or_else(|| Disk.read(path), |text| Ok(text.clone().into()))
    }

    fn entry(&self, path: &Path) -> Result<Entry> {
        Disk.entry(path)
    }

    fn list(&self, folder: &Path) -> Result<Vec<std::ffi::OsString>> {
        Disk.list(folder)
    }
}

impl Edited {
    fn source(&self, file: &str) -> Source {
        Source::read(InputPath::from(file).within(self.clone())).unwrap()
    }
}

/// What every name gains.
const ENDING: &str = "_qq";

/// The facts of the first ticks, and for a game how one play goes; nothing if the rules are wrong.
fn answers(source: Source) -> Option<BTreeSet<String>> {
    let loader = Loader::default().source(source);
    let (mut world, mut found) = (loader.world().ok()?.0, BTreeSet::new());
    (world.settings_mut().max_facts, world.settings_mut().max_work) = (2_000, 200_000);
    let mut simulate = Simulate::new(1);
    simulate.ticks = 12;
    let play = loader.game(&world).and_then(|game| game.play_of(&simulate, 1));
    found.extend(play.map(|it| it.to_string()));
    let relations = Vec::from_iter(world.program().relations().map(|it| it.to_string()));
    found.insert(format!("{} relations", relations.len()));
    for tick in 0..3 {
        found.insert(format!("{tick} {}", world.step().is_ok()));
        for relation in &relations {
            let rows = world.facts::<Vec<Value>>(relation).and_then(|it| it.into_vec());
            found.extend(
                rows.map(|rows| format!("{tick} {} {rows:?}", relation.replace(ENDING, ""))),
            );
        }
    }
    Some(found)
}

#[test]
fn renaming_all_that_can_be_keeps_the_answers() {
    let (mut programs, mut renamed) = (0, 0);
    for root in rule_files(&["examples", "tests/golden", "src/cli/author/template"]) {
        let root = Edited::default().source(root.name());
        let Some(before) = answers(root.clone()) else { continue };
        let analysis = Analysis::new(Loader::default(), [root.clone()]);
        let (text, mut edits) = (root.text(), Vec::new());
        let points = tokens(text, Span::new(0, text.len()))
            .filter(|it| text[it.start as usize..].starts_with(char::is_alphabetic))
            .map(|it| driver::point(text, it.start as usize));
        for name in BTreeSet::from_iter(points.filter_map(|at| analysis.name_at(root.name(), at))) {
            if let Name::Relation(old, _) | Name::Function(old, _) | Name::Variable(.., old) = &name
                && let Ok(own) = analysis.rename(&name, &format!("{old}{ENDING}"))
            {
                edits.extend(own);
                renamed += 1;
            }
        }
        let files = BTreeSet::from_iter(edits.iter().map(|it| &it.place.file));
        let edited =
            |file: &String| (file.into(), apply(file, Source::read(file).unwrap().text(), &edits));
        let new = Edited(files.into_iter().map(edited).collect()).source(root.name());
        assert_eq!(answers(new.clone()), Some(before), "{}:\n{}", root.name(), new.text());
        programs += 1;
    }
    assert!(programs > 80 && renamed > 1_000, "{programs} {renamed}");
}

/// The text after a rename at the `‸`, or why there is none.
fn renamed(marked: &str, new: &str) -> String {
    let (analysis, at) = analyse(marked, &[("card.csv", "name,cost\nimp,2")]);
    match analysis.rename(&analysis.name_at("main.dl", at).unwrap(), new) {
        Ok(edits) => apply("main.dl", &marked.replace('‸', ""), &edits),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_rename_reaches_every_use_and_nothing_else() {
    // The old name is `old`, which becomes `new` only where `§` stands for it.
    for case in [
        "‸§(1). old(1, 2). a(old, old(1)) :- §(X), !'old'(X, X), \\+ (§(X)), forall(§(Y), §(Y)). % old",
        ":- dynamic §[n]/1, old/2. :- never §[n](1). :- expect ‸§[0](2). a('🐉') :- 0 = count : { §[0](_) }.",
        ":- state ‸§(who, old = 1 -> hp). §[n](who: a) += §[n-1](a, 1). !§[n](who: b) :- §[n-1](hp: 0).",
        ":- state hp(old -> points). ‸§ := 5. hp[n](old: §) += 1. a[n](hp[n](old: §), 'old', old(1)).",
        ":- mode §(+). ‸§(X) :- X > 0. old(X) := 1. a :- §(old(1)).",
        ":- grid(§, 'card.csv'). a(X) :- ‸§(_, X, _, _).",
        "‸§(1, 2). a(X) :- §(X, _). member(1).",
    ] {
        assert_eq!(
            renamed(&case.replace('§', "old"), "new"),
            case.replace('§', "new").replace('‸', "")
        );
    }
    let text = "a(\"🐉{X}{{X}}\", 'X') :- b(‸X), 1 = sum X : { b(X) }. b(X) :- c(X).";
    assert_eq!(
        renamed(text, "Été"),
        "a(\"🐉{Été}{{X}}\", 'X') :- b(Été), 1 = sum Été : { b(Été) }. b(X) :- c(X)."
    );
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    for (text, new, why) in [
        ("a(‸X) :- b(X, Y).", "Y", "already in use"),
        ("a(‸X) :- b(X).", "_", "no name for a variable"),
        ("a(‸X) :- b(X).", "x", "no name for a variable"),
        ("‸a(1).", "B", "cannot be used"),
        ("‸a(1).", "b(1)", "cannot be used"),
        ("‸a(1).", "not", "cannot be used"),
        ("‸a(1). b(2).", "b", "already in use"),
        ("‸a := 1. b(c).", "c", "already in use"),
        ("‸a(X) := X.", "abs", "already in use"),
        (":- state ‸a(k -> v). b[n](K) := 1.", "b", "already in use"),
        ("b :- ‸a(1, [1]).", "member", "already in use"),
        ("‸a[n].", "over", "already in use"),
        (":- input('card.csv', header). ‸a(1, 2).", "card", "already in use"),
        (":- input('card.csv', header). a :- ‸card(_, _).", "b", "from a table"),
        (":- input('card.csv'). :- input('gone.csv'). a :- ‸card(_, _).", "b", "gone.csv"),
        (":- include(library(maze)). a :- ‸step(_, _).", "b", "from a library"),
        ("a :- ‸member(1, [1]).", "b", "built in"),
        ("a :- ‸true.", "b", "built in"),
        ("‸legal[n](a, b).", "b", "a game knows"),
        ("‸a(1). b :- a(1", "c", "syntax error"),
        (":- include('gone.dl'). ‸a(1).", "c", "cannot be read"),
        ("a(‸b).", "c", "only relations, functions and variables"),
    ] {
        let refusal = renamed(text, new);
        assert!(refusal.contains("error") && refusal.contains(why), "{text} to {new}: {refusal}");
    }
}
