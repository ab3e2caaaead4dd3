//! `game play`: one game in the terminal, a line of input for each move.

use super::saved;
use super::seats::{Seat, Seats};
use super::setup::Files;
use crate::cli::shared::world::variant::Variant;
use crate::cli::shared::{Context, Format};
use crate::game::board_lines;
use crate::game::{
    Backend, Choice, Game, Opponent, Play, Player, Position, Seen, Simulate, expect_player, label,
};
use crate::host::value_of;
use crate::output::counted;
use crate::output::game::tick_text;
use crate::{Error, ErrorKind, Result, Source, Value};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::io::{IsTerminal, Write};
use std::path::Path;

const EXAMPLES: &str = "Examples:
  ludolog game play tictactoe.dl --as o --player search:1000
  ludolog game play tictactoe.dl --as x --as o";

const TICKS: &str = "Stop a game that has not ended after N ticks [default: 10000]";

const SEED: &str = "What the dice and the other players depend on [default: a new one each time]";

const HELP: &str = "Type a move, or its number if the list has numbers. Also:
  undo        takes back your last move
  why GOAL    explains a fact of this position, such as `why over`
  save FILE   writes the play so far as a rule file
  quit
Where a move has the name of one of these, put a colon first: `:undo`.";

/// So many random plays of at most so many ticks tell who the players are.
const PROBE: (u64, u64) = (20, 200);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("ticks", |arg| arg.help(TICKS)))]
#[command(mut_arg("seed", |arg| arg.help(SEED)))]
pub struct Options {
    /// Whom you play; may be repeated [default: the first who has a choice]
    #[arg(long = "as", value_name = "WHO")]
    humans: Vec<String>,
    /// How another chooses: random, rules (by `prefer`), search:N, search:Nms or policy:FILE; without WHO=, all the others
    #[arg(long, value_name = "WHO=KIND")]
    player: Vec<Seat>,
    #[command(flatten)]
    variant: Variant,
    #[command(flatten)]
    files: Files,
}

/// What a line of input leads to.
enum Reply {
    Move(Value),
    Undo,
    Quit,
}

struct Session<'a> {
    game: &'a Game,
    files: &'a Files,
    /// The text of each `--vary`.
    varied: Vec<String>,
    context: &'a Context,
    seats: Simulate,
    humans: Vec<Value>,
    opponents: BTreeMap<Value, Opponent>,
    play: Play,
    /// The position after each tick of the play, each with whether a human was asked there.
    positions: Vec<(Position, bool)>,
    /// In a hidden game, how many ticks each human has been told of.
    told: BTreeMap<Value, usize>,
    /// How many moves searches have made at random, for want of a position that fits their view.
    blind: usize,
}

pub fn run(
    Options { humans, player, variant, mut files }: Options,
    context: &Context,
) -> Result<()> {
    context.format(&[Format::Text])?;
    // The keys of a hash map come from the system's randomness. Nine digits are easy to type.
    let seed = *files
        .evaluation
        .seed
        .get_or_insert_with(|| RandomState::new().hash_one(()) % 1_000_000_000);
    let seats = Seats::read(&player, context)?.simulate(1, &mut files);
    let (game, varied) = match (variant.of(&[])?, files.game(context, None)?) {
        (Some((vary, value)), game) => (game.varied(&vary, &value)?, vary.pinned(&value)),
        (None, game) => (game, Vec::new()),
    };
    let humans = Vec::from_iter(humans.iter().map(|who| value_of(who)));
    let named = Vec::from_iter(humans.iter().chain(seats.players.iter().map(|seat| &seat.0)));
    context.print(|out| {
        Ok(writeln!(out, "Seed {seed}. `--seed {seed}` rolls the same dice again.")?)
    })?;
    game.check_players(&seats)?;
    game.take_warnings().iter().for_each(|warning| context.report(warning));
    let has_board = |arity| game.world().program().find("show", arity).is_some();
    if game.is_hidden() && has_board(3) && !has_board(4) {
        context.report(&"note: `show/3` may show a secret, so it waits for the end; `show[n](Who, X, Y, Text)` draws for one player");
    }
    let start = game.start()?;
    if named.iter().any(|&who| start.moves(who.clone()).is_empty()) {
        // What goes wrong in these plays is no concern of the one to come.
        let mut world = game.world().clone();
        world.settings_mut().lenient = true;
        let probe = Game::new(&world)?.with_backend(Backend::Rules);
        let mut options = Simulate::new(PROBE.0);
        options.ticks = PROBE.1;
        let probe = probe.simulate(&options);
        let known =
            Vec::from_iter(probe.into_iter().flat_map(|it| it.players).map(|player| player.who));
        // The player may still come up, so this stops nothing.
        let unknown =
            named.iter().filter(|_| !known.is_empty()).map(|who| expect_player(who, &known));
        let warnings = unknown.filter_map(Result::err).flat_map(Error::into_diagnostics);
        warnings.for_each(|warning| context.report(&warning.tolerated()));
    }
    let (play, positions) = (game.empty_play(0, seed), vec![(start, false)]);
    let mut session = Session {
        game: &game,
        files: &files,
        varied,
        context,
        seats,
        humans,
        opponents: BTreeMap::new(),
        play,
        positions,
        told: BTreeMap::new(),
        blind: 0,
    };
    let outcome = session.run().inspect_err(|error| session.rescue(error));
    game.take_warnings().iter().for_each(|warning| context.report(warning));
    outcome
}

