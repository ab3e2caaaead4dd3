//! Workbooks as people lay them out.

use crate::common::Scratch;
use crate::{assert_warns, relation, roster};
use ludolog::facts::Roster;
use ludolog::{ErrorKind, Value};
use rust_xlsxwriter::{Format, Formula, Table, TableColumn, Workbook, Worksheet};
use std::io::{Cursor, Write};

/// Rows are split at `\n` and cells at `|`. A `'` marks text, and formulas are saved as 0.
pub fn sheet<'b>(book: &'b mut Workbook, name: &str, rows: &str) -> &'b mut Worksheet {
    let sheet = book.add_worksheet().set_name(name).unwrap();
    for (row, cells) in (0..).zip(rows.split('\n')) {
        for (column, cell) in (0..).zip(cells.split('|')) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number),
                _ if cell.starts_with('=') => sheet.write_formula(row, column, cell),
                _ => sheet.write(row, column, cell.trim_start_matches('\'')),
            }
            .unwrap();
        }
    }
    sheet
}

pub fn zipped<'p>(parts: impl IntoIterator<Item = (&'p str, &'p str)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn saved(scratch: &Scratch, book: &mut Workbook) -> String {
    scratch.file("a.xlsx", book.save_to_buffer().unwrap())
}

fn load(book: &mut Workbook) -> ludolog::Result<Roster> {
    Roster::load(saved(&Scratch::new(), book))
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><table:table table:name="t">{rows}</table:table></office:document-content>"#
    );
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    zipped([("mimetype", kind), ("META-INF/manifest.xml", "<a/>"), ("content.xml", &content)])
}

#[test]
fn a_merged_cell_belongs_to_each_of_its_rows() {
    let (mut book, plain) = (Workbook::new(), Format::new());
    let own = sheet(&mut book, "t", "\n\n|Side|Name|Near|Far\n||a|1|2\n||b\n|Fen|c");
    own.merge_range(0, 1, 1, 4, "The army", &plain).unwrap();
    own.merge_range(3, 1, 4, 1, "Hill", &plain).unwrap();
    own.merge_range(4, 3, 5, 4, "", &plain).unwrap().write(4, 3, 7).unwrap();
    let expected =
        "a: side='Hill' near=1 far=2; b: side='Hill' near=7 far=7; c: side='Fen' near=7 far=7";
    assert_eq!(roster(&load(&mut book).unwrap()), expected);
}

#[test]
fn a_merged_name_is_one_entrant_unless_its_rows_have_numbers_of_their_own() {
    let merged = |rows: &str| {
        let mut book = Workbook::new();
        let own = sheet(&mut book, "t", rows);
        own.merge_range(1, 0, 2, 0, "imp", &Format::new()).unwrap();
        own.merge_range(1, 1, 2, 1, "", &Format::new()).unwrap().write(1, 1, 1).unwrap();
        book
    };
    let loaded = load(&mut merged("name|power|ability\n||Fly\n||Burn\nogre|'3.50|Smash")).unwrap();
    assert_eq!(roster(&loaded), "imp: power=1 ability='Fly'; ogre: power=3.5 ability='Smash'");
    assert_warns(loaded.warnings(), &["left out 1 row of notes"]);
    let loaded = load(&mut merged("name|power|level\n||1\n||2")).unwrap();
    assert_eq!(loaded.names(), ["imp (1)", "imp (2)"]);
    let mut book = merged("name|hp|type|attack|defense\n||fire|2|3\n||dark");
    let facts = ludolog::facts::Facts::load(saved(&Scratch::new(), &mut book)).unwrap();
    assert_eq!(crate::species(&facts), ["imp fire/dark 1"]);
}

