//! `-o`: the files that a command refuses to write.

use crate::common::{Scratch, shell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const SPECIES: &str = "name,type,hp,attack,defense\nmoss,grass,40,50,60\nember,fire,50,50,50\n";

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.file("rules", ":- include('lib/more'). q(X) :- p(X). room(X) :- link(X, _).");
    scratch.file("lib/more", "p(1). :- dynamic link/2, a/1.");
    scratch.file("map/link.csv", "a,b\n");
    scratch.file("game/species.csv", SPECIES);
    scratch.file("game/trainers.csv", "trainer,species,level\nodile,moss,5\n");
    let links = "ln -s rules soft; ln rules hard; ln -s map chart; ln game/species.csv roster; \
        ludolog convert -o all.ron; mkdir out; ln all.ron out/pokemon_stats.csv";
    shell(&scratch.path(""), links).ok();
    scratch
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => BTreeMap::from([(path.clone(), std::fs::read(path).unwrap())]),
    };
    paths.flat_map(read).collect()
}

/// Each command must fail with these words, and change no file.
#[track_caller]
fn assert_refused(commands: &[&str], words: &str) {
    let scratch = project();
    let folder = scratch.path("");
    let before = files(Path::new(&folder));
    for command in commands {
        let run = shell(&folder, &format!("ludolog {command}"));
        assert!(run.code == Some(2) && run.stdout.contains(words), "{command}: {run:?}");
        assert!(files(Path::new(&folder)) == before, "{command} changed a file");
    }
}

#[test]
fn no_command_writes_over_a_file_that_it_read() {
    let commands = [
        "dump q --rules rules -o rules",
        "dump q --rules rules -o ./lib/../rules",
        "dump q --rules rules -o \"$PWD/rules\"",
        "dump q --rules rules -o soft",
        "dump q --rules soft -o rules",
        "dump q --rules rules -o hard",
        "dump q --rules rules -o lib/more",
        "dump p --rules /dev/stdin -o lib/more < lib/more",
        "dump pokemon_stats --rules rules -o rules",
        "dump link --input map -o chart/link.csv",
        "dump --all --rules rules --input map -o map",
        "dump --all --rules rules --input map -o new/../chart",
        "dump --all --facts all.ron -o out",
        "dump pokemon_stats --facts game -o game/species.csv",
        "dump pokemon_stats --facts game/species.csv -o game/trainers.csv",
        "dump q --rules rules --facts game -o roster",
        "convert --facts all.ron -o all.ron",
        "convert --facts game -o roster",
        "report --facts game -o roster",
    ];
    assert_refused(&commands, "will not write over");
}

#[test]
fn other_files_are_still_replaced() {
    let scratch = project();
    let dump = "ludolog dump q --rules rules --input map --facts game";
    let script = format!("{dump} -o out/q && {dump} -o out/q && {dump} -o /dev/null && cat out/q");
    assert_eq!(shell(&scratch.path(""), &script).ok(), "arg1\n1\n");
}

#[test]
fn a_name_never_promises_another_format() {
    let commands = [
        "dump q --rules rules -o a.xls",
        "dump q --rules rules -o a.XLSX --format csv",
        "dump q --rules rules -o a.parquet --format csv",
        "dump q --rules rules -o a.csv.gz",
        "dump q --rules rules -o a.yaml",
        "dump pokemon_stats -o a.sqlite",
        "convert -o a.ods",
        "convert -o a.toml",
        "report -o a.pdf",
        "report -o a.csv",
    ];
    assert_refused(&commands, "would not be a .");
}

#[test]
fn a_name_that_promises_nothing_else_is_written() {
    let (scratch, json) = (project(), "[\n{\"arg1\":1}\n]\n");
    for (name, more, expected) in [
        ("a.dat", "", "arg1\n1\n"),
        ("a.ndjson", "", "{\"arg1\":1}\n"),
        ("a.yaml", "--format json", json),
    ] {
        let script = format!("ludolog dump q --rules rules -o {name} {more} && cat {name}");
        assert_eq!(shell(&scratch.path(""), &script).ok(), expected);
    }
}

#[test]
fn a_link_to_standard_output_adds_to_where_that_leads() {
    let scratch = Scratch::new();
    scratch.file("p.dl", "p(1).");
    let script = "ln -s /dev/stdout one && ln -s one two && ln -s /dev/fd fd && echo kept >log
        for to in one two fd/1 /dev/../dev/stdout; do
            ludolog dump p --rules p.dl --format prolog -o $to >>log 2>/dev/null
        done; cat log";
    assert_eq!(shell(&scratch.path(""), script).ok(), format!("kept\n{}", "p(1).\n".repeat(4)));
}

#[test]
fn what_follows_on_a_redirected_stream_does_not_write_over_the_output() {
    let scratch = Scratch::new();
    scratch.file("p.dl", "p(1).");
    let script = "ln -s /dev/stdout link
        dump() { ludolog dump p --rules p.dl --format prolog -o $1; }
        (echo before; dump /dev/stdout; dump link; dump /dev/fd/3 3>&1; echo after) >log 2>/dev/null
        cat log";
    let expected = format!("before\n{}after\n", "p(1).\n".repeat(3));
    assert_eq!(shell(&scratch.path(""), script).ok(), expected);
}

#[cfg(feature = "workbooks")]
#[test]
fn a_workbook_that_has_no_room_is_an_error_and_leaves_nothing() {
    let scratch = Scratch::new();
    let script = "trap '' XFSZ; ulimit -f 2; ludolog convert -o x.xlsx";
    let run = shell(&scratch.path(""), script);
    assert!(run.code == Some(1) && run.stdout.contains("cannot write `x.xlsx`"), "{run:?}");
    assert_eq!(shell(&scratch.path(""), "ls -A").ok(), "");
}

#[cfg(feature = "workbooks")]
#[test]
fn a_sheet_that_cannot_have_its_relations_name_gets_a_warning() {
    let scratch = Scratch::new();
    for (name, is_changed) in
        [("history", true), (&*"a".repeat(32), true), (&*"a".repeat(31), false)]
    {
        scratch.file("p.dl", format!("{name}(1)."));
        let printed =
            shell(&scratch.path(""), &format!("ludolog dump {name} --rules p.dl -o p.xlsx")).ok();
        assert_eq!(printed.contains("warning: Excel allows no sheet"), is_changed, "{printed}");
    }
}
