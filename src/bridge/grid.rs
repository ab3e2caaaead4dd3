//! Offers distance fields, the chase and mazes to rules.
//!
//! Each call has one answer, which holds lists: an answer repeats the call's arguments, so one for
//! each tile would repeat all the obstacles for each tile.
//!
//! A faulty maze or room is always an error, even if it came through a variable, since "no answer"
//! would read as "no path".

use crate::grid::{self, Cell, Chase, Field, Maze, Move, Pos, Route};
use crate::lang::{Call, Predicate};
use crate::{Error, Result, Value};
use rustc_hash::FxHashSet;

/// The grid predicates:
///
/// | Predicate | Gives |
/// |---|---|
/// | `mazepath(+X, +Y, +Maze, -Path)` | a shortest path as `[[0, 0], ...]`, or no answer |
/// | `distance_field(+Grid, +Sources, -Distances)` | `[distance(Tile, Steps), ...]` |
/// | `chase(+Grid, +Player, +Enemies, -Candidates, -Moves)` | two lists of `move(Id, From, To, Cost)` |
///
/// A tile is `pos(X, Y)`, a grid `grid(Width, Height, Obstacles)`, the player `player(Tile)` or
/// `player(Tile, Visibility)`, and each enemy `enemy(Id, Tile)`.
///
/// ```
/// use ludolog::lang::{Program, World};
///
/// let program = Program::builder().predicates(ludolog::bridge::grid::predicates()).compile()?;
/// let mut world = World::new(&program);
/// let mut paths = world.query::<(Vec<Vec<i32>>,)>("mazepath(0, 0, [[s, dl]], Path)")?;
/// assert_eq!(paths.next().transpose()?, Some((vec![vec![0, 0], vec![1, 0]],)));
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn predicates() -> Vec<Predicate> {
    vec![
        Predicate::new("mazepath(+X, +Y, +Maze, -Path)", mazepath),
        Predicate::new("distance_field(+Grid, +Sources, -Distances)", distance_field),
        Predicate::new("chase(+Grid, +Player, +Enemies, -Candidates, -Moves)", chase),
    ]
}

fn mazepath(call: &mut Call) -> Result<()> {
    let maze = read(call, 2, maze)?;
    let start = Pos::new(call.input(0)?, call.input(1)?);
    let route = maze.solve(start).map_err(|error| match maze.cell(start) {
        // Rules may try every start, so a bad one is an error only if both its parts are written.
        None | Some(Cell::Wall) => call.blame(usize::from(!call.is_written(1)), error),
        Some(_) => error,
    })?;
    let Route::Path(path) = route else { return Ok(()) };
    let path = path.iter().map(|pos| Value::list([pos.x.into(), pos.y.into()]));
    call.answer((start.x, start.y, given(call, 2), Value::list(path)))
}

fn distance_field(call: &mut Call) -> Result<()> {
    let mut field = read(call, 0, field)?;
    read(call, 1, |sources| field.spread(&each(sources, pos)?, None))?;
    let distance =
        |(pos, steps): (Pos, u32)| Value::compound("distance", [tile(pos), steps.into()]);
    call.answer((given(call, 0), given(call, 1), Value::list(field.distances().map(distance))))
}

fn chase(call: &mut Call) -> Result<()> {
    let field = read(call, 0, field)?;
    let (player, visibility) = read(call, 1, |value| player(value, &field))?;
    let (ids, enemies) = read(call, 2, enemies)?;
    let list = |moves: &[Move]| {
        Value::list(moves.iter().map(|&Move { enemy, from, to, cost }| {
            Value::compound("move", [ids[enemy].clone(), tile(from), tile(to), cost.into()])
        }))
    };
    let mut chase = Chase::new(field);
    let moves = read(call, 2, |_| chase.tick(player, visibility, &enemies).map(list))?;
    call.answer((given(call, 0), given(call, 1), given(call, 2), list(chase.candidates()), moves))
}

fn given<'a>(call: &Call<'a>, argument: usize) -> &'a Value {
    call.value(argument).expect("the engine binds every `+` argument")
}

/// Converts an argument. A fault points at the argument if it is written, or else at the call.
fn read<T>(call: &Call, argument: usize, convert: impl FnOnce(&Value) -> Result<T>) -> Result<T> {
    convert(given(call, argument)).map_err(|error| {
        if call.is_written(argument) { call.blame(argument, error) } else { error }
    })
}

fn expected(what: &str, found: &Value) -> Error {
    let mut shown = found.to_string();
    if let Some((cut, _)) = shown.char_indices().nth(60) {
        shown.replace_range(cut.., "…");
    }
    Error::input(format!("expected {what}, found `{shown}`"))
}

fn items(list: &Value) -> Result<&[Value]> {
    list.as_list().ok_or_else(|| expected("a list", list))
}

fn each<T>(list: &Value, convert: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    items(list)?.iter().map(convert).collect()
}

/// The arguments of a compound with this name, or none.
fn parts<'a>(value: &'a Value, name: &str) -> &'a [Value] {
    match value {
        Value::Compound(functor, args) if **functor == *name => args,
        _ => &[],
    }
}

fn tile(pos: Pos) -> Value {
    Value::compound("pos", [pos.x.into(), pos.y.into()])
}

fn pos(value: &Value) -> Result<Pos> {
    match *parts(value, "pos") {
        [Value::Int(x), Value::Int(y)] => Pos::checked(x, y),
        _ => Err(expected("a tile such as `pos(1, 2)`", value)),
    }
}

fn field(value: &Value) -> Result<Field> {
    let [Value::Int(width), Value::Int(height), obstacles] = parts(value, "grid") else {
        return Err(expected("`grid(Width, Height, Obstacles)`", value));
    };
    let mut field = Field::checked(*width, *height)?;
    items(obstacles)?.iter().try_for_each(|obstacle| field.set_obstacle(pos(obstacle)?, true))?;
    Ok(field)
}

fn player(value: &Value, field: &Field) -> Result<(Pos, Option<u32>)> {
    let (at, visibility) = match parts(value, "player") {
        [at] => (pos(at)?, None),
        [at, Value::Int(sight)] => (pos(at)?, Some(grid::visibility(*sight)?)),
        _ => return Err(expected("`player(Tile)` or `player(Tile, Visibility)`", value)),
    };
    field.stand("the player", at).map(|_| (at, visibility))
}

fn enemies(list: &Value) -> Result<(Vec<Value>, Vec<Pos>)> {
    let mut seen = FxHashSet::default();
    let enemy = |value| match parts(value, "enemy") {
        [id, at] if seen.insert(id) => Ok((id.clone(), pos(at)?)),
        [id, _] => Err(Error::input(format!("two enemies have the id `{id}`"))),
        _ => Err(expected("`enemy(Id, Tile)`", value)),
    };
    items(list)?.iter().map(enemy).collect()
}

fn maze(rows: &Value) -> Result<Maze> {
    let rows: Vec<_> = items(rows)?.iter().map(items).collect::<Result<_>>()?;
    let (width, mut cells) = (rows.first().map_or(0, |row| row.len()), Vec::new());
    for (y, row) in rows.iter().enumerate() {
        if row.len() != width {
            return Err(grid::ragged((y, row.len()), (0, width)).into());
        }
        for (x, value) in row.iter().enumerate() {
            let cell = value.as_symbol().and_then(Cell::named);
            cells.push(cell.ok_or_else(|| grid::unknown_cell(&value.to_string(), x, y))?);
        }
    }
    Maze::new(width.try_into().unwrap_or(u32::MAX), &cells)
}
