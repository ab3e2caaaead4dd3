//! `--input`: tables as relations.

use crate::common::{Run, Scratch, ludolog};
use ludolog::export::{Column, Format, Kind, RowWriter};
use ludolog::table::{Header, Table};
use ludolog::{Source, Value};
use serde_json::json;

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
        (
            "t.csv",
            b"name;size\n\xe9 b;1,5\nc;-2\n".into(),
            &["--header", "--encoding=windows-1252"],
        ),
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

/// The rows of a table as JSON, and the warnings.
#[track_caller]
fn rows(name: &str, table: &str, arity: usize) -> (String, String) {
    let columns = ["A", "B", "C"][..arity].join(", ");
    let run = run(name, table, &format!("r({columns}) :- t({columns})."), &[]);
    let warnings = run.stderr.clone();
    let printed: serde_json::Value = serde_json::from_str(&run.ok()).unwrap();
    (printed["relations"]["r"].to_string(), warnings)
}

/// `warning` is a part of the one warning, or empty for none.
#[track_caller]
fn assert_reads(name: &str, table: &str, expected: serde_json::Value, warning: &str) {
    let (found, warned) = rows(name, table, expected[0].as_array().unwrap().len());
    assert_eq!(found, expected.to_string(), "{table}");
    let count = warned.matches("warning:").count();
    assert!(
        warned.contains(warning) && count == usize::from(!warning.is_empty()),
        "{table}{warned}"
    );
}

const SWALLOWED: &str = "t1\t\"open\nt2\tmiddle\nt3\tshut\"\nt4\tend\n";

#[test]
fn a_facts_file_escapes_nothing() {
    let tokens = json!([["t1", "\"open"], ["t2", "middle"], ["t3", "shut\""], ["t4", "end"]]);
    assert_reads("t.facts", SWALLOWED, tokens, "");
    assert_reads("t.facts", "\"hello\"\nhello\n", json!([["\"hello\""], ["hello"]]), "");
    assert_reads("t.facts", "quote\t\"\ncomma\t,\n", json!([["comma", ","], ["quote", "\""]]), "");
    assert_reads("t.facts", "'-'\n\"\"\n", json!([["\"\""], ["'-'"]]), "");
    assert_reads("t.facts", "# a note\na\t1\n", json!([["a", 1]]), "");
    assert_reads(
        "t.facts",
        "a\t1\n// b\t2\n",
        json!([["a", 1]]),
        "t.facts:2:1: warning: this line",
    );
}

#[test]
fn quotes_in_a_tsv_are_never_misread_silently() {
    let joined = json!([["t1", "open\nt2\tmiddle\nt3\tshut"], ["t4", "end"]]);
    assert_reads("t.tsv", SWALLOWED, joined, "t.tsv:1:4: warning: these quotes make one cell");
    assert_reads("t.tsv", "\"hello\"\nhello\n", json!([["hello"]]), "quotes are removed");
    assert_reads("t.tsv", "quote\t\"\ncomma\t,\n", json!([["comma", ","], ["quote", "\""]]), "");
    assert_reads("t.tsv", "\"a\"\t1\nb\t\"\n", json!([["\"a\"", 1], ["b", "\""]]), "are kept");
    assert_reads("t.tsv", "\"a\"\t1\n\"b\"\t2\n", json!([["a", 1], ["b", 2]]), "");
    assert_reads("t.tsv", "a\t\"x\ny\"\nb\tz\n", json!([["a", "x\ny"], ["b", "z"]]), "");
}

#[test]
fn any_text_that_is_dumped_loads_again() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet: Vec<char> = "ab,;\t\n\"\"' #/=".chars().collect();
    for (format, extension) in [(Format::Csv, "csv"), (Format::Tsv, "tsv")].repeat(1_000) {
        let columns = vec![Column::new("arg", Kind::Symbol); random.usize(2..4)];
        let mut writer = RowWriter::new(Vec::new(), format, "t", &columns).unwrap();
        let mut word = || -> Value {
            String::from_iter((0..random.usize(1..5)).map(|_| random.choice(&alphabet).unwrap()))
                .into()
        };
        let written = [(); 3].map(|()| Vec::from_iter(columns.iter().map(|_| word())));
        for row in &written {
            writer.row(&Vec::from_iter(row.iter().map(Into::into))).unwrap();
        }
        let source =
            Source::from_bytes(format!("t.{extension}"), writer.finish().unwrap()).unwrap();
        let (table, mut read) =
            (Table::parse(source.clone(), Header::Present).unwrap(), Vec::new());
        table.for_each_row(|row| read.push(row.to_vec())).unwrap();
        assert_eq!(read, written, "{:?}", source.text());
    }
}

