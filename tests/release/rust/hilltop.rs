//! The host of Hilltop, which the manual says to copy into a game of one's own.

use ludolog::facts::Roster;
use ludolog::game::Game;
use ludolog::lang::{Program, World};
use ludolog::{Result, Source, Value, bridge};
use std::path::{Path, PathBuf};

/// The side of the person at the keyboard.
pub const YOU: &str = "first";
/// The side of the opponent.
pub const FOE: &str = "second";

const FILES: [&str; 2] = ["rules.dl", "units.csv"];

pub struct Battle {
    pub world: World,
    /// The world before each of your actions. A clone shares its facts, so these cost little.
    past: Vec<World>,
    folder: PathBuf,
    /// The files as they were last seen.
    seen: [Option<Vec<u8>>; 2],
}

/// The rules, with the table behind their `stat/3`.
fn compile(folder: &Path) -> Result<(Program, Roster)> {
    let [rules, units] = FILES.map(|name| folder.join(name));
    let (rules, roster) = (Source::read(rules)?, Roster::load(units)?);
    let builder = Program::builder().source(rules).predicates(bridge::roster::predicates(&roster));
    Ok((builder.compile()?, roster))
}

fn contents(folder: &Path) -> [Option<Vec<u8>>; 2] {
    FILES.map(|name| std::fs::read(folder.join(name)).ok())
}

/// New rules apply from the next tick, so this plays one in which nobody acts.
fn under(program: &Program, world: &World) -> Result<World> {
    let mut world = world.clone();
    world.set_program(program)?;
    world.step()?;
    Ok(world)
}

impl Battle {
    /// Starts with your champion and the opponent's.
    pub fn new(folder: &Path, champions: [&str; 2]) -> Result<Self> {
        let seen = contents(folder);
        let (program, roster) = compile(folder)?;
        let mut world = World::new(&program);
        for (side, champion) in [YOU, FOE].into_iter().zip(champions) {
            world.insert("entrant", (side, roster.name(roster.find(champion)?)))?;
        }
        world.step()?;
        Ok(Self { world, past: Vec::new(), folder: folder.to_owned(), seen })
    }

    /// What a side may do now.
    pub fn moves(&mut self, side: &str) -> Result<Vec<Value>> {
        if self.world.holds("over", ())? {
            return Ok(Vec::new());
        }
        self.world.facts_of("legal", side)?.into_vec()
    }

    /// Plays one action. If the rules refuse the outcome, the battle stays as it was.
    pub fn act(&mut self, side: &str, action: &Value) -> Result<()> {
        let mut next = self.world.clone();
        next.insert("does", (side, action))?;
        next.step()?;
        let before = std::mem::replace(&mut self.world, next);
        self.past.extend((side == YOU).then_some(before));
        Ok(())
    }

    /// The opponent's choice after so many trial plays.
    pub fn think(&self, trials: u64, seed: u64) -> Result<Value> {
        let mut opponent = Game::new(&self.world)?.start()?.opponent(FOE, seed)?;
        opponent.think_for_trials(trials)?;
        Ok(opponent.best().clone())
    }

    /// Takes back your last action, and says whether there was one.
    pub fn undo(&mut self) -> bool {
        self.past.pop().map(|world| self.world = world).is_some()
    }

    /// Writes beside the file first, so that a failure cannot harm an earlier save.
    pub fn save(&self, path: &Path) -> Result<()> {
        let unfinished = path.with_added_extension("new");
        std::fs::write(&unfinished, self.world.save())?;
        Ok(std::fs::rename(unfinished, path)?)
    }

    /// Goes on from a save, under today's rules. That too can be undone.
    pub fn load(&mut self, path: &Path) -> Result<()> {
        let mut world = World::restore(self.world.program(), Source::read(path)?)?;
        world.step()?;
        self.past.push(std::mem::replace(&mut self.world, world));
        Ok(())
    }

    /// Takes up the files if they have changed, and says whether they had. A mistake in them is
    /// reported once, and the battle goes on under the old rules.
    pub fn reload(&mut self) -> Result<bool> {
        let now = contents(&self.folder);
        if std::mem::replace(&mut self.seen, now) == self.seen {
            return Ok(false);
        }
        let (program, _) = compile(&self.folder)?;
        self.world = under(&program, &self.world)?;
        // A moment that the new rules forbid cannot be gone back to.
        self.past = self.past.iter().filter_map(|world| under(&program, world).ok()).collect();
        Ok(true)
    }
}

#[test]
fn a_copy_of_the_host_plays_saves_and_undoes() -> Result<()> {
    let folder = Path::new("tests/release/inputs/all/examples/hilltop");
    let mut battle = Battle::new(folder, ["knight", "lancer"])?;
    let (scratch, start) = (tempfile::tempdir()?, battle.moves(YOU)?);
    battle.act(YOU, &start[0])?;
    battle.save(&scratch.path().join("save"))?;
    let reply = battle.think(2, 0)?;
    assert!(battle.undo() && !battle.reload()?);
    assert_eq!(battle.moves(YOU)?, start);
    battle.load(&scratch.path().join("save"))?;
    assert!(battle.moves(FOE)?.contains(&reply));
    Ok(())
}
