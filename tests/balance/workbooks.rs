//! Workbooks and JSON, in and out.

use crate::commands::json;
use crate::common::{Scratch, ludolog, repo};
use crate::rosters::cells;
use calamine::Reader;
use ludolog::ErrorKind;
use ludolog::facts::{Facts, Roster};
use serde_json::json;
use std::io::{Cursor, Write};

fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="Ships">{rows}</table:table></office:spreadsheet></office:body></office:document-content>"#
    );
    zipped(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

fn ods_row(cells: &[&str]) -> String {
    let cells = cells.iter().map(|cell| match cell.parse::<f64>() {
        Ok(number) => format!(r#"<table:table-cell office:value-type="float" office:value="{number}"/>"#),
        Err(_) => format!(r#"<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>"#),
    });
    let padding = r#"<table:table-cell table:number-columns-repeated="16000"/>"#;
    format!("<table:table-row>{}{padding}</table:table-row>", String::from_iter(cells))
}

#[test]
fn every_format_gives_the_same_roster() {
    let scratch = Scratch::new();
    let rows = [["Ship", "Mass", "Note"], ["Wasp", "1.125", "a, b; c"], ["# 1", "2", "=1+1"]];
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().write_column(0, 0, ["Read me", "Version 3"]).unwrap();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, "The fleet").unwrap();
    for (row, cells) in (2..).zip(rows) {
        for (column, cell) in (1..).zip(cells) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number),
                Err(_) => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    let objects = json!([{"Ship": "Wasp", "stats": {"Mass": 1.125}, "Note": "a, b; c"}, {"Note": "=1+1", "Ship": "# 1", "stats": {"Mass": 2}, "Gone": null}]);
    for file in [
        scratch.file("a.XLSX", book.save_to_buffer().unwrap()),
        scratch.file("a.ods", ods(&String::from_iter(rows.map(|row| ods_row(&row))))),
        scratch.file("a.json", objects.to_string()),
        scratch.file("b.json", json!({"version": 3, "ships": objects}).to_string()),
    ] {
        let expected =
            ["# 1.mass=2", "# 1.note=\"=1+1\"", "Wasp.mass=1.125", "Wasp.note=\"a, b; c\""];
        assert_eq!(cells(&Roster::load(&file).unwrap()), expected, "{file}");
    }
    let found =
        json(&["query", "ships(Name, 1.125, _)", "--input", &scratch.path("a.ods"), "--header"]);
    assert_eq!(found, json!([{"Name": "Wasp"}]));
    assert_eq!(
        json(&["query", "a(Name, 2, _, _)", "--input", &scratch.path("a.json")]),
        json!([{"Name": "# 1"}])
    );
}

#[test]
fn a_whole_game_goes_through_a_workbook() {
    let scratch = Scratch::new();
    let (game, book) = (repo("examples/data/creatures"), scratch.path("game.xlsx"));
    ludolog(&["convert", "--facts", game.to_str().unwrap(), "-o", &book]).ok();
    assert_eq!(Facts::load(&book).unwrap(), Facts::load(&game).unwrap());
    assert_eq!(
        cells(&Roster::load(format!("{book}#roster")).unwrap()),
        cells(&Roster::load(&game).unwrap())
    );
    assert!(
        Roster::load(format!("{book}#Rooster"))
            .unwrap_err()
            .to_string()
            .contains("did you mean `Roster`?")
    );
    assert_eq!(json(&["types", "rank", "--chart", &book]).as_array().unwrap().len(), 36);
    ludolog(&["convert", "--facts", &format!("{book}#Roster"), "-o", &book]).fails(2);
}

#[test]
fn no_written_cell_is_a_formula_and_the_bytes_repeat() {
    let scratch = Scratch::new();
    let rules = scratch.file("r.dl", "r('=1+1', 2). r('@x', 9007199254740993).");
    let [one, two] = ["a.xlsx", "b.xlsx"].map(|name| {
        ludolog(&["dump", "r", "--rules", &rules, "-o", &scratch.path(name)]).ok();
        std::fs::read(scratch.path(name)).unwrap()
    });
    assert!(one == two);
    let mut book = calamine::Xlsx::new(Cursor::new(one)).unwrap();
    assert!(book.worksheet_formula("r").unwrap().is_empty());
    let range = book.worksheet_range("r").unwrap();
    let texts = Vec::from_iter(range.cells().skip(2).map(|cell| cell.2.to_string()));
    assert_eq!(texts, ["=1+1", "2", "@x", "9007199254740993"]);
}

#[test]
fn json_passes_over_what_is_no_table_and_finds_late_columns() {
    let scratch = Scratch::new();
    let load = |text: &str| Roster::load(scratch.file("a.json", text));
    let roster = load(
        r#"{"v": -1.5, "on": true, "by": null, "about": {"old": [{"name": "x"}]}, "ids": [1, 2],
            "ships": [{"name": "a"}, {"mass": 3, "name": "b"}], "none": [], "end": "z"}"#,
    );
    let roster = roster.unwrap();
    let masses = Vec::from_iter(roster.ids().map(|id| roster.stat(id, "mass")));
    assert_eq!(masses, [None, Some(3.0)]);
    for (text, message) in [
        ("7", "expected an array of objects"),
        (r#"[{"name": "a"}, 7]"#, "expected an array of objects"),
        (r#"{"ids": [1]}"#, "expected an array of objects"),
        (r#"[{"name": "a"}] ]"#, "a.json:1:17: error: this is not JSON"),
        ("[]", "holds no table"),
    ] {
        assert!(load(text).unwrap_err().to_string().contains(message), "{text}");
    }
}

#[test]
fn a_damaged_or_enormous_file_is_refused() {
    let scratch = Scratch::new();
    let refusal = |name: &str, bytes: &[u8]| {
        let error = Roster::load(scratch.file(name, bytes)).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
        error.kind()
    };
    let sound = std::fs::read(repo("examples/data/fleet.xlsx")).unwrap();
    for bytes in [&b""[..], b"name,hp", &sound[..sound.len() / 2], &zipped(&[("a", b"b")])] {
        assert_eq!(
            ["a.xlsx", "a.ods", "a.json"].map(|name| refusal(name, bytes)),
            [ErrorKind::Input; 3]
        );
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let mut bytes = sound.clone();
        bytes[random.usize(..sound.len())] ^= random.u8(1..);
        if let Ok(roster) = Roster::load(scratch.file("b.xlsx", bytes)) {
            assert_eq!(roster.names().len(), 12);
        }
    }
    // The central directory has a part's unpacked size 24 bytes after its mark.
    let mut huge = sound.clone();
    let entry = huge.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    huge[entry + 24..entry + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_eq!(refusal("huge.xlsx", &huge), ErrorKind::Limit);
    let row = ods_row(&["1"])
        .replace("<table:table-row>", r#"<table:table-row table:number-rows-repeated="1000000">"#);
    let filled =
        row.replace("office:value=", r#"table:number-columns-repeated="99" office:value="#);
    assert_eq!(refusal("huge.ods", &ods(&filled)), ErrorKind::Limit);
}

#[test]
fn a_stray_cell_far_from_a_long_table_is_named() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_column(0, 0, (0..100).map(|at| format!("name {at}"))).unwrap();
    sheet.write(1_048_575, 16_383, "x").unwrap();
    let scratch = Scratch::new();
    let error = Roster::load(scratch.file("a.xlsx", book.save_to_buffer().unwrap())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("XFD1048576"), "{error}");
}

#[test]
fn a_formula_without_a_saved_value_is_named() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().set_name("Ships").unwrap();
    sheet.write_row_matrix(0, 0, [["name", "hull"], ["Kestrel", ""]]).unwrap();
    sheet.set_formula_result_default("").write_formula(1, 1, "=FACT(3)").unwrap();
    let (scratch, bytes) = (Scratch::new(), book.save_to_buffer().unwrap());
    // Empty text is a value, and only its type tells it from none.
    assert!(Roster::load(scratch.file("blank.xlsx", &bytes)).is_ok());
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let parts = Vec::from_iter((0..archive.len()).map(|at| {
        let part = archive.by_index(at).unwrap();
        let name = part.enclosed_name().unwrap().display().to_string();
        (name, std::io::read_to_string(part).unwrap().replace(r#" t="str""#, ""))
    }));
    let parts = Vec::from_iter(parts.iter().map(|(name, text)| (&**name, text.as_bytes())));
    let error = Roster::load(scratch.file("a.xlsx", zipped(&parts))).unwrap_err();
    assert!(error.to_string().contains("#Ships:2:2: error: this formula was never"), "{error}");
}

#[test]
fn a_goal_is_answered_as_a_workbook() {
    let args = ["query", "member(X, [7, '=1+1'])", "--format", "xlsx"];
    let bytes = crate::common::program().args(args).output().unwrap().stdout;
    let mut book = calamine::Xlsx::new(Cursor::new(bytes)).unwrap();
    let sheet = book.worksheet_range("answer").unwrap();
    assert_eq!(Vec::from_iter(sheet.rows().map(|row| row[0].to_string())), ["X", "7", "=1+1"]);
    ludolog(&["query", "--format", "xlsx"]).fails(2);
}
