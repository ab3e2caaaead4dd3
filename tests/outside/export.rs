//! Awkward rows in each format, read back by the programs that they are meant for.

use crate::common::{Scratch, run};
use ludolog::Value;
use ludolog::export::{Cell, Column, Format, Kind, RowWriter};
use serde_json::json;
use std::process::Command;

const NAMES: [&str; 8] =
    ["plain", "Mr. O'Neil", "é😀", "a,\"b\"\\", "two\nlines", "<script>", "[]", "dynamic"];
const FLOATS: [f64; 8] = [0.0, -2.0, 0.1, 1e21, 1.5e-7, 5e-324, f64::MAX, 1.0 / 3.0];

fn list(row: usize) -> Value {
    Value::list(NAMES[..row % 3].iter().map(|&name| name.into()))
}

/// Writes `count` rows, which go round the names and the floats.
fn write(scratch: &Scratch, format: Format, count: usize) -> String {
    let columns = [
        ("n", Kind::Int),
        ("name", Kind::Symbol),
        ("x", Kind::Float),
        ("names", Kind::Symbols),
        ("mixed", Kind::Any),
    ];
    let columns = columns.map(|(name, kind)| Column::new(name, kind));
    let mut rows = RowWriter::new(Vec::new(), format, "row", &columns).unwrap();
    for row in 0..count {
        let mixed = [Cell::Int(1), Cell::Symbol("1")][row % 2];
        let n = Cell::Int(row as i64);
        rows.row(&[n, NAMES[row % 8].into(), FLOATS[row % 8].into(), (&list(row)).into(), mixed])
            .unwrap();
    }
    scratch.file(&format!("rows{count}.{}", format.extension()), rows.finish().unwrap())
}

pub fn duckdb(query: &str) -> serde_json::Value {
    let script = "import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1]).fetchall()))";
    serde_json::from_str(&run(Command::new("python3").args(["-c", script, query]), "").ok())
        .unwrap()
}

#[test]
fn duckdb_reads_every_table_format() {
    let scratch = Scratch::new();
    let expected: Vec<_> = (0..8).map(|row| json!([row, NAMES[row], FLOATS[row]])).collect();
    for format in [Format::Csv, Format::Tsv, Format::Json, Format::Jsonl, Format::Parquet] {
        let path = write(&scratch, format, 8);
        assert_eq!(
            duckdb(&format!("select n, name, x from '{path}'")),
            json!(expected),
            "{format}"
        );
    }
}

#[test]
fn parquet_has_real_lists_and_any_number_of_row_groups() {
    let scratch = Scratch::new();
    let path = write(&scratch, Format::Parquet, 250_000);
    let last = duckdb(&format!("select names, mixed from '{path}' where n >= 249997"));
    assert_eq!(last, json!([[list(1), "'1'"], [list(2), "1"], [[], "'1'"]]));
    assert_eq!(duckdb(&format!("select count(distinct n) from '{path}'")), json!([[250_000]]));
    let empty = write(&scratch, Format::Parquet, 0);
    assert_eq!(duckdb(&format!("select count(name) from '{empty}'")), json!([[0]]));
}

#[test]
fn swi_prolog_reads_the_same_values_in_any_locale() {
    let scratch = Scratch::new();
    let goal = "forall(row(_, Name, X, _, _), (atom(Name), atom_codes(Name, Codes), print([Codes, X]), nl))";
    for count in [8, 0] {
        let path = write(&scratch, Format::Prolog, count);
        let mut swipl = Command::new("swipl");
        let run = run(swipl.env("LC_ALL", "C").args(["-q", "-g", goal, "-t", "halt", &path]), "");
        assert_eq!(run.stderr, "");
        let read: Vec<(Vec<u32>, f64)> =
            run.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let expected =
            NAMES.map(|name| name.chars().map(u32::from).collect()).into_iter().zip(FLOATS);
        assert_eq!(read, expected.take(count).collect::<Vec<_>>());
    }
}
