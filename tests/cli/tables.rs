//! `--input`: tables as relations.

use crate::common::{Run, Scratch, ludolog};

/// Runs `rules` over one table, and prints `r` as JSON.
fn run(name: &str, table: impl AsRef<[u8]>, rules: &str, more: &[&str]) -> Run {
    let scratch = Scratch::new();
    scratch.file(&format!("in/{name}"), table);
    scratch.file("in/notes.txt", "not a table");
    scratch.file("in/._t.csv", [0, 5, 22]);
    let (rules, input) = (scratch.file("rules.dl", rules), scratch.path("in"));
    ludolog(&[&["run", &rules, "--input", &input, "--format", "json"], more].concat())
}

const COPY: &str = "r(A, B) :- t(A, B).";

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let utf16 = "\u{feff}é b\t1.5\r\nc\t-2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, table, more) in [
        ("t.tsv", "é b\t1.5\nc\t-2\n".as_bytes().to_vec(), &[][..]),
        ("t.facts", "c\t-2\n\né b \t1.5\nc\t-2\t".into(), &[]),
        ("t.CSV", "\u{feff}\"é b\",\"1.5\"\r\n,\r\n# a note\r\nc, -2\r\n".into(), &[]),
        ("t.csv", b"name;size\n\xe9 b;1,5\nc;-2\n".into(), &["--header"]),
        ("t.tsv", utf16, &[]),
    ] {
        let run = run(name, table, COPY, more);
        assert_eq!(run.stderr, "");
        assert_eq!(run.ok(), "{\"relations\":{\"r\":[[\"c\",-2],[\"é b\",1.5]]}}\n");
    }
}

#[test]
fn commas_do_not_split_a_tab_separated_table() {
    let printed = run("t.tsv", "a, b\n1,2\n", "r(A) :- t(A).", &[]).ok();
    assert!(printed.contains(r#"[["1,2"],["a, b"]]"#), "{printed}");
}

#[test]
fn every_ragged_row_is_reported_at_its_place() {
    let error = run("t.tsv", "a\t1\nb\nc\t2\nd\t3\tmore\n", COPY, &[]).fails(1);
    assert!(
        error.contains("t.tsv:2:1: error: this row has 1 cell, but the first has 2"),
        "{error}"
    );
    assert!(error.contains("t.tsv:4:5: error: this row has 3 cells"), "{error}");
}

#[test]
fn an_empty_table_supplies_its_relation() {
    let run = run("t.csv", "", COPY, &[]);
    assert_eq!((&*run.stdout, &*run.stderr), ("{\"relations\":{\"r\":[]}}\n", ""));
}

#[test]
fn a_table_of_another_width_is_pointed_out() {
    assert!(run("t.csv", "1,2,3\n", COPY, &[]).stderr.contains("did you mean `t/3`?"));
}

#[test]
fn a_table_hides_a_predicate_and_joins_stated_facts() {
    let printed = run("member.csv", "1,2\n", "member(3, 4). r(A, B) :- member(A, B).", &[]).ok();
    assert!(printed.contains("[[1,2],[3,4]]"), "{printed}");
}

#[test]
fn a_table_of_a_timed_relation_holds_at_tick_0() {
    let printed = run("t.csv", "1,2\n", "r[n](A) :- t[n](A, _).", &["--ticks", "2"]).ok();
    assert_eq!(
        printed.lines().map(|line| line.contains("[[1]]")).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn a_dump_loads_again() {
    let scratch = Scratch::new();
    let rules = scratch.file("a.dl", "t('=1', 2.0). t('a,\"b', -3). t('', 1.0e30). '../t'(1).");
    ludolog(&["dump", "--all", "--rules", &rules, "-o", &scratch.path("out")]).ok();
    assert_eq!(std::fs::read_dir(scratch.path("out")).unwrap().count(), 2);
    let ask = |from: &[&str]| ludolog(&[&["query", "t(A, B)"], from].concat()).ok();
    assert_eq!(ask(&["--input", &scratch.path("out"), "--header"]), ask(&["--rules", &rules]));
}

#[test]
fn a_folder_without_tables_is_an_error() {
    let scratch = Scratch::new();
    let ask = |folder| ludolog(&["query", "true", "--input", &scratch.path(folder)]).fails(1);
    assert!(ask("").contains("holds no tables"));
    assert!(ask("missing").contains("cannot read the folder"));
}

#[test]
fn a_title_and_a_trailing_delimiter_are_not_data() {
    for table in ["Sizes,\n,\nname,size\nc,-2\n", "Sizes\nname,size\nc,-2\n", "name,size,\nc,-2,\n"]
    {
        let printed = run("t.csv", table, COPY, &["--header"]).ok();
        assert!(printed.contains(r#"[["c",-2]]"#), "{table}{printed}");
    }
    assert!(run("t.csv", "a,\nb,1\n", COPY, &[]).ok().contains(r#"[["a",""],["b",1]]"#));
    assert!(run("t.tsv", "name\na\nb\tc\nd\n", COPY, &["--header"]).fails(1).contains("t.tsv:3:3"));
}

#[test]
fn a_doubtful_number_is_never_read_silently() {
    let error = run("t.csv", "a;0,5\nb;1.200\n", COPY, &[]).fails(1);
    assert!(error.contains("t.csv:2:3: error: this may be in thousands"), "{error}");
    let run = run("t.csv", "a,\"1,200\"\nb,\"2,400\"\n", COPY, &[]);
    assert_eq!(run.stderr.matches("is read as a symbol").count(), 1, "{run:?}");
    assert!(run.ok().contains(r#"["a","1,200"]"#));
}

#[test]
fn a_symbol_among_numbers_is_pointed_out() {
    for (table, place) in [
        ("name,size\na,1\nb,2\n", "t.csv:1:6"),
        ("Sizes,\na,1\nb,2\n", "t.csv:1:7"),
        ("a,1\nb,#DIV/0!\nc,3\n", "t.csv:2:3"),
    ] {
        let warned = run("t.csv", table, COPY, &[]).stderr;
        assert!(warned.contains(&format!("{place}: warning: this cell is read as a")), "{warned}");
    }
    assert_eq!(run("t.csv", "a,1\nb,x\nc,y\n", COPY, &[]).stderr, "");
}