#[test]
fn an_ods_file_has_merged_cells_and_times_too() {
    let cell = |attributes: &str| format!("<table:table-cell {attributes}/>");
    let rows = [
        cell(r#"office:string-value="Hill" table:number-rows-spanned="2""#)
            + &cell(r#"office:time-value="PT00H03M30S""#),
        "<table:covered-table-cell/>".to_owned() + &cell(r#"office:date-value="2024-03-01""#),
    ];
    let rows =
        String::from_iter(rows.map(|row| format!("<table:table-row>{row}</table:table-row>")));
    let (rows, _) = relation(&Scratch::new().file("a.ods", ods(&rows)), false).unwrap();
    assert_eq!(
        rows,
        [["Hill", "00:03:30"], ["Hill", "2024-03-01"]].map(|row| row.map(Value::from))
    );
}

#[test]
fn no_repeat_in_an_ods_file_escapes_the_limit() {
    for (rows, value) in
        [("4294967296", r#"office:value="1""#), ("1048576", r#"office:boolean-value="true""#)]
    {
        let row = format!(
            r#"<table:table-row table:number-rows-repeated="{rows}"><table:table-cell {value} table:number-columns-repeated="40"/></table:table-row>"#
        );
        let error = relation(&Scratch::new().file("a.ods", ods(&row)), false).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_header_may_take_two_rows() {
    let expected = "Pike: attack_near=3 attack_far=0 armour_near=4 armour_far=1";
    let mut book = Workbook::new();
    let own = sheet(&mut book, "t", "\n|Near|Far|Near|Far\nPike|3|0|4|1");
    for (text, [top, left, bottom, right]) in
        [("Name", [0, 0, 1, 0]), ("Attack", [0, 1, 0, 2]), ("Armour", [0, 3, 0, 4])]
    {
        own.merge_range(top.into(), left, bottom.into(), right, text, &Format::new()).unwrap();
    }
    assert_eq!(roster(&load(&mut book).unwrap()), expected);
    let (rows, _) = relation(&saved(&Scratch::new(), &mut book), true).unwrap();
    assert_eq!((rows.len(), rows[0].len()), (1, 5));
    for (header, expected) in [
        ("Name,Attack,,Armour,\n,Near,Far,Near,Far", expected),
        ("Troops\n,Attack,,Armour,\nName,Near,Far,Near,Far", expected),
        (
            "Name,Base stats,,Cost,\n,HP,Speed,Gold,Wood",
            "Pike: hp=3 speed=0 cost_gold=4 cost_wood=1",
        ),
        (",Body,,Cost,\nName,HP,Speed,Gold,Wood", "Pike: hp=3 speed=0 gold=4 wood=1"),
    ] {
        assert_eq!(roster(&Roster::parse(format!("{header}\nPike,3,0,4,1")).unwrap()), expected);
    }
}

#[test]
fn a_cell_keeps_its_type_and_value() {
    let mut book = Workbook::new();
    let own = sheet(&mut book, "t", "\n|1e19|1.125|'007|'1.10|'9007199254740993");
    let times = [
        (45.0 / 86_400.0, "mm:ss"),
        (1.25, "[h]:mm"),
        (45_352.0, "d/m/yy"),
        (45_352.5, "d/m/yy h:mm"),
    ];
    for (column, (days, format)) in (6..).zip(times) {
        own.write_with_format(1, column, days, &Format::new().set_num_format(format)).unwrap();
    }
    let (rows, warnings) = relation(&saved(&Scratch::new(), &mut book), false).unwrap();
    let first = [1e19.into(), 1.125.into(), "007".into(), "1.10".into(), Value::Int((1 << 53) + 1)];
    let times = ["00:00:45", "30:00:00", "2024-03-01", "2024-03-01T12:00:00"].map(Value::from);
    assert_eq!(rows, [[&first[..], &times].concat()]);
    assert_warns(&warnings, &[]);
}

#[test]
fn an_error_in_a_cell_is_named() {
    let mut book = Workbook::new();
    let own = sheet(&mut book, "t", "\n|name|cost|rate\n|a|1\n|b|2|3");
    own.write_formula(2, 3, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    let error = relation(&saved(&Scratch::new(), &mut book), true).unwrap_err().to_string();
    assert!(
        error.contains("a.xlsx#t:3:4: error: this cell holds the error `#DIV/0!`\n  D3 | #DIV/0!"),
        "{error}"
    );
    let loaded = load(&mut book).unwrap();
    assert_eq!(roster(&loaded), "a: cost=1; b: cost=2 rate=3");
    assert_warns(loaded.warnings(), &["is read as blank\n  D3 |"]);
}

#[test]
fn a_hidden_sheet_is_read_only_when_named() {
    let (mut book, scratch) = (Workbook::new(), Scratch::new());
    sheet(&mut book, "Current", "name|cost\nnew|2");
    sheet(&mut book, "Species", "name|cost\nold|1").set_hidden(true);
    sheet(&mut book, "Old chart", "|a|b\na|1|2\nb|2|1").set_hidden(true);
    let path = saved(&scratch, &mut book);
    let loaded = Roster::load(&path).unwrap();
    assert_eq!(loaded.names(), ["new"]);
    assert_warns(loaded.warnings(), &["left out the hidden sheet `Old chart`"]);
    assert_eq!(Roster::load(format!("{path}#species")).unwrap().names(), ["old"]);
}

#[test]
fn a_sheet_that_is_not_needed_fails_nothing() {
    let (mut book, scratch) = (Workbook::new(), Scratch::new());
    sheet(&mut book, "t", "name|cost\na|1");
    sheet(&mut book, "📊", "x");
    assert_eq!(relation(&saved(&scratch, &mut book), true).unwrap().0.len(), 1);
    sheet(&mut book, "notes", "=TODAY()");
    assert_eq!(load(&mut book).unwrap().names(), ["a"]);
    sheet(&mut book, "wide", &"x\n".repeat(99)).write(100, 16_383, "x").unwrap();
    let path = format!("{}#t", saved(&scratch, &mut book));
    assert_eq!(relation(&path, true).unwrap().0.len(), 1);
    assert_eq!(Roster::load(&path).unwrap().names(), ["a"]);
}

/// The value of a formula in A2, below the cells 3, 0.5, `x`, an empty one and a formula for 6.
fn calculated(formula: &str) -> ludolog::Result<Value> {
    let mut book = Workbook::new();
    sheet(&mut book, "t", &format!("3|0.5|x||=A1*2\n={formula}"));
    sheet(&mut book, "It's", "=t!E1+4");
    let path = Scratch::new();
    Ok(relation(&format!("{}#t", saved(&path, &mut book)), false)?.0[1][0].clone())
}

#[test]
fn a_formula_that_was_saved_as_zero_is_calculated() {
    let cases: [(&str, Value); 12] = [
        ("1+A1*$B$1-D1", 2.5.into()),
        ("-2^2+2^3^2-8/4/2", 67.into()),
        ("(1+50%)*1E+2*2e-1", 30.into()),
        ("'It''s'!A1", 10.into()),
        ("SUM(A1:E1,1)+COUNT(1:1)", 13.5.into()),
        ("MAX(A1:B1)*MIN(A1,E1)+AVERAGE(E:E)", 15.into()),
        ("ROUND(1.005,2)", 1.01.into()),
        ("ROUND(-2.5,0)+ROUNDUP(-11,-1)+ROUNDDOWN(1.9,0)+INT(-0.5)+MOD(-1,3)", (-21).into()),
        ("IF(D1=0,7,1/D1)", 7.into()),
        (r#"IF(AND(C1="X",D1="",0.1+0.2=0.3,NOT(A1<>3)),"a ""b""")"#, r#"a "b""#.into()),
        ("A1>=4", "false".into()),
        ("A1-3", 0.into()),
    ];
    for (formula, value) in cases {
        assert_eq!(calculated(formula).unwrap(), value, "{formula}");
    }
}

#[test]
fn a_formula_may_use_defined_names_and_the_columns_of_a_table() {
    let mut book = Workbook::new();
    let own = "=Units[[#This Row],[Base hit]]*rate+SUM(Units[Base hit])";
    let columns = ["name", "Base hit", "power"].map(|name| TableColumn::new().set_header(name));
    let table = Table::new().set_name("Units").set_columns(&columns).set_total_row(true);
    sheet(&mut book, "t", &format!("\na|1|{own}\nb|2|{own}"))
        .add_table(0, 0, 3, 2, &table)
        .unwrap();
    sheet(&mut book, "Set up", "100");
    book.define_name("Rate", "='Set up'!$A$1").unwrap();
    assert_eq!(
        roster(&load(&mut book).unwrap()),
        "a: base_hit=1 power=103; b: base_hit=2 power=203"
    );
}

#[test]
fn a_formula_that_cannot_be_calculated_is_refused() {
    let deep = format!("{}1{}", "(".repeat(300), ")".repeat(300));
    for formula in [
        "RAND()",
        "A2+1",
        "1/D1",
        "C1+1",
        "Rate*2",
        "SUM(A1:B1*2)",
        "IFERROR(RAND(),0)",
        "1+",
        &deep,
    ] {
        let error = calculated(formula).unwrap_err().to_string();
        assert!(
            error.contains("#t:2:1: error: this formula was never calculated\n  A2 | ="),
            "{error}"
        );
    }
}
