//! Runs a program as a test: plays the ticks that it names, and holds it to what it expects.

use crate::lang::{Program, Unmet, World};
use crate::{Diagnostic, Error, ErrorKind, Result, Value};

/// The furthest tick that a test may name.
const FURTHEST: u64 = 1_000_000;

/// Plays a world as far as its program names a tick, for at least so many `ticks`, and on through any
/// cascade that rolls no dice. It gives each stated `does` that was not legal, and each `:- expect` that does not hold then.
///
/// A step that fails, as one that breaks a constraint does, is the error.
///
/// ```
/// use ludolog_rules::{Program, World};
///
/// let rules = ":- state gold(-> coins).  gold[n] += 2.  :- expect gold[3](9).";
/// let unmet = ludolog_game::test(&mut World::new(&Program::compile(rules)?), 0)?;
/// assert!(unmet[0].to_string().contains("`gold[3](8)` holds instead"));
/// # Ok::<(), ludolog_game::Error>(())
/// ```
pub fn test(world: &mut World, ticks: u64) -> Result<Vec<Unmet>> {
    let program = world.program().clone();
    let last = program.last_tick_named();
    if let Some((_, source, span)) = last.filter(|last| last.0 > FURTHEST) {
        let message = format!("a test cannot go beyond the limit of {FURTHEST} ticks");
        return Err(source.error(span, message).kind(ErrorKind::Limit).into());
    }
    expect_checkable(&program)?;
    // A test that states no move still has players, who supply `does`.
    if program.find("does", 2).is_some_and(|it| it.1.is_timed()) {
        world.extend("does/2", [(); 0])?;
    }
    world.settings_mut().history = usize::MAX;
    let (mut unmet, mut offer, mut cascade) = (Vec::new(), Offer::of(world)?, 0);
    let last = last.map_or(0, |last| last.0).max(ticks.saturating_sub(1));
    while world.tick() < Some(last) || offer.goes_on_alone() {
        cascade = if offer.settles { cascade + 1 } else { 0 };
        if cascade > super::cascades::LONGEST {
            return Err(super::cascades::too_long(&program));
        }
        let tick = world
            .step()
            .map_err(|e| e.note(&format!("in tick {}", offer.tick.map_or(0, |t| t + 1))))?;
        // What follows an illegal move is wrong because of it.
        if unmet.is_empty() {
            unmet = offer.judge(world, tick)?;
        }
        offer = Offer::of(world)?;
    }
    unmet.extend(world.unmet()?);
    Ok(unmet)
}

/// Fails where a game's moves could not be held to what it offers, since a name is misused.
fn expect_checkable(program: &Program) -> Result<()> {
    let named = |name| program.relations().filter(move |it| it.name() == name);
    let offers = named("legal")
        .filter(|it| it.arity() == 2)
        .chain(named("chance").filter(|it| it.arity() == 3));
    let offers = Vec::from_iter(offers);
    let mut moves = named("does").filter(|it| it.is_timed() && !offers.is_empty()).peekable();
    let timeless =
        offers.iter().copied().find(|it| !it.is_timed()).filter(|_| moves.peek().is_some());
    let (relation, fault) = match (timeless, moves.find(|it| it.arity() != 2)) {
        (Some(offer), _) => (offer, "has no tick"),
        (_, Some(misfit)) => (misfit, "is not `does[n](Who, Move)`"),
        _ => return Ok(()),
    };
    let error = Diagnostic::error(format!("`{relation}` {fault}, so the moves cannot be checked"));
    let found = program.find(relation.name(), relation.arity());
    Err(match found.and_then(|(id, _)| program.first_use(id)) {
        Some((source, span)) => error.at(source, span).into(),
        None => error.into(),
    })
}

/// What may be done after a tick.
struct Offer {
    tick: Option<u64>,
    over: bool,
    settles: bool,
    moves: Vec<(Value, Value)>,
    rolls: Vec<(Value, Value)>,
}

/// The facts of a timed relation, of which a program that does not mention it has none.
fn facts<T: serde::de::DeserializeOwned>(world: &mut World, name: &str) -> Result<Vec<T>> {
    match world.program().relation(name) {
        Ok(relation) if relation.is_timed() => world.facts(name)?.into_vec(),
        _ => Ok(Vec::new()),
    }
}

impl Offer {
    fn of(world: &mut World) -> Result<Self> {
        let mut rolls: Vec<(Value, Value, Value)> = facts(world, "chance/3")?;
        rolls.retain(|(.., weight)| weight.as_number().is_some_and(|weight| weight > 0.0));
        Ok(Self {
            tick: world.tick(),
            over: !facts::<()>(world, "over/0")?.is_empty(),
            settles: world.is_settling(),
            moves: facts(world, "legal/2")?,
            rolls: rolls.into_iter().map(|(die, outcome, _)| (die, outcome)).collect(),
        })
    }

    fn goes_on_alone(&self) -> bool {
        self.settles && !self.over && self.rolls.is_empty()
    }

    /// What was done in the tick just played, although this did not offer it.
    fn judge(&self, world: &mut World, tick: u64) -> Result<Vec<Unmet>> {
        let program = world.program().clone();
        let offers = |name| program.relation(name).is_ok_and(|relation| relation.is_timed());
        if !offers("legal/2") && !offers("chance/3") {
            return Ok(Vec::new());
        }
        let (done, mut unmet) = (facts::<(Value, Value)>(world, "does/2")?, Vec::new());
        for (at, pair @ (who, what)) in done.iter().enumerate() {
            let own = self.moves.iter().chain(&self.rolls).filter(|other| other.0 == *who);
            let own: Vec<_> = own.map(|(_, option)| option.to_string()).collect();
            let is_roll = self.rolls.iter().any(|roll| roll.0 == *who);
            let (cause, asks_why) = match () {
                () if self.tick.is_none() => {
                    ("nobody moves in tick 0; the first move is `does[1]`".into(), false)
                }
                () if self.over => ("the game is over".into(), false),
                () if self.settles && !is_roll => {
                    ("nobody moves while a cascade settles".into(), false)
                }
                () if !self.moves.contains(pair) && !self.rolls.contains(pair) => match own.len() {
                    0 => (format!("`{who}` has no move"), true),
                    _ => (format!("`{who}` has {}", listed(&own)), !is_roll),
                },
                () if at > 0 && done[at - 1].0 == *who => (
                    format!("`{who}` also does `{}`, and has one move in a tick", done[at - 1].1),
                    false,
                ),
                () => continue,
            };
            let error =
                Diagnostic::error(format!("`{who}` cannot do `{what}` in tick {tick}")).note(cause);
            let error = match program.place_at("does", &[who.clone(), what.clone()], tick) {
                Some((source, span)) => error.at(source, span),
                None => error,
            };
            let why = asks_why.then(|| world.why(format!("legal[{}]({who}, {what})", tick - 1)));
            let reasons = why.and_then(Result::<_, Error>::ok).into_iter().collect();
            unmet.push(Unmet::new(error, reasons));
        }
        Ok(unmet)
    }
}

/// The first few of some options.
fn listed(options: &[String]) -> String {
    let shown = options[..options.len().min(8)].join("`, `");
    match options.len().saturating_sub(8) {
        0 => format!("`{shown}`"),
        more => format!("`{shown}` and {more} more"),
    }
}
