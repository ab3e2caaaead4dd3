//! Draws rooms and mazes, as text and as SVG.

use crate::grid::{Cell, Field, Maze, Pos};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::{Result, Write};

/// Draws a room as a picture that `chase` can read, each enemy as its id's first character.
pub(super) fn room(
    out: &mut impl Write,
    field: &Field,
    player: Pos,
    ids: &[String],
    enemies: &[Pos],
) -> Result<()> {
    let initial = |id: &String| id.chars().find(|c| c.is_alphanumeric()).unwrap_or('e');
    let mut actors: FxHashMap<_, _> =
        enemies.iter().copied().zip(ids.iter().map(initial)).collect();
    actors.insert(player, '@');
    let mark = |pos| if field.is_floor(pos) { *actors.get(&pos).unwrap_or(&'.') } else { '#' };
    for y in 0..field.height() as i32 {
        let row: String = (0..field.width() as i32).map(|x| mark(Pos::new(x, y))).collect();
        writeln!(out, "{row}")?;
    }
    Ok(())
}

/// Which of [`Pos::neighbours`] a step goes to.
fn direction(from: Pos, to: Pos) -> usize {
    from.neighbours().iter().position(|&next| next == to).expect("a walk moves to neighbours")
}

/// Draws a maze with a line along `walk`, then lists the walk's legs.
pub(super) fn maze(out: &mut impl Write, maze: &Maze, summary: &str, walk: &[Pos]) -> Result<()> {
    // Indexed by a bit for each of right, left, down and up.
    const LINES: [char; 16] =
        ['.', '╶', '╴', '─', '╷', '┌', '┐', '┬', '╵', '└', '┘', '┴', '│', '├', '┤', '┼'];
    let mut joins: FxHashMap<Pos, usize> = FxHashMap::default();
    for &[from, to] in walk.array_windows() {
        *joins.entry(from).or_default() |= 1 << direction(from, to);
        *joins.entry(to).or_default() |= 1 << direction(to, from);
    }
    writeln!(out, "{summary}\n")?;
    for y in 0..maze.height() as i32 {
        let mut row = String::new();
        for pos in (0..maze.width() as i32).map(|x| Pos::new(x, y)) {
            let join = joins.get(&pos).copied().unwrap_or(0);
            let [right, left] = [1, 2].map(|side| if join & side == 0 { ' ' } else { '─' });
            match maze.cell(pos).expect("inside the maze") {
                Cell::Wall => row += "###",
                Cell::Floor => {
                    row.extend([left, if pos == walk[0] { '@' } else { LINES[join] }, right])
                }
                cell => {
                    row.push(if pos == walk[0] { '@' } else { left });
                    row.extend(cell.to_string().chars().chain([right]).take(2));
                }
            }
        }
        writeln!(out, "{}", row.trim_end())?;
    }
    if walk.len() > 1 {
        writeln!(out)?;
    }
    let mut from = 0;
    for to in stops(maze, walk) {
        let turns: Vec<_> =
            walk[from..=to].array_windows().map(|&[a, b]| direction(a, b)).collect();
        let run =
            |run: &[usize]| format!("{} {}", ["right", "left", "down", "up"][run[0]], run.len());
        let runs: Vec<_> = turns.chunk_by(PartialEq::eq).map(run).collect();
        let noun = maze.cell(walk[to]).expect("inside the maze").noun();
        writeln!(out, "{to:>4}  {noun} at {}: {}", walk[to], runs.join(", "))?;
        from = to;
    }
    Ok(())
}

/// The steps of a walk at which it first comes to something, and its last.
fn stops(maze: &Maze, walk: &[Pos]) -> Vec<usize> {
    let mut seen = FxHashSet::from_iter([walk[0]]);
    let mut new = |pos: Pos| maze.cell(pos) != Some(Cell::Floor) && seen.insert(pos);
    (1..walk.len()).filter(|&step| new(walk[step]) || step == walk.len() - 1).collect()
}

/// The side of a cell in the picture's own units.
const CELL: i32 = 32;

