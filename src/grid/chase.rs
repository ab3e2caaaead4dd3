//! One tick of enemies closing in on a player without colliding.
//!
//! Invariant: between ticks no tile is `taken`. A tick releases exactly the tiles that it took,
//! so its cost never depends on the size of the room.

use super::{Field, Pos};
use crate::{Error, Result};
use std::fmt;

/// A step that an enemy could take, or has decided on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Move {
    /// The enemy's index in the slice given to [`Chase::tick`].
    pub enemy: usize,
    /// Where it stands.
    pub from: Pos,
    /// The neighbouring tile that it steps to.
    pub to: Pos,
    /// The distance from `to` to the player.
    pub cost: u32,
}

/// Decides, tick after tick, where each enemy in a room steps.
///
/// Enemies decide nearest first; among the equally near, those with the fewest options; then in
/// the order given. Each takes a free tile that is one step nearer the player, or stays. So no
/// two share a tile, none steps on the player, and a queue in a corridor moves up together.
///
/// A tick allocates only if it has more enemies than any before it.
///
/// ```
/// use ludolog::grid::{Chase, Field, Pos};
///
/// let mut chase = Chase::new(Field::new(6, 1)?);
/// let mut enemies = [Pos::new(4, 0), Pos::new(3, 0)];
/// for step in chase.tick(Pos::new(0, 0), Some(7), &enemies)? {
///     enemies[step.enemy] = step.to;
/// }
/// assert_eq!(enemies, [Pos::new(3, 0), Pos::new(2, 0)]);
/// # Ok::<(), ludolog::Error>(())
/// ```
#[derive(Clone)]
pub struct Chase {
    field: Field,
    taken: Vec<bool>,
    candidates: Vec<Move>,
    movers: Vec<Mover>,
    moves: Vec<Move>,
}

/// An enemy that has a step to take, or stands beside the player. Sorts in order of deciding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mover {
    /// The cost of its cheapest steps.
    cost: u32,
    options: u32,
    enemy: usize,
    tile: usize,
    /// A bit for each direction that costs `cost`.
    directions: u8,
}

impl Chase {
    /// A chase among the obstacles of `field`.
    pub fn new(field: Field) -> Self {
        let taken = vec![false; field.layout().len()];
        Self { field, taken, candidates: Vec::new(), movers: Vec::new(), moves: Vec::new() }
    }

    /// The obstacles, and the distances from the player at the last tick.
    pub fn field(&self) -> &Field {
        &self.field
    }

    /// The field, for changing its obstacles between ticks.
    pub fn field_mut(&mut self) -> &mut Field {
        &mut self.field
    }

    /// Every step that was open at the last tick, good or bad, by enemy and then by direction.
    ///
    /// An enemy beside the player has none. Any other has one for each neighbouring tile whose
    /// distance is below the visibility.
    pub fn candidates(&self) -> &[Move] {
        &self.candidates
    }

    /// Decides one tick, and returns the moves of the enemies that do not stay.
    ///
    /// The moves are in the order decided, so each one's tile is free once those before it have
    /// been made. A `visibility` of `None` means no limit.
    ///
    /// # Errors
    /// If anyone is outside the grid, on an obstacle or on another's tile. Nothing changes then.
    pub fn tick(
        &mut self,
        player: Pos,
        visibility: Option<u32>,
        enemies: &[Pos],
    ) -> Result<&[Move]> {
        self.check(player, enemies)?;
        self.field.spread(&[player], visibility)?;
        self.survey(enemies);
        self.decide(enemies);
        Ok(&self.moves)
    }

    fn check(&mut self, player: Pos, enemies: &[Pos]) -> Result<()> {
        self.field.stand("the player", player)?;
        let checked = enemies.iter().enumerate().try_for_each(|(enemy, &pos)| {
            let tile = self.field.stand(format_args!("enemy {enemy}"), pos)?;
            if pos == player || std::mem::replace(&mut self.taken[tile], true) {
                let other = enemies[..enemy].iter().position(|&other| other == pos);
                let other = other.map_or("the player".into(), |other| format!("enemy {other}"));
                return Err(Error::input(format!("enemy {enemy} and {other} are both at {pos}")));
            }
            Ok(())
        });
        for tile in enemies.iter().filter_map(|&pos| self.field.layout().tile(pos)) {
            self.taken[tile] = false;
        }
        checked
    }

    /// Lists the candidates, and the enemies that matter to the decision.
    fn survey(&mut self, enemies: &[Pos]) {
        refill(&mut self.candidates, 4 * enemies.len());
        refill(&mut self.movers, enemies.len());
        let layout = self.field.layout();
        for (enemy, &from) in enemies.iter().enumerate() {
            let tile = layout.tile(from).expect("enemies were checked");
            let costs = layout.neighbours(tile).map(|next| self.field.steps_to(next));
            let Some(&cost) = costs.iter().flatten().min() else { continue };
            let mut directions = 0;
            // Only the player's tile costs 0, and an enemy beside it stays.
            if cost > 0 {
                for (direction, to) in from.neighbours().into_iter().enumerate() {
                    directions |= u8::from(costs[direction] == Some(cost)) << direction;
                    let candidate = costs[direction].map(|cost| Move { enemy, from, to, cost });
                    self.candidates.extend(candidate);
                }
            }
            self.movers.push(Mover { cost, options: 0, enemy, tile, directions });
        }
    }

    /// Settles one ring of equally near enemies at a time. A ring steps onto the tiles of the
    /// ring before it, so when its turn comes, just the tiles of those who stayed are taken there.
    fn decide(&mut self, enemies: &[Pos]) {
        refill(&mut self.moves, enemies.len());
        let layout = self.field.layout();
        let free = |mover: &Mover, direction: usize, taken: &[bool]| {
            mover.directions >> direction & 1 == 1
                && !taken[layout.neighbours(mover.tile)[direction]]
        };
        self.movers.sort_unstable_by_key(|mover| mover.cost);
        for ring in self.movers.chunk_by_mut(|a, b| a.cost == b.cost) {
            for mover in ring.iter_mut() {
                mover.options = (0..4).filter(|&way| free(mover, way, &self.taken)).count() as u32;
            }
            ring.sort_unstable();
            for mover @ &Mover { cost, enemy, tile, .. } in ring.iter() {
                let Some(way) = (0..4).find(|&way| free(mover, way, &self.taken)) else {
                    self.taken[tile] = true;
                    continue;
                };
                self.taken[layout.neighbours(tile)[way]] = true;
                let from = enemies[enemy];
                self.moves.push(Move { enemy, from, to: from.neighbours()[way], cost });
            }
        }
        self.movers.iter().for_each(|mover| self.taken[mover.tile] = false);
        for tile in self.moves.iter().filter_map(|step| layout.tile(step.to)) {
            self.taken[tile] = false;
        }
    }
}

/// Empties a buffer and makes room for the most that a tick can put in it.
fn refill<T>(buffer: &mut Vec<T>, most: usize) {
    buffer.clear();
    buffer.reserve(most);
}

impl fmt::Debug for Chase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chase").field("field", &self.field).finish_non_exhaustive()
    }
}
