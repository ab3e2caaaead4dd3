//! Reads a Prolog file of the five fact relations, and of the two that hold the mechanics.
//!
//! The file may be a whole program. Only those facts are parsed; the rest is passed over.

mod clauses;
mod data;
mod facts;
mod files;

use super::optional;
use crate::facts::draft::Draft;
use crate::facts::place::At;
use crate::facts::problems::{LeftOut, Problems};
use crate::term::foreign::Kind;
use crate::{Result, Source};
use clauses::{Clause, Clauses};
use facts::Reader;
use files::File;
use rustc_hash::{FxHashMap, FxHashSet};

/// Each relation, with its arguments.
const RELATIONS: [(&str, &[&str]); 7] = [
    ("pokemon_stats", &["Name", "Types", "Hp", "Attack", "Defense"]),
    ("pokemon_evolution", &["From", "To", "MinLevel"]),
    ("pokemon_types", &["Types"]),
    ("type_chart_attack", &["Type", "Multipliers"]),
    ("pokemon_trainer", &["Name", "Team", "Levels"]),
    ("level_growth", &["Hp", "Attack", "Defense"]),
    ("damage_constants", &["Scale", "Base"]),
];

fn is_relation(name: &str) -> bool {
    RELATIONS.iter().any(|(known, _)| *known == name)
}

/// Whether `text` starts as one of these facts does.
fn starts_fact(text: &str) -> bool {
    RELATIONS.iter().any(|(name, _)| text.strip_prefix(name).is_some_and(|r| r.starts_with('(')))
}

/// Whether some line of `text` starts as one of these facts does.
pub(super) fn recognises(text: &str) -> bool {
    text.lines().map(str::trim_start).any(starts_fact)
}

/// What `check` makes of a text in memory, which can load no file.
pub(super) fn read<T>(source: &Source, check: impl Fn(Draft) -> Result<T>) -> Result<T> {
    let mut problems = Problems::default();
    for name in Clauses::new(source).flat_map(|clause| files::named_by(source, &clause)) {
        let message = format!("left out `{}`: text in memory loads no files", name.value);
        problems.warn(name.warning(message).help("read the file with `Facts::load`"));
    }
    check(draft(source, &[], problems))
}

/// What `check` makes of a file and of those that it loads.
pub(super) fn load<T>(source: &Source, check: impl Fn(Draft) -> Result<T>) -> Result<T> {
    let mut problems = Problems::default();
    let files = files::gather(source, &mut problems);
    optional::settle(files, &problems, |files, problems| check(draft(source, files, problems)))
}

fn draft<'s>(root: &'s Source, files: &'s [File], problems: Problems) -> Draft<'s> {
    let mut unread: FxHashMap<_, _> = files.iter().map(|(path, source)| (path, source)).collect();
    let mut walk = Walk {
        reader: Reader::new(Draft { origin: Some(root), problems, ..Draft::default() }, root),
        rules: FxHashSet::default(),
        called: FxHashSet::default(),
        doubtful: Vec::new(),
        conditions: 0,
    };
    // A loaded file's clauses stand in the place of the directive.
    let mut open = vec![(None, root, Clauses::new(root))];
    while let Some((path, source, clauses)) = open.last_mut() {
        // While a file waited for its turn, one before it may have loaded it.
        let is_new = path.take().is_none_or(|path| unread.remove(&path).is_some());
        let (source, Some(clause)) = (*source, is_new.then(|| clauses.next()).flatten()) else {
            open.pop();
            continue;
        };
        for name in files::named_by(source, &clause).iter().rev() {
            let path = files::locate(source, &name.value).identity().ok();
            let file = path.as_ref().and_then(|path| unread.get(path).copied());
            open.extend(file.map(|file| (path, file, Clauses::new(file))));
        }
        if matches!(&clause.tokens[..], [only] if only.text == "end_of_file") {
            let rest = open.pop().into_iter().flat_map(|(.., clauses)| clauses);
            rest.for_each(|clause| walk.leave_out(source, &clause));
        } else {
            walk.clause(source, clause);
        }
    }
    walk.finish()
}

/// Sorts clauses into the facts of the game, slips in those, and the rest of the program.
struct Walk<'s> {
    reader: Reader<'s>,
    /// The name and arity of each rule's head.
    rules: FxHashSet<(&'s str, usize)>,
    /// The names that rules use.
    called: FxHashSet<&'s str>,
    /// Clauses that are slips unless they belong with rules, which may come later.
    doubtful: Vec<(&'s Source, Clause<'s>)>,
    /// How many `:- if` are open.
    conditions: usize,
}

