//! The battle as lines of text: what is typed, and what is shown.

use crate::battle::{Battle, FOE, YOU};
use ludolog::{Result, Value};
use std::io::Write;
use std::path::Path;

pub const HELP: &str = "\
You lead k, l and m. Begin a turn with one of them on the hill (^) to score a point, or slay x, y
and z. A turn is two actions, and a unit may move once and strike once in it. Blows go in straight
lines and push: a push that is stopped hurts more, and the pools (~) drown.
  k c3    moves k to c3        pass    ends your turn    save [NAME]    help
  k x     has k strike x       undo    takes one back    load [NAME]    quit
Edit rules.dl or units.csv at any time, and the battle goes on under the new rules.";

pub struct Terminal<W> {
    pub battle: Battle,
    pub out: W,
    /// How many plays the opponent tries for each action.
    pub trials: u64,
    pub seed: u64,
}

impl<W: Write> Terminal<W> {
    /// Does what a line says, lets the opponent answer, and shows the result.
    pub fn enter(&mut self, line: &str) -> Result<()> {
        let file = |name: &[&str]| format!("{}.save", name.first().unwrap_or(&"hilltop"));
        let words = Vec::from_iter(line.split_whitespace());
        let Some((word, rest)) = words.split_first() else { return self.show() };
        match (&*word.to_lowercase(), rest) {
            ("undo", []) if self.battle.undo() => {}
            ("undo", []) => return self.say("There is nothing to take back."),
            ("load", [] | [_]) => self.battle.load(Path::new(&file(rest)))?,
            ("save", [] | [_]) => {
                self.battle.save(Path::new(&file(rest)))?;
                return self.say(&format!("Saved {}.", file(rest)));
            }
            ("pass", []) | (_, [_]) => {
                let (typed, moves) = (words.join(" ").to_lowercase(), self.battle.moves(YOU)?);
                let Some(action) = moves.iter().find(|action| spelt(action) == typed) else {
                    return self.say(&format!("You cannot play `{typed}` now."));
                };
                self.act(YOU, action)?;
            }
            _ => return self.say(HELP),
        }
        self.show()
    }

    /// Takes up edited files, and says whether there were any.
    pub fn reload(&mut self) -> Result<bool> {
        let changed = self.battle.reload()?;
        if changed {
            self.say("\nThe rules have changed.")?;
            self.show()?;
        }
        Ok(changed)
    }

    /// Plays the opponent's turn if it is due, and draws the board beside the units.
    pub fn show(&mut self) -> Result<()> {
        while !self.battle.moves(FOE)?.is_empty() {
            let action = self.battle.think(self.trials, self.seed)?;
            self.act(FOE, &action)?;
        }
        let world = &mut self.battle.world;
        let mut lines = vec![String::from("  ")];
        for (y, file, text) in
            world.query::<(u8, String, String)>("square(_, _, Y), show(X, Y, Text)")?.into_vec()?
        {
            if lines.len() <= y.into() {
                lines.push(format!("{y:2}"));
            }
            lines[0] += &if y == 1 { format!("  {file:3}") } else { String::new() };
            lines[usize::from(y)] += &format!("  {text:3}");
        }
        let units = "deploy(U, _, Kind, _), hp(U, Hp), has(U, damage, D), has(U, speed, S),
            has(U, reach, R), has(U, push, P)";
        for (at, unit) in world.query(units)?.enumerate() {
            let (unit, kind, hp, damage, speed, reach, push): (
                char,
                String,
                i64,
                i64,
                i64,
                i64,
                i64,
            ) = unit?;
            lines.resize(lines.len().max(at + 1), " ".repeat(27));
            lines[at] += &format!(
                "   {unit} {kind:8} hp {hp:2}  damage {damage}  speed {speed}  reach {reach}  push {push}"
            );
        }
        let status = "A = points[n](first), B = points[n](second), target(T), round(R), dusk(D)";
        for status in world.query(status)? {
            let (yours, theirs, target, round, dusk): (u32, u32, u32, u32, u32) = status?;
            let round = round.min(dusk);
            lines.push(format!("Round {round} of {dusk}. You have {yours} of {target} points, and they have {theirs}."));
        }
        lines.extend(world.take_warnings().iter().map(ToString::to_string));
        lines.push(match [YOU, FOE].map(|side| world.holds("wins", side)) {
            [Ok(true), _] => "You win.".into(),
            [_, Ok(true)] => "You lose.".into(),
            _ if world.holds("over", ())? => "It is a draw.".into(),
            _ => self.choices()?,
        });
        self.say(&format!("\n{}", lines.join("\n")))
    }

    /// Your actions, with one unit's on each line.
    fn choices(&mut self) -> Result<String> {
        let left: Option<u8> = self.battle.world.facts_of("turn", YOU)?.first()?;
        let mut text = format!("Actions left: {}", left.unwrap_or(0));
        let mut all = Vec::from_iter(self.battle.moves(YOU)?.iter().map(spelt));
        all.sort();
        let pairs = Vec::from_iter(all.iter().filter_map(|action| action.split_once(' ')));
        for same in pairs.chunk_by(|a, b| a.0 == b.0) {
            let targets = Vec::from_iter(same.iter().map(|pair| pair.1));
            text += &format!("\n  {}: {}", same[0].0, targets.join(" "));
        }
        Ok(text)
    }

    fn act(&mut self, side: &str, action: &Value) -> Result<()> {
        self.battle.act(side, action)?;
        let news: Vec<String> = self.battle.world.facts("news")?.into_vec()?;
        news.iter().try_for_each(|line| self.say(line))
    }

    pub fn say(&mut self, text: &str) -> Result<()> {
        Ok(writeln!(self.out, "{text}")?)
    }
}

/// An action as it is typed: `move(k, c3)` is `k c3`.
fn spelt(action: &Value) -> String {
    match action {
        Value::Compound(_, parts) => Vec::from_iter(parts.iter().map(Value::to_string)).join(" "),
        _ => action.to_string(),
    }
}
