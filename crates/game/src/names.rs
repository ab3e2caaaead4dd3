//! The relations that make a program a game.

use crate::lang::drive::Id;
use crate::lang::gdl::is_gdl;
use crate::lang::{Program, Signature};
use crate::{Diagnostic, Error, Result};

/// A name that means something here, with its arity and a rule that shows its use.
type Name = (&'static str, usize, &'static str);

const LEGAL: Name = ("legal", 2, "legal[n](Who, Move) :- …");
const CHANCE: Name = ("chance", 3, "chance[n](Die, Outcome, Weight) :- …");
const DOES: Name = ("does", 2, "at[n](Room) :- does[n](_, go(Room)).");
const OVER: Name = ("over", 0, "over[n] :- …");
const SCORE: Name = ("score", 2, "score[n](Who, Points) :- …");
const PREFER: Name = ("prefer", 3, "prefer[n](Who, Move, Weight) :- …");
const SHOW: Name = ("show", 3, "show[n](X, Y, Text) :- …");
const SEES: Name = ("sees", 2, "sees[n](Who, card(C)) :- holds[n](Who, C).");
const SHOW_TO: Name = ("show", 4, "show[n](Who, X, Y, Text) :- …");

/// Each of those with its arity, and a rule that shows its use.
pub const RESERVED: [Name; 9] = [LEGAL, CHANCE, DOES, OVER, SCORE, PREFER, SHOW, SEES, SHOW_TO];

/// The relations that make a program a game.
#[derive(Clone, Copy)]
pub(super) struct Names {
    pub does: Id,
    pub legal: Option<Id>,
    pub chance: Option<Id>,
    pub over: Option<Id>,
    pub score: Option<Id>,
    pub prefer: Option<Id>,
    pub show: Option<Id>,
    pub settle: Option<Id>,
    /// Whether its moves are written in GDL.
    pub is_gdl: bool,
    pub is_hidden: bool,
    /// Only a hidden game has these two.
    pub sees: Option<Id>,
    pub show_to: Option<Id>,
}

impl Names {
    /// Fails with all that keeps the program from being a game.
    pub fn of(program: &Program, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let mut found = Vec::new();
        let [legal, chance, does, over, score] =
            [LEGAL, CHANCE, DOES, OVER, SCORE].map(|name| find(program, name, &mut found));
        // These two are common words, and a game does without them.
        let [prefer, show] = [PREFER, SHOW].map(|name| find(program, name, &mut Vec::new()));
        let hidden = program.hidden();
        let sees = hidden.and_then(|_| find(program, SEES, &mut found));
        let show_to = hidden.and_then(|_| find(program, SHOW_TO, &mut Vec::new()));
        let defined = |id: Option<Id>| id.is_some_and(|id| program.first_clause(id).is_some());
        if found.iter().all(Diagnostic::is_warning) {
            if !defined(legal) && !defined(chance) {
                let error = Diagnostic::error("this is not a game: no rule says what is `legal`");
                found.push(error.help(format!("add the moves, as in `{}`", LEGAL.2)));
            } else if does.is_none() {
                let error = Diagnostic::error("no rule reads `does`, so moves change nothing");
                found.push(error.help(format!("say what a move does, as in `{}`", DOES.2)));
            }
        }
        if let Some((source, span)) = does.and_then(|id| program.first_clause(id)) {
            let error = source.error(span, "`does` comes from the players, not from the rules");
            found.push(error.help_host("to replay a play, use `Game::replay`"));
        }
        if let Some((source, span)) = hidden.filter(|_| !defined(sees)) {
            let message = "no rule says what a player `sees`, so each knows only its own moves";
            found
                .push(source.warning(span, message).help(format!("tell them, as in `{}`", SEES.2)));
        }
        let others = program
            .relations()
            .filter(|it| it.name() == SEES.0 && it.arity() != SEES.1 && sees.is_some());
        found.extend(others.filter_map(|other| misfit(program, SEES, other.arity())));
        warnings.extend(Error::check(found)?);
        let (does, settle) = (does.expect("it was checked"), program.settling());
        let is_hidden = hidden.is_some();
        let is_gdl = legal.and_then(|id| program.first_clause(id)).is_some_and(|it| is_gdl(it.0));
        Ok(Self {
            does,
            legal,
            chance,
            over,
            score,
            prefer,
            show,
            settle,
            is_gdl,
            is_hidden,
            sees,
            show_to,
        })
    }
}