impl Session<'_> {
    fn say(&self, text: impl std::fmt::Display) -> Result<()> {
        self.context.print(|out| Ok(writeln!(out, "{text}")?))
    }

    fn position(&self) -> Position {
        self.positions.last().expect("the start stays").0.clone()
    }

    fn has_ended(&self) -> bool {
        let position = self.position();
        let stops = position.choices().is_empty() || self.play.length() >= self.seats.ticks;
        stops && !position.is_settling()
    }

    /// Whether only a player's view may be shown.
    fn keeps_secrets(&self) -> bool {
        self.game.is_hidden() && !self.has_ended()
    }

    fn run(&mut self) -> Result<()> {
        loop {
            if !self.keeps_secrets() {
                self.game.take_warnings().iter().for_each(|warning| self.context.report(warning));
            }
            let position = self.position();
            let reply =
                if self.has_ended() { self.finish(&position)? } else { self.tick(&position)? };
            match reply {
                Some(Reply::Quit) => return Ok(()),
                Some(Reply::Undo) => self.undo()?,
                _ => {}
            }
        }
    }

    /// Prints the play that the rules could not go on with, since `save` is no longer there.
    fn rescue(&self, error: &Error) {
        if !self.play.ticks.is_empty() && !matches!(error.kind(), ErrorKind::Io(_)) {
            let name = Path::new("play.dl");
            let text = saved::text(&self.play, &self.varied, name, self.files, self.context);
            // The rules' error matters more than one in printing.
            self.say(text.trim_end()).ok();
        }
    }

    /// Plays one tick, unless a human has something else in mind.
    fn tick(&mut self, position: &Position) -> Result<Option<Reply>> {
        let chooses = |choice: &&Choice| choice.weights.is_none() && choice.options.len() > 1;
        let choosers = Vec::from_iter(position.choices().iter().filter(chooses));
        if self.humans.is_empty() {
            let free = |c: &&&Choice| self.seats.players.iter().all(|seat| seat.0 != c.who);
            let first = choosers.iter().find(free).map(|choice| choice.who.clone());
            first.iter().try_for_each(|who| {
                self.say(format!("You are {who}. `help` lists the commands."))
            })?;
            self.humans.extend(first);
        }
        let (mut done, mut has_asked) = (Vec::new(), false);
        for choice in position.choices() {
            // A human's one move is made for it only while another player chooses, unless that is a secret.
            let waits = choice.options.len() == 1 && (!choosers.is_empty() || self.keeps_secrets());
            let what = if self.humans.contains(&choice.who) && choice.weights.is_none() && !waits {
                match self.keeps_secrets() {
                    true => self.tell(position, &choice.who)?,
                    false => self.draw(position)?,
                }
                match self.ask(Some(choice))? {
                    Reply::Undo if has_asked => {
                        return self.say("The moves of this tick are taken back.").map(|()| None);
                    }
                    Reply::Move(what) => {
                        has_asked = true;
                        self.positions.last_mut().expect("the start stays").1 = true;
                        what
                    }
                    other => return Ok(Some(other)),
                }
            } else {
                self.choose(position, choice)?
            };
            done.push((choice.who.clone(), what));
        }
        if !done.is_empty() && !self.keeps_secrets() {
            self.say(format!("{}. {}", position.tick() + 1, tick_text(&done)))?;
        }
        // A tick that fails is part of the play that shows the fault.
        self.play.ticks.push(done.clone());
        self.positions.push((position.after(done)?, false));
        self.play.cascading += u64::from(position.is_settling());
        Ok(None)
    }

    /// The roll of a die, or the move of a player who is no human. A search is kept from move to move.
    fn choose(&mut self, position: &Position, choice: &Choice) -> Result<Value> {
        let (who, seed) = (choice.who.clone(), self.game.world().settings().seed);
        let is_free = choice.weights.is_none() && choice.options.len() > 1;
        match self.seats.player(&who) {
            Player::Policy(at) if is_free => position.follow(who, &self.seats.policies[at], seed),
            kind if let Some(search) = kind.search().filter(|_| is_free) => {
                let opponent = match self.opponents.remove(&who) {
                    Some(mut known) => known.move_to(position).map(|()| known)?,
                    None => position.opponent_with(who.clone(), seed, search)?,
                };
                let opponent = self.opponents.entry(who).or_insert(opponent);
                let what = opponent.decide().cloned();
                self.blind += usize::from(opponent.is_blind());
                what
            }
            Player::Rules => position.choose(who, Player::Rules, seed),
            _ => position.choose(who, Player::Random, seed),
        }
    }

    fn finish(&mut self, position: &Position) -> Result<Option<Reply>> {
        if self.game.is_hidden() {
            self.reveal()?;
        }
        self.draw(position)?;
        let scores = position.scores()?;
        let scores =
            Vec::from_iter(scores.iter().map(|(who, score)| format!("{who} scores {score}")));
        let scores = if scores.is_empty() { "nobody scores".into() } else { scores.join(", ") };
        let why = match position.choices() {
            _ if position.is_over() => "The game is over".into(),
            [] => "Nobody has a move, but the game is not over".into(),
            _ => format!("The game has not ended after {} ticks", self.play.length()),
        };
        self.say(format!("{why}: {scores}."))?;
        let asked = self.positions.iter().any(|(_, asked)| *asked);
        if asked { self.ask(None).map(Some) } else { Ok(Some(Reply::Quit)) }
    }

    /// Shows a human what it has not been told yet of its view, and its board.
    fn tell(&mut self, position: &Position, who: &Value) -> Result<()> {
        let view = position.view(who.clone())?;
        let known = self.told.insert(who.clone(), view.ticks.len()).unwrap_or(0);
        for (at, Seen { tick, did, sees, .. }) in view.ticks.iter().enumerate().skip(known) {
            let seen = match at.checked_sub(1) {
                Some(before) if sees.len() > 1 && view.ticks[before].sees == *sees => {
                    "the same".into()
                }
                _ => Vec::from_iter(sees.iter().map(Value::to_string)).join(", "),
            };
            let (did, sees) = (did.iter(), sees.first());
            let parts = did
                .map(|what| format!("{who}: {what}"))
                .chain(sees.map(|_| format!("{who} sees {seen}")));
            let line = Vec::from_iter(parts).join("; ");
            if !line.is_empty() {
                self.say(format!("{tick}. {line}"))?;
            }
        }
        self.show_board(&position.board_for(who.clone())?, Some(who))
    }

    /// Shows a board to one player, or to all. Only the moves that they have had decide how it looks.
    fn show_board(&self, cells: &[[Value; 3]], who: Option<&Value>) -> Result<()> {
        let choices = self.positions.iter().flat_map(|(position, _)| position.choices());
        let own = choices.filter(|it| it.weights.is_none() && who.is_none_or(|who| it.who == *who));
        let lines = board_lines(cells, own.flat_map(|choice| &choice.options));
        lines.into_iter().try_for_each(|line| self.say(line))
    }

    /// Shows all that was done in a hidden game.
    fn reveal(&mut self) -> Result<()> {
        self.say("The whole play:")?;
        for (tick, done) in (1..).zip(&self.play.ticks).filter(|it| !it.1.is_empty()) {
            self.say(format!("{tick}. {}", tick_text(done)))?;
        }
        if let blind @ 1.. = std::mem::take(&mut self.blind) {
            let moves = counted(blind, "move");
            self.say(format!(
                "A search found no position that fits its view for {moves}, made at random."
            ))?;
        }
        Ok(())
    }

    fn undo(&mut self) -> Result<()> {
        let earlier = &self.positions[..self.positions.len() - 1];
        let Some(tick) = earlier.iter().rposition(|(_, asked)| *asked) else {
            return self.say("There is nothing to take back.");
        };
        self.positions.truncate(tick + 1);
        self.play.ticks.truncate(tick);
        self.told.values_mut().for_each(|told| *told = tick.min(*told));
        self.play.cascading = self.positions.iter().filter(|it| it.0.is_settling()).count() as u64;
        self.say(format!("Back at tick {tick}."))
    }

    /// Reads lines until one is a move of `choice`, or leaves the position.
    fn ask(&self, choice: Option<&Choice>) -> Result<Reply> {
        let has_numbers = choice.is_some_and(is_numbered);
        for (at, option) in choice.iter().flat_map(|choice| &choice.options).enumerate() {
            let mark = if has_numbers { format!("{})", at + 1) } else { String::new() };
            self.say(format!("{mark:>5} {option}"))?;
        }
        loop {
            let prompt =
                choice.map_or("undo, save or quit".into(), |choice| choice.who.to_string());
            self.context.print(|out| Ok(write!(out, "{prompt}> ")?))?;
            let mut line = String::new();
            let ended = std::io::stdin().read_line(&mut line)? == 0;
            if ended || !std::io::stdin().is_terminal() {
                self.say(line.trim())?;
            }
            let line = line.trim();
            let (word, rest) =
                line.split_once(' ').map_or((line, ""), |(w, rest)| (w, rest.trim()));
            let word = word.strip_prefix(':').unwrap_or(word);
            // A move goes before a command of the same name, and a number in the list before both.
            let outcome =
                match (choice.and_then(|choice| pick(choice, line)), &*word.to_lowercase()) {
                    _ if ended => return Ok(Reply::Quit),
                    (Some(what), _) => return Ok(Reply::Move(what)),
                    _ if let Some(choice) = choice.filter(|_| self.was_offered(line)) => {
                        self.refuse(choice, line)
                    }
                    (_, "quit") => return Ok(Reply::Quit),
                    (_, "undo") => return Ok(Reply::Undo),
                    (_, "") => Ok(()),
                    (_, "why" | "save") if self.keeps_secrets() => self.say(format!(
                        "`{word}` could tell a secret, so it waits until the game is over."
                    )),
                    (_, "why") if !rest.is_empty() => self.explain(rest),
                    (_, "save") if !rest.is_empty() => self.save(Path::new(rest)),
                    (_, "help" | "?" | "why" | "save") => self.say(HELP),
                    _ => choice.map_or_else(|| self.say(HELP), |choice| self.refuse(choice, line)),
                };
            match outcome {
                Err(error) if error.kind() != ErrorKind::Io(std::io::ErrorKind::BrokenPipe) => {
                    self.context.report(&error);
                }
                other => other?,
            }
        }
    }

    /// Whether a line names a move that a human has had in this play.
    fn was_offered(&self, line: &str) -> bool {
        let choices = self.positions.iter().flat_map(|(position, _)| position.choices());
        choices.filter(|it| self.humans.contains(&it.who)).any(|it| pick(it, line).is_some())
    }

    fn refuse(&self, choice: &Choice, line: &str) -> Result<()> {
        if line.parse::<i64>().is_ok() && is_numbered(choice) {
            return self.say(format!("The moves are numbered from 1 to {}.", choice.options.len()));
        }
        let what = move_of(line);
        self.say(format!("{what} is not legal now. `help` lists the commands."))?;
        match [&choice.who, &what].map(|value| self.play.spelt(value)) {
            [Some(who), Some(what)] if !self.keeps_secrets() => {
                self.explain(&format!("legal({who}, {what})"))
            }
            _ => Ok(()),
        }
    }

    fn explain(&self, goal: &str) -> Result<()> {
        self.say(self.game.replay(&self.play)?.why(Source::new("<goal>", goal))?)
    }

    fn save(&self, path: &Path) -> Result<()> {
        self.context.check_extension(
            path,
            &["dl"],
            "a play is a rule file: write `save play.dl`",
        )?;
        saved::write(&self.play, &self.varied, path, self.files, self.context)?;
        self.say(format!("Saved {}.", path.display()))
    }

    /// Shows the board, or for a game without one, what it carries from tick to tick.
    fn draw(&self, position: &Position) -> Result<()> {
        match &position.board()?[..] {
            [] => position.facts().iter().try_for_each(|fact| self.say(format!("  {fact}"))),
            cells => self.show_board(cells, None),
        }
    }
}

