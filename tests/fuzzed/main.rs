//! Replays the inputs kept from fuzzing, through the drivers that `fuzz/` uses.
//!
//! No input may panic. One whose name starts with `refused` must end in an error, and any other
//! must pass through its whole driver.

mod editor;
mod facts;
mod gdl;
mod grids;
#[cfg(feature = "solver")]
mod lp;
mod playtest;
mod rules;
#[cfg(feature = "workbooks")]
mod tables;

use std::path::Path;

fn replay(target: &str, drive: fn(&[u8]) -> ludolog::Result<()>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzzed/inputs").join(target);
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        println!("{name}");
        match drive(&std::fs::read(entry.path()).unwrap()) {
            Ok(()) => assert!(!name.starts_with("refused"), "{name} was accepted"),
            Err(error) => assert!(name.starts_with("refused"), "{name}: {error}"),
        }
    }
}

#[test]
fn editor() {
    replay("editor", editor::drive);
}

#[test]
fn facts() {
    replay("facts", facts::drive);
}

#[test]
fn gdl() {
    replay("gdl", gdl::drive);
}

#[test]
fn grids() {
    replay("grids", grids::drive);
}

#[cfg(feature = "solver")]
#[test]
fn lp() {
    replay("lp", lp::drive);
}

#[test]
fn playtest() {
    replay("playtest", playtest::drive);
}

#[test]
fn rules() {
    replay("rules", rules::drive);
}

#[cfg(feature = "workbooks")]
#[test]
fn tables() {
    replay("tables", tables::drive);
}