/// What an option wants of a relation: a noun, the arities that fit, and the columns of a rule for one.
pub(super) type Kind = (&'static str, fn(usize) -> bool, &'static str);

/// The timed relation that an option means by `name` or `name/arity`.
pub(super) fn named<'p>(
    program: &'p Program,
    text: &str,
    (noun, fits, columns): Kind,
) -> Result<(Id, &'p Signature)> {
    let text = text.trim();
    let split =
        text.rsplit_once('/').and_then(|(name, arity)| Some((name, arity.parse::<usize>().ok()?)));
    let (name, arity) = split.map_or((text, None), |(name, arity)| (name, Some(arity)));
    let name = name.strip_suffix("[n]").unwrap_or(name);
    let all = Vec::from_iter(
        program.relations().filter(|it| it.name() == name && arity.is_none_or(|n| n == it.arity())),
    );
    let fitting = Vec::from_iter(all.iter().filter(|it| it.is_timed() && fits(it.arity())));
    let write =
        |name: &str| format!("{noun} is a timed relation, as in `{name}[n]({columns}) :- …`");
    let error = match (&fitting[..], all.first()) {
        ([found], _) => return Ok(program.find(name, found.arity()).expect("it is listed")),
        ([first, ..], _) => Diagnostic::error(format!("several relations are named `{name}`"))
            .help(format!("add the arity: `{first}`")),
        (_, Some(other)) => {
            let why = if other.is_timed() { "has other columns" } else { "has no ticks" };
            Diagnostic::error(format!("`{other}` {why}, so it cannot be {noun}"))
                .help(write("my_name"))
        }
        _ if name.contains('(') => {
            Diagnostic::error(format!("`{name}` is not the name of a relation")).help(format!(
                "write `{}`, which gives each of its facts",
                name.split('(').next().unwrap_or(name)
            ))
        }
        _ if program.predicates().iter().any(|it| it.split(['(', '[']).next() == Some(name)) => {
            Diagnostic::error(format!(
                "`{name}` is a function or has a mode, so it cannot be {noun}"
            ))
            .help(format!("give its values a relation, as in `my_name[n]({columns}) :- …`"))
        }
        _ => {
            let timed = program.relations().filter(|it| it.is_timed() && fits(it.arity()));
            let error = Diagnostic::error(format!("the rules have no relation `{text}`"));
            error.suggest(name, timed.map(|it| it.name())).help(write(name))
        }
    };
    Err(error.into())
}

/// Places a message where a relation is first used.
pub(super) fn about(program: &Program, id: Id, diagnostic: Diagnostic) -> Diagnostic {
    match program.first_use(id) {
        Some((source, span)) => diagnostic.at(source, span),
        None => diagnostic,
    }
}

/// The warning for a timed relation that has one of the names, with another arity.
fn misfit(program: &Program, (name, arity, usage): Name, other: usize) -> Option<Diagnostic> {
    let (id, other) = program.find(name, other).filter(|it| it.1.is_timed())?;
    let message = format!("a game reads `{name}/{arity}`, so `{other}` means nothing to it");
    Some(about(program, id, Diagnostic::warning(message).help(format!("write it as in `{usage}`"))))
}

/// The relation for a name. One that is nearly it is a mistake, or at least suspect.
fn find(program: &Program, (name, arity, usage): Name, found: &mut Vec<Diagnostic>) -> Option<Id> {
    let Some((id, relation)) = program.find(name, arity) else {
        let other = program.relations().find(|other| other.name() == name && other.is_timed())?;
        found.extend(misfit(program, (name, arity, usage), other.arity()));
        return None;
    };
    let fault = match () {
        () if program.is_called(id) => "cannot have a mode",
        () if name == "does" && relation.is_state() => "cannot be state",
        () if !relation.is_timed() => "needs a tick",
        () => return Some(id),
    };
    let error = Diagnostic::error(format!("in a game, `{relation}` {fault}"));
    found.push(about(program, id, error.help(format!("write it as in `{usage}`"))));
    None
}