impl<'s> Walk<'s> {
    fn problems(&mut self) -> &mut Problems {
        &mut self.reader.draft.problems
    }

    fn leave_out(&mut self, source: &Source, clause: &Clause) {
        self.problems().leave_out(LeftOut::Clauses, &At::new("", source, clause.span()));
    }

    fn clause(&mut self, source: &'s Source, mut clause: Clause<'s>) {
        let (name, arity) = clause.signature();
        let mistake = clause.mistake.take().or_else(|| {
            // Nothing but a rule has a fact of the game after its start.
            let head = clause.head()[0].span;
            let mut calls = clause.calls().filter(|(depth, call)| *depth == 0 && call.span != head);
            let (_, fact) = calls.find(|(_, call)| is_relation(call.text))?;
            let error = source.error(fact.span, "expected a full stop before this fact");
            let is_query = clause.tokens[0].text == "?-";
            (!clause.is_rule && !is_query).then(|| error.help("a comment starts with `%`"))
        });
        if let Some(mistake) = mistake {
            self.problems().add(mistake);
            self.reader.skip(source, &clause);
        } else if clause.tokens[0].text.starts_with(":-") {
            self.directive(source, &clause);
        } else if clause.is_rule {
            self.rules.insert((name, arity));
            self.called.extend(clause.calls().map(|(_, call)| call.text));
            self.leave_out(source, &clause);
        } else if is_exact(name, arity) && !clause.is_pattern() {
            if self.conditions > 0 {
                let warning = "this fact is read whether or not its `:- if` holds";
                self.problems().warn(source.warning(clause.span(), warning));
            }
            self.reader.fact(source, &clause);
        } else if meant(name, arity).is_some() {
            self.doubtful.push((source, clause));
        } else {
            self.leave_out(source, &clause);
        }
    }

    fn directive(&mut self, source: &Source, clause: &Clause) {
        match clause.tokens.get(1).map(|goal| goal.text) {
            Some("if") => self.conditions += 1,
            Some("endif") => self.conditions = self.conditions.saturating_sub(1),
            _ => {}
        }
        let calls = || clause.calls().map(|(_, call)| call.text);
        let changes = |goal: &str| goal.starts_with("assert") || goal.starts_with("retract");
        if calls().any(changes) && calls().any(is_relation) {
            self.leave_out(source, clause);
        }
    }

    fn finish(mut self) -> Draft<'s> {
        for (source, clause) in std::mem::take(&mut self.doubtful) {
            let (name, arity) = clause.signature();
            let has_rules = self.rules.contains(&(name, arity));
            let is_helper = !is_relation(name) && self.called.contains(name);
            let is_name = clause.head()[0].kind != Kind::Variable;
            if is_exact(name, arity) && !has_rules {
                self.reader.fact(source, &clause);
            } else if is_name && (has_rules || is_helper || clause.is_pattern()) {
                self.leave_out(source, &clause);
            } else if let Some((meant, arguments)) = meant(name, arity) {
                let error =
                    source.error(clause.span(), format!("unknown relation `{name}/{arity}`"));
                let help = format!("did you mean `{meant}({})`?", arguments.join(", "));
                // A missing comma or bracket also changes the count, and is the better message.
                let is_ours = arity > 0 && name == meant;
                let cause = is_ours.then(|| data::arguments(source, clause.head()).err()).flatten();
                self.problems().add(cause.unwrap_or_else(|| error.help(help)));
                self.problems().skipped(meant);
                self.reader.skip(source, &clause);
            }
        }
        self.reader.finish()
    }
}

fn is_exact(name: &str, arity: usize) -> bool {
    RELATIONS.iter().any(|(known, arguments)| (*known, arguments.len()) == (name, arity))
}

/// The relation of this name, or one of this arity whose name is near.
fn meant(name: &str, arity: usize) -> Option<(&'static str, &'static [&'static str])> {
    let is_near = |known| name.len() < 40 && strsim::osa_distance(known, name) <= 2;
    let mut relations = RELATIONS.into_iter();
    relations.find(|&(known, args)| known == name || (args.len() == arity && is_near(known)))
}
