//! A small dungeon to play in a terminal, whose enemies are driven by a rule program.
//!
//! ```sh
//! cargo run --example dungeon                # with facts/chase.dl
//! cargo run --example dungeon -- my_rules.dl # with your own copy, changed
//! ```
//!
//! Each turn the game hands the room to the rules as facts, and reads back typed moves.

use ludolog::grid::{Pos, Room};
use ludolog::lang::{Program, World};
use ludolog::{Result, Source};

const CHASE_RULES: &str = ":- include(library(chase)).";
use serde::Deserialize;
use std::io::{BufRead, Write};
use std::process::ExitCode;

const MAP: &str = "
    ###################
    #@....#.....#....b#
    #.###.#.###.#.###.#
    #.#.......#.....#.#
    #.#.##.##.#.###.#.#
    #......r#.....g...#
    #.###.#.#.###.###.#
    #.....#...........#
    ###################";
const TREASURE: Pos = Pos::new(17, 7);
const STAIRS: Pos = Pos::new(1, 1);
const VISIBILITY: u32 = 6;

/// One fact of `move(Id, From, To, Cost)`.
#[derive(Deserialize)]
struct Move {
    id: String,
    from: Pos,
    to: Pos,
    cost: i64,
}

struct Game {
    room: Room,
    world: World,
    health: usize,
    rich: bool,
}

impl Game {
    fn new(rules: Source) -> Result<Self> {
        let world = World::new(&Program::compile(rules)?);
        Ok(Self { room: Room::parse(MAP)?, world, health: 5, rich: false })
    }

    fn tiles(&self) -> impl Iterator<Item = Pos> + use<> {
        let (width, height) = (self.room.field.width() as i32, self.room.field.height() as i32);
        (0..height).flat_map(move |y| (0..width).map(move |x| Pos::new(x, y)))
    }

    fn is_free(&self, tile: Pos) -> bool {
        let Room { field, player, enemies, .. } = &self.room;
        field.is_floor(tile) && tile != *player && !enemies.contains(&tile)
    }

    /// Asks the rules which moves are open to the enemies.
    fn candidates(&mut self) -> Result<Vec<Move>> {
        let tiles = self.tiles();
        let (Room { field, player, enemies, ids, .. }, world) = (&self.room, &mut self.world);
        for relation in ["grid_size/2", "obstacle/1", "player/2", "enemy/2"] {
            world.clear(relation)?;
        }
        world.insert("grid_size", (field.width(), field.height()))?;
        world
            .extend("obstacle", tiles.filter(|&tile| !field.is_floor(tile)).map(|tile| (tile,)))?;
        world.insert("player", (player, VISIBILITY))?;
        world.extend("enemy", ids.iter().zip(enemies))?;
        world.facts("move")?.collect()
    }

    /// The player steps to `target` if it is free. Then enemies beside them bite, and the rest move.
    fn turn(&mut self, target: Pos) -> Result<()> {
        if self.is_free(target) {
            self.room.player = target;
        }
        self.rich |= self.room.player == TREASURE;
        let beside = self.room.player.neighbours();
        let bites = self.room.enemies.iter().filter(|enemy| beside.contains(enemy)).count();
        self.health = self.health.saturating_sub(bites);

        let mut moves = self.candidates()?;
        moves.sort_by_key(|step| step.cost);
        for Move { id, from, to, .. } in moves {
            // An enemy that has moved is no longer at `from`, so it takes just its best free step.
            let enemy = self.room.ids.iter().position(|known| *known == id);
            if let Some(enemy) = enemy.filter(|&enemy| self.room.enemies[enemy] == from)
                && self.is_free(to)
            {
                self.room.enemies[enemy] = to;
            }
        }
        Ok(())
    }

    fn ending(&self) -> Option<&'static str> {
        if self.health == 0 {
            return Some("You were eaten.");
        }
        (self.rich && self.room.player == STAIRS).then_some("You escaped with the treasure!")
    }

    fn draw(&self, out: &mut impl Write) -> Result<()> {
        let Room { field, player, enemies, ids, .. } = &self.room;
        for tile in self.tiles() {
            let mark = match enemies.iter().position(|&enemy| enemy == tile) {
                Some(enemy) => &ids[enemy],
                None if tile == *player => "@",
                None if tile == TREASURE && !self.rich => "$",
                None if tile == STAIRS => "<",
                None if field.is_floor(tile) => ".",
                None => "#",
            };
            write!(out, "{}{mark}", if tile.x == 0 { "\n" } else { " " })?;
        }
        let goal = if self.rich { "get back to the stairs, <" } else { "fetch the treasure, $" };
        Ok(writeln!(out, "\nHealth {}; {goal}", self.health)?)
    }

    fn play(&mut self, keys: impl BufRead, out: &mut impl Write) -> Result<()> {
        writeln!(out, "Type w, a, s or d to move, . to wait or q to quit, then Enter.")?;
        writeln!(out, "A line may hold several moves.")?;
        self.draw(out)?;
        for line in keys.lines() {
            for key in line?.to_lowercase().chars() {
                let [right, left, down, up] = self.room.player.neighbours();
                self.turn(match key {
                    'w' => up,
                    'a' => left,
                    's' => down,
                    'd' => right,
                    '.' => self.room.player,
                    'q' => return Ok(()),
                    _ => continue,
                })?;
                if let Some(ending) = self.ending() {
                    self.draw(out)?;
                    return Ok(writeln!(out, "{ending}")?);
                }
            }
            self.draw(out)?;
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    let rules = std::env::args_os().nth(1).map_or(Ok(CHASE_RULES.into()), Source::read);
    let play = |mut game: Game| game.play(std::io::stdin().lock(), &mut std::io::stdout());
    let played = rules.and_then(Game::new).and_then(play);
    played
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[test]
fn the_game_can_be_won_and_lost() {
    let ending = |keys: &str| {
        let mut game = Game::new(CHASE_RULES.into()).unwrap();
        game.play(keys.as_bytes(), &mut Vec::new()).unwrap();
        game.ending()
    };
    assert_eq!(ending("ssss\n.........."), Some("You were eaten."));
    assert_eq!(
        ending("ssssddwwddddddssssddddddddwwaaaaaaaawwaaaawwaaaa"),
        Some("You escaped with the treasure!")
    );
}
