//! The bytes of each row format, and files that appear whole or not at all.

mod common;

use common::Scratch;
use ludolog::Value;
use ludolog::export::{Cell, Column, Format, Kind, OutputFile, RowWriter};
use std::io::Write;

fn written(format: Format, columns: &[Column], rows: &[&[Cell]]) -> String {
    let mut writer = RowWriter::new(Vec::new(), format, "r", columns).unwrap();
    rows.iter().for_each(|row| writer.row(row).unwrap());
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

#[test]
fn each_format_has_its_spelling() {
    let columns = [("a", Kind::Symbol), ("n", Kind::Float), ("n", Kind::Any)];
    let columns = columns.map(|(name, kind)| Column::new(name, kind));
    let nested = Value::list([Value::compound("f", [Value::tuple([1.into()])]), "B".into()]);
    let rows: [&[Cell]; 2] = [
        &["=1+1".into(), (-2.0).into(), 7.into()],
        &["é \"x\"".into(), 1e21.into(), (&nested).into()],
    ];
    let json = [
        r#"{"a":"=1+1","n":-2.0,"n_2":7}"#,
        r#"{"a":"é \"x\"","n":1.0e21,"n_2":[{"functor":"f","args":[[1]]},"B"]}"#,
    ];
    let expected = [
        (Format::Text, "a           n  n_2\n=1+1     -2.0  7\né \"x\"  1.0e21  [f(<1>), 'B']\n"),
        (Format::Csv, "a,n,n_2\n'=1+1,-2.0,7\n\"é \"\"x\"\"\",1.0e21,\"[f(<1>), 'B']\"\n"),
        (Format::Tsv, "a\tn\tn_2\n'=1+1\t-2.0\t7\n\"é \"\"x\"\"\"\t1.0e21\t[f(<1>), 'B']\n"),
        (Format::Json, &format!("[\n{}\n]\n", json.join(",\n"))),
        (Format::Jsonl, &(json.join("\n") + "\n")),
        (Format::Prolog, "r('=1+1', -2.0, 7).\nr('\\xe9\\ \"x\"', 1.0e21, [f(tuple(1)), 'B']).\n"),
    ];
    for (format, text) in expected {
        assert_eq!(written(format, &columns, &rows), text, "{format}");
    }

    #[derive(serde::Deserialize)]
    struct Row {
        a: String,
        n: f64,
        n_2: ron::Value,
    }
    let read: Vec<Row> = ron::from_str(&written(Format::Ron, &columns, &rows)).unwrap();
    assert_eq!((&*read[1].a, read[1].n), ("é \"x\"", 1e21));
    assert_eq!(read[1].n_2, ron::from_str(r#"[(functor: "f", args: [(1,)]), "B"]"#).unwrap());
}

#[test]
fn a_relation_may_have_no_rows_or_no_columns() {
    let column = [Column::new("a", Kind::Int)];
    let formats = [Format::Csv, Format::Json, Format::Ron, Format::Prolog];
    assert_eq!(
        formats.map(|f| written(f, &column, &[])),
        ["a\n", "[]\n", "[]\n", ":- dynamic(r/1).\n"]
    );
    assert_eq!(
        formats.map(|f| written(f, &[], &[&[]])),
        ["\n\n", "[\n{}\n]\n", "[\n    (),\n]\n", "r.\n"]
    );
}

#[test]
fn no_text_is_a_live_formula_and_all_of_it_reads_back() {
    let names = ["=1+1", "+x", "-x", "@x", "'=x", "'x", "# x", "a;b", "a,\"b\"", "a\nb"];
    let columns =
        ["name", "type", "hp", "attack", "defense"].map(|name| Column::new(name, Kind::Any));
    let rows = names.map(|name| [name.into(), "ice".into(), 1.into(), 1.into(), 1.into()]);
    for format in [Format::Csv, Format::Tsv] {
        let text = written(format, &columns, &rows.each_ref().map(|row| &row[..]));
        assert!(
            !text
                .lines()
                .any(|line| line.trim_start_matches('"').starts_with(['=', '+', '-', '@']))
        );
        let facts = ludolog::facts::Facts::parse(text).unwrap();
        assert!(facts.species().iter().map(|species| &species.name).eq(names));
    }
}

#[test]
fn a_row_that_does_not_fit_is_refused() {
    let mut writer =
        RowWriter::new(Vec::new(), Format::Json, "r", &[Column::new("a", Kind::Float)]).unwrap();
    assert!(writer.row(&[]).is_err() && writer.row(&[f64::NAN.into()]).is_err());
    assert_eq!(writer.finish().unwrap(), b"[]\n");
}

#[test]
fn the_kind_of_a_column_loses_nothing() {
    let (ints, empty) = (Value::list([1.into()]), Value::list([]));
    assert_eq!(Kind::of(&[1.into(), 2.into()]), Kind::Int);
    assert_eq!(Kind::of(&[1.into(), 2.0.into()]), Kind::Any);
    assert_eq!(Kind::of([&empty, &ints]), Kind::Ints);
    assert_eq!(Kind::of([&empty, &1.into()]), Kind::Any);
}

#[test]
fn rows_leave_long_before_the_end() {
    struct Full;
    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {
            Err(std::io::ErrorKind::StorageFull.into())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let parquet = cfg!(feature = "parquet").then_some(Format::Parquet);
    for format in [Format::Text, Format::Csv, Format::Json].into_iter().chain(parquet) {
        let mut writer = RowWriter::new(Full, format, "r", &[Column::new("a", Kind::Int)]).unwrap();
        assert!((0..130_000).any(|n: i32| writer.row(&[n.into()]).is_err()), "{format}");
    }
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    let (real, link) = (scratch.file("real", "old"), scratch.path("link"));
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("real", &link).unwrap();
    let mut file = OutputFile::create(&link).unwrap();
    file.write_all(b"new").unwrap();
    file.commit().unwrap();
    assert!(std::fs::symlink_metadata(link).unwrap().is_symlink());
    assert_eq!(std::fs::read_to_string(&real).unwrap(), "new");
    assert_eq!(std::fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_directly() {
    let scratch = Scratch::new();
    let pipe = scratch.path("pipe");
    common::run(std::process::Command::new("mkfifo").arg(&pipe), "").ok();
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| std::fs::read_to_string(&pipe).unwrap());
        let mut file = OutputFile::create(&pipe).unwrap();
        file.write_all(b"through").unwrap();
        file.commit().unwrap();
        assert_eq!(reader.join().unwrap(), "through");
    });
}

/// A cap on the size of files fails a write as a full disk does, or kills the writer outright.
#[cfg(all(target_os = "linux", feature = "cli"))]
#[test]
fn a_failed_or_killed_write_leaves_the_old_file_and_nothing_else() {
    for (setup, code) in [("trap '' XFSZ", Some(1)), ("ulimit -c 0", None)] {
        let scratch = Scratch::new();
        let path = scratch.file("out.ron", "old");
        let script = format!("{setup}; ulimit -f 4; exec \"$0\" convert -o \"$1\"");
        let mut shell = std::process::Command::new("sh");
        let run =
            common::run(shell.args(["-c", &script, env!("CARGO_BIN_EXE_ludolog"), &path]), "");
        assert_eq!(run.code, code, "{}", run.stderr);
        assert!(code.is_none() || run.stderr.contains("out.ron"), "{}", run.stderr);
        assert_eq!(std::fs::read_to_string(path).unwrap(), "old");
        assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
    }
}

#[cfg(feature = "workbooks")]
#[test]
fn a_workbook_holds_each_value_as_excel_can_keep_it() {
    use calamine::{Data, Reader};
    let texts = [" a <b> & \"c\" ", "_x000D_", "_x0041\u{1}", "a\r\nb\t\0\u{ffff}😀"];
    let mut cells =
        Vec::from_iter(texts.map(|text| (Value::from(text), Data::String(text.into()))));
    cells.extend([2.5e-300, 9.3e18, -1e300, 0.1].map(|float| (float.into(), Data::Float(float))));
    cells.push((Value::Int(999_999_999_999_999), Data::Float(999_999_999_999_999.0)));
    cells.push((Value::Int(-1_000_000_000_000_000), Data::String("-1000000000000000".into())));
    cells.extend((0..720).map(|n| (Value::Int(n), Data::Float(n as f64))));

    let columns = vec![Column::new("c", Kind::Any); cells.len()];
    let mut rows = RowWriter::new(Vec::new(), Format::Xlsx, "a&b/c", &columns).unwrap();
    rows.row(&Vec::from_iter(cells.iter().map(|(value, _)| Cell::Value(value)))).unwrap();
    let mut book = calamine::Xlsx::new(std::io::Cursor::new(rows.finish().unwrap())).unwrap();
    let sheet = book.worksheet_range("a&b_c").unwrap();
    assert_eq!(sheet.rows().nth(1).unwrap(), Vec::from_iter(cells.into_iter().map(|cell| cell.1)));
}