#[test]
fn spellings_of_one_number_stay_apart_where_they_are_names() {
    let warning = "t.csv:1:1: warning: `007` and `7` on line 2 would be one number";
    assert_reads("t.csv", "007\n7\n12\n", json!([[7], [12], ["007"]]), warning);
    assert_reads("t.csv", "7\n\"07\"\n010\n", json!([[7], ["010"], ["07"]]), "`07` and `7`");
    let batches = json!([["10e4"], ["1e5"], ["3e2"]]);
    assert_reads("t.csv", "1e5\n10e4\n3e2\n", batches, "`1e5` and `10e4`");
    assert_reads(
        "t.csv",
        "1.1\n1.10\n",
        json!([[1.1]]),
        "`1.10` and `1.1` on line 1 are read as one",
    );
    assert_reads("t.csv", "07,8\n12,1e3\n07,2.50\n", json!([[7, 2.5], [7, 8], [12, 1000.0]]), "");
    assert_reads("t.csv", "07,7\n", json!([[7, 7]]), "are read as one number");
}

#[test]
fn a_name_that_stays_text_joins_across_tables_and_folders() {
    let scratch = Scratch::new();
    scratch.file("a/agent.tsv", "007\tbond\n7\tseven\n");
    scratch.file("b/mission.csv", "007,casino\n");
    let ask = |goal| {
        let (a, b) = (scratch.path("a"), scratch.path("b"));
        ludolog(&["query", goal, "--input", &a, "--input", &b, "--format", "csv"]).ok()
    };
    assert_eq!(ask("mission(_Id, M), agent(_Id, A)"), "M,A\ncasino,bond\n");
    assert_eq!(ask("agent(_Id, A), agent(_Id, B), A < B"), "A,B\n");
}

#[test]
fn a_row_of_totals_is_pointed_out() {
    let rows = |total: i32| json!([["Total", total], ["a", 1], ["b", 2]]);
    assert_reads("t.csv", "a,1\nb,2\nTotal,3\n", rows(3), "t.csv:3:1: warning: this row adds up");
    assert_reads("t.csv", "a,1\nb,2\nTotal,9\n", rows(9), "");
}

#[test]
fn a_semicolon_in_a_cell_is_no_delimiter() {
    let items = json!([["lamp", "light;tool", 3], ["rope", "climb;tool", 5]]);
    assert_reads("t.csv", "lamp,\"light;tool\",3\nrope,\"climb;tool\",5\n", items.clone(), "");
    assert_reads("t.csv", "lamp, \"light;tool\", 3\nrope, \"climb;tool\", 5\n", items, "");
    assert_reads("t.csv", "lamp,\"a\tb\"\n", json!([["lamp", "a\tb"]]), "");
    assert_reads("t.csv", "lamp,light;tool\n", json!([["lamp", "light;tool"]]), "`,` is taken");
    assert_reads("t.csv", "lamp;light,tool\n", json!([["lamp", "light,tool"]]), "`;` is taken");
    assert_reads("t.csv", "Oak, S.;42\n", json!([["Oak, S.", 42]]), "`;` is taken");
    assert_reads("t.csv", "sep=;\nlamp,light;tool\n", json!([["lamp,light", "tool"]]), "");
    assert_reads("t.csv", "1,5;2,5\n", json!([[1.5, 2.5]]), "");
}

#[cfg(feature = "parquet")]
#[test]
fn whole_numbers_among_floats_are_doubles_in_parquet() {
    use parquet::file::reader::{FileReader, SerializedFileReader};
    use parquet::record::Field;
    let scratch = Scratch::new();
    let rules = scratch.file("t.dl", "t(1, 1, 9007199254740993, [1]). t(2, 2.5, 0.5, [1, 2.5]).");
    ludolog(&["dump", "t", "--rules", &rules, "-o", &scratch.path("t.parquet")]).ok();
    let file = std::fs::File::open(scratch.path("t.parquet")).unwrap();
    let file = SerializedFileReader::new(file).unwrap();
    let row = file.get_row_iter(None).unwrap().next().unwrap().unwrap().into_columns();
    let [whole, mixed, too_large, Field::ListInternal(list)] =
        &Vec::from_iter(row.into_iter().map(|(_, field)| field))[..]
    else {
        panic!("expected three values and a list");
    };
    assert_eq!([whole, mixed], [&Field::Long(1), &Field::Double(1.0)]);
    assert_eq!(*too_large, Field::Str("9007199254740993".into()));
    assert_eq!(list.elements(), [Field::Double(1.0)]);
}