/// Whether the moves are listed with numbers. They are not if one is itself a number.
fn is_numbered(choice: &Choice) -> bool {
    choice.options.iter().all(|it| it.as_number().is_none() && label(it).parse::<i64>().is_err())
}

/// The move that a line names, by its number or as it is written.
fn pick(choice: &Choice, line: &str) -> Option<Value> {
    if let Ok(number) = line.parse::<usize>()
        && is_numbered(choice)
    {
        return choice.options.get(number.checked_sub(1)?).cloned();
    }
    let named = [move_of(line), move_of(&line.to_lowercase()), line.into()];
    let is_equal = |it: &&Value| it.as_number().is_some_and(|it| line.parse() == Ok(it));
    let equal = || choice.options.iter().find(is_equal).cloned();
    named.into_iter().find(|what| choice.options.contains(what)).or_else(equal)
}

/// Reads `mark(1, 2)`, and also `mark 1 2` and `(mark 1 2)`.
fn move_of(line: &str) -> Value {
    let inner = line.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(line);
    match &Vec::from_iter(inner.split_whitespace())[..] {
        [name, args @ ..] if !args.is_empty() && !inner.contains(['(', '[', '<', '\'', '"']) => {
            Value::compound(name, args.iter().map(|arg| value_of(arg.trim_end_matches(','))))
        }
        _ => value_of(inner),
    }
}
