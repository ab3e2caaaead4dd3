//! The language server under a real client, set up as the manual says.

use crate::common::{Scratch, repo, shell};

#[test]
fn neovim_edits_a_project() {
    let manual = std::fs::read_to_string(repo("docs/editor.md")).unwrap();
    let (_, rest) = manual.split_once("```lua\n").expect("the manual sets Neovim up");
    let scratch = Scratch::new();
    scratch.file("init.lua", rest.split("```").next().unwrap());
    scratch.file("steps.lua", include_str!("nvim.lua"));
    scratch.file("é #1/.git/HEAD", "");
    scratch.file("é #1/main.dl", ":- include('parts/map.dl').\r\nlit('🐉', R) :- room(R, _).\r\n");
    let map = "% Where one can stand.\n:- relation room(name, size: int).\nroom(hall, 3).\n";
    scratch.file("é #1/parts/map.dl", map);
    scratch.file("é #1/test.dl", ":- include('main.dl').\n:- expect room(hall, 3).\n");

    let script = "export XDG_STATE_HOME=$PWD XDG_CONFIG_HOME=$PWD XDG_CACHE_HOME=$PWD; cd é* &&
        nvim --headless -n -i NONE -u ../init.lua -l ../steps.lua && ludolog test";
    let run = shell(&scratch.path(""), script);
    assert!(run.stdout.ends_with("1 passed, 0 failed\n"), "{}", run.stdout);
    let read = |name| std::fs::read_to_string(scratch.path(&format!("é #1/{name}"))).unwrap();
    assert_eq!(read("main.dl"), ":- include('parts/map.dl').\r\nlit('🐉', R) :- cave(R, _).\r\n");
    assert_eq!(read("parts/map.dl"), map.replace("room", "cave") + "big(R) :- cave(R, size: 3).\n");
    assert_eq!(read("test.dl"), ":- include('main.dl').\n:- expect cave(hall, 3).\n");
}
