//! Reads a room and plays it, or reads a maze and solves it.

use ludolog::grid::{Chase, Maze, Pos, Room, Route, Verdict};
use ludolog::{Result, Source};

/// An even first byte, such as `0`, makes the rest a room, and an odd one a maze.
pub fn drive(bytes: &[u8]) -> Result<()> {
    let Some((kind, bytes)) = bytes.split_first() else { return Ok(()) };
    let source = Source::from_bytes("grid.txt", bytes.to_vec())?;
    if kind % 2 == 0 { room(source) } else { maze(source) }
}

fn room(source: Source) -> Result<()> {
    let Room { field, player, visibility, mut enemies, .. } = Room::parse(source)?;
    if field.width() * field.height() <= 10_000 {
        let mut chase = Chase::new(field);
        for _ in 0..3 {
            let moves = chase.tick(player, visibility, &enemies).expect("the room was checked");
            moves.iter().for_each(|step| enemies[step.enemy] = step.to);
            assert!(enemies.iter().all(|&enemy| chase.field().is_floor(enemy)));
        }
    }
    Ok(())
}

fn maze(source: Source) -> Result<()> {
    let mut maze = Maze::parse(source)?;
    maze.set_max_states(20_000);
    let start = Pos::new(0, 0);
    let (route, verdict) = (maze.solve(start)?, maze.find_softlock(start)?);
    assert_eq!(matches!(route, Route::Blocked(_)), matches!(verdict, Verdict::Blocked(_)));
    if let Route::Path(path) = route {
        assert!(path.windows(2).all(|step| step[0].neighbours().contains(&step[1])));
    }
    Ok(())
}
