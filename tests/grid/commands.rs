//! `chase` and `maze` as scripts and people meet them.

use crate::common::{Run, golden, program, repo, run};
use crate::maze::{EXAMPLE, EXAMPLE_PATH};

/// Runs a command on a file given through standard input.
fn ludolog(line: &str, file: &str) -> Run {
    run(program().args(line.split(' ')).arg("-"), file)
}

#[test]
fn chase_prints_a_line_for_each_tick() {
    let room = "grid_size(9, 6). player(pos(1, 1), 7). obstacle(pos(2, 1)). enemy(rat, pos(5, 1)).";
    assert_eq!(
        ludolog("chase --ticks 2 --format json", room).ok(),
        "{\"tick\":1,\"enemies\":{\"rat\":[4,1]}}\n{\"tick\":2,\"enemies\":{\"rat\":[3,1]}}\n"
    );
    assert!(ludolog("chase --visibility 5 --format json", room).ok().contains("[5,1]"));
    assert_eq!(ludolog("chase", "@.r").ok(), "tick 0\n@.r\n\ntick 1: r to (1, 0)\n@r.\n");
}

#[test]
fn maze_prints_its_answer_as_json() {
    let json = |options: &str, maze| ludolog(&format!("maze --format json {options}"), maze).ok();
    assert_eq!(json("--start 0,0", EXAMPLE), format!("{{\"path\":{EXAMPLE_PATH}}}\n"));
    let reason = "\"reason\":\"the maze has no dungeon lord\"";
    assert_eq!(json("--start 1,0", "f s"), format!("{{\"path\":null,{reason}}}\n"));
    assert_eq!(json("--softlocks", EXAMPLE), "{\"solvable\":true,\"softlock\":null}\n");
    assert_eq!(
        json("--softlocks", "f s"),
        format!("{{\"solvable\":false,\"softlock\":null,{reason}}}\n")
    );
    assert_eq!(
        json("--softlocks --start 1,0", "sd sk s sd dl"),
        "{\"solvable\":true,\"softlock\":{\"path\":[[1,0],[0,0]],\"doors\":[[0,0]]}}\n"
    );
}

#[test]
fn maze_draws_its_route() {
    golden(&repo("tests/grid/example.txt"), &ludolog("maze", EXAMPLE).ok());
    golden(&repo("tests/grid/example.svg"), &ludolog("maze --format svg", EXAMPLE).ok());
    assert_eq!(ludolog("maze", "s w").ok(), "No path: the maze has no dungeon lord.\n\n@s ###\n");
}

#[test]
fn exit_codes_tell_bad_input_from_bad_usage_and_limits() {
    assert!(
        ludolog("maze --start 0,1", EXAMPLE).fails(1).starts_with("<stdin>:1:20: error: the start")
    );
    assert!(ludolog("maze --start -1,0", EXAMPLE).fails(1).contains("outside the grid"));
    assert!(ludolog("chase", "..r").fails(1).contains("no player"));
    assert!(ludolog("maze --start 3", EXAMPLE).fails(2).contains("such as 2,0"));
    assert!(ludolog("chase --format svg", "@").fails(2).contains("cannot write svg"));
    assert!(ludolog("maze --max-states 2000", EXAMPLE).fails(3).contains("2000 states"));
    assert!(
        ludolog("maze --softlocks --max-states 2000", "sk sd sk sd s dl")
            .fails(3)
            .contains("2000 states")
    );
    assert!(ludolog("chase", "grid_size(5000, 1). player(pos(0, 0)).").fails(3).contains("4096"));
}