/// Draws a maze and a walk. The line keeps to its right, so a way there and back shows as two.
pub(super) fn svg(out: &mut impl Write, maze: &Maze, summary: &str, walk: &[Pos]) -> Result<()> {
    let (columns, rows) = (maze.width() as i32, maze.height() as i32);
    let (width, height) = (columns * CELL, rows * CELL);
    let scale = (1600.0 / f64::from(width.max(height))).min(1.5);
    let shown = [width, height].map(|side| (f64::from(side) * scale).ceil());
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" font-weight="bold" text-anchor="middle">"#,
        shown[0], shown[1]
    )?;
    // A summary holds only our own words and numbers, so it needs no escaping.
    writeln!(out, "<title>{summary}</title>")?;
    writeln!(out, r##"<rect width="{width}" height="{height}" fill="#f6f1e7"/>"##)?;
    let row = |y| {
        (0..columns).map(move |x| Pos::new(x, y)).filter_map(|pos| Some((pos, maze.cell(pos)?)))
    };

    write!(out, r##"<path fill="#3b3f4a" d=""##)?;
    for y in 0..rows {
        let cells: Vec<_> = row(y).collect();
        for run in cells.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1 == Cell::Wall) {
            let length = run.len() as i32 * CELL;
            write!(out, "M{} {}h{length}v{CELL}h-{length}z", run[0].0.x * CELL, y * CELL)?;
        }
    }
    writeln!(out, r#""/>"#)?;

    let centre = |pos: Pos| (pos.x * CELL + CELL / 2, pos.y * CELL + CELL / 2);
    write!(
        out,
        r##"<polyline fill="none" stroke="#e4572e" stroke-width="3" stroke-linejoin="round" points=""##
    )?;
    let turns: Vec<_> = walk.array_windows().map(|&[from, to]| direction(from, to)).collect();
    for (step, &pos) in walk.iter().enumerate().filter(|_| !turns.is_empty()) {
        let (before, after) = (turns[step.saturating_sub(1)], turns[step.min(turns.len() - 1)]);
        let [a, b] = [before, after].map(|turn| [(0, 4), (0, -4), (-4, 0), (4, 0)][turn]);
        let (x, y) = centre(pos);
        if before ^ after == 1 {
            write!(out, "{},{} {},{} ", x + a.0, y + a.1, x + b.0, y + b.1)?;
        } else if before != after {
            write!(out, "{},{} ", x + a.0 + b.0, y + a.1 + b.1)?;
        } else if step == 0 || step == turns.len() {
            write!(out, "{},{} ", x + a.0, y + a.1)?;
        }
    }
    writeln!(out, r#""/>"#)?;

    for (pos, cell) in (0..rows).flat_map(row) {
        let (x, y) = centre(pos);
        if pos == walk[0] {
            let radius = if cell == Cell::Floor { 8 } else { 15 };
            writeln!(out, r##"<circle cx="{x}" cy="{y}" r="{radius}" fill="#e4572e"/>"##)?;
        }
        if let Some(fill) = colour(cell) {
            let corner = if matches!(cell, Cell::Door(_) | Cell::SmallDoor) { 2 } else { 12 };
            writeln!(
                out,
                r#"<g><title>{} at {pos}</title><rect x="{}" y="{}" width="24" height="24" rx="{corner}" fill="{fill}"/><text x="{x}" y="{}" fill="white">{cell}</text></g>"#,
                cell.noun(),
                x - 12,
                y - 12,
                y + 4
            )?;
        }
    }
    writeln!(out, "</svg>")
}

/// A key and its doors share a colour.
fn colour(cell: Cell) -> Option<&'static str> {
    const KEYS: [&str; 9] = [
        "#a87400", "#c1272d", "#1f6fd0", "#23863a", "#8a3fc2", "#0b8585", "#c23a8b", "#6b7d00",
        "#80502a",
    ];
    match cell {
        Cell::Floor | Cell::Wall => None,
        Cell::Key(colour) | Cell::Door(colour) => Some(KEYS[usize::from(colour)]),
        Cell::SmallKey | Cell::SmallDoor => Some("#6f7785"),
        Cell::Sword => Some("#27496d"),
        Cell::Lord => Some("#111111"),
    }
}
