//! `tune -o` changes the tuned cells and nothing else.

use crate::common::{Run, Scratch, ludolog};

const RULES: &str = "matchup(A, B, P / (P + Q)) :- stat(A, power, P), stat(B, power, Q).";

/// Gives `imp` this power.
fn tune(scratch: &Scratch, facts: &str, power: &str, output: &str, more: &[&str]) -> Run {
    let [rules, facts, output] =
        [scratch.file("r.dl", RULES), scratch.path(facts), scratch.path(output)];
    let files = ["--facts", &facts, "--rules", &rules, "-o", &output];
    ludolog(&[&["tune", "imp", "--stat", "power", "--range", power], &files[..], more].concat())
}

fn patched(extension: &str, bytes: impl AsRef<[u8]>, power: &str, more: &[&str]) -> Vec<u8> {
    let (scratch, [old, new]) =
        (Scratch::new(), ["old", "new"].map(|n| format!("{n}.{extension}")));
    scratch.file(&old, bytes);
    tune(&scratch, &old, power, &new, more).ok();
    std::fs::read(scratch.path(&new)).unwrap()
}

#[test]
fn text_is_otherwise_the_same_bytes() {
    for (extension, text, [old, new], power) in [
        (
            "csv",
            "# é\nname,power,code\nogre,3,n/a\n# boss\n imp , @ ,007\nTotal,4,\n",
            ["1", "7"],
            "7",
        ),
        ("csv", "\u{feff}Foes\r\n\r\nname;power\r\n\"a\r\nb\";3\r\nimp;@", ["1", "2,5"], "2.5"),
        ("csv", "name,power\rogre,\"0,5\"\rimp,@\r", ["2", "\"1,1250\""], "1.125"),
        ("csv", "name,power\nogre,0.5\nimp,\"@\"\n", ["1,200", "900"], "900"),
        ("csv", "name;power\nogre;1,250\nimp;@\n", ["0,50", "3,00"], "3"),
        ("tsv", "name\tpower\nogre\t5%\nimp\t@\n", ["15 %", "7 %"], "0.07"),
        (
            "json",
            "{\"v\": 1.0,\r\n \"é\": {\"ogre\": {\"power\": 3}, \"imp\": {\"power\" :@}}}",
            ["1.0", "7.0"],
            "7",
        ),
        (
            "jsonl",
            "{\"name\":\"imp\",\"power\":@}\n{\"name\":\"ogre\",\"power\":3}",
            ["1e0", "1.125"],
            "1.125",
        ),
    ] {
        let written = patched(extension, text.replace('@', old), power, &[]);
        assert_eq!(String::from_utf8(written).unwrap(), text.replace('@', new));
    }
}

#[test]
fn text_keeps_its_encoding() {
    let text = |power| format!("\u{feff}name,power\r\n🐉é,12\r\nimp,{power}\r\n");
    let utf16 = |power| Vec::from_iter(text(power).encode_utf16().flat_map(u16::to_be_bytes));
    assert_eq!(patched("csv", utf16(1), "12", &[]), utf16(12));
    let western = patched("csv", b"name,power\nZo\xe9,12\nimp,1", "12", &["--encoding", "latin1"]);
    assert_eq!(western, b"name,power\nZo\xe9,12\nimp,12");
}

#[test]
fn what_is_not_kept_is_named() {
    let scratch = Scratch::new();
    scratch.file("game/units.csv", "name,power\nimp,1\nogre,3 \n");
    let warned = tune(&scratch, "game/units.csv", "7", "a.ron", &[]).stderr;
    assert!(
        warned.contains("without any other tables") && warned.contains("name it .csv"),
        "{warned}"
    );
    assert!(
        tune(&scratch, "game", "7", "a.csv", &[]).stderr.contains("without the rest of its folder")
    );
    assert_eq!(
        std::fs::read_to_string(scratch.path("a.csv")).unwrap(),
        "name,power\nimp,7\nogre,3 \n"
    );
}

#[cfg(feature = "workbooks")]
mod workbooks {
    use super::*;
    use crate::workbooks::{sheet, zipped};
    use rust_xlsxwriter::{Format, Workbook};
    use std::collections::BTreeMap;
    use std::io::Cursor;

    type Parts = BTreeMap<String, String>;

    const SHEET: &str = "xl/worksheets/sheet1.xml";

    fn unzipped(bytes: Vec<u8>) -> Parts {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        let count = archive.len();
        let part = |at| {
            let part = archive.by_index(at).unwrap();
            (
                part.enclosed_name().unwrap().display().to_string(),
                std::io::read_to_string(part).unwrap(),
            )
        };
        (0..count).map(part).collect()
    }

    fn replace(parts: &mut Parts, name: &str, old: &str, new: &str) {
        assert!(parts[name].contains(old), "{old} in {}", parts[name]);
        parts.insert(name.to_owned(), parts[name].replacen(old, new, 1));
    }

    /// The parts of a workbook whose formulas have been calculated, to 0.
    fn parts(sheets: &[(&str, &str)]) -> Parts {
        let mut book = Workbook::new();
        for (name, rows) in sheets {
            sheet(&mut book, name, rows).set_column_format(1, &Format::new().set_bold()).unwrap();
        }
        let mut parts = unzipped(book.save_to_buffer().unwrap());
        replace(&mut parts, "xl/workbook.xml", r#" fullCalcOnLoad="1""#, "");
        parts
    }

    /// The parts with a power of 7 for `imp`, and the warnings.
    fn tuned(parts: &Parts) -> (Parts, String) {
        let scratch = Scratch::new();
        scratch.file("a.xlsx", zipped(parts.iter().map(|(name, text)| (&**name, &**text))));
        let run = tune(&scratch, "a.xlsx#t", "7", "b.xlsx", &[]);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        (unzipped(std::fs::read(scratch.path("b.xlsx")).unwrap()), run.stderr)
    }

    #[test]
    fn only_the_cell_and_the_values_that_follow_from_it_change() {
        let roster = "name|power|code|twice\nimp|11|'007|=B2*2\nogre|3|'1.10|=RAND()";
        let mut parts = parts(&[("t", roster), ("Sums", "=SUM(t!B:B)|=A1>9|=t!B3")]);
        let (found, warnings) = tuned(&parts);
        replace(&mut parts, SHEET, "<v>11<", "<v>7<");
        replace(&mut parts, SHEET, "B2*2</f><v>0<", "B2*2</f><v>14<");
        let other = "xl/worksheets/sheet2.xml";
        replace(&mut parts, other, "B:B)</f><v>0<", "B:B)</f><v>10<");
        replace(&mut parts, other, "><f>A1&gt;9</f><v>0<", " t=\"b\"><f>A1&gt;9</f><v>1<");
        assert_eq!(found, parts);
        assert!(warnings.contains("also alters D2 of `t`"), "{warnings}");
    }

    #[test]
    fn no_formula_keeps_an_outdated_value() {
        let mut parts = parts(&[("t", "name|power\nimp|11\nogre|3"), ("Odd", "=FACT(t!B2)|=A1+1")]);
        let (found, warnings) = tuned(&parts);
        replace(&mut parts, SHEET, "<v>11<", "<v>7<");
        (0..2).for_each(|_| replace(&mut parts, "xl/worksheets/sheet2.xml", "<v>0</v>", ""));
        let asking = r#"calcId="124519" fullCalcOnLoad="1""#;
        replace(&mut parts, "xl/workbook.xml", r#"calcId="124519""#, asking);
        assert_eq!(found, parts);
        assert!(warnings.contains("2 formulas, such as that in A1 of `Odd`"), "{warnings}");
    }

    #[test]
    fn a_tuned_formula_becomes_a_number_and_those_that_shared_it_keep_theirs() {
        let mut expected = parts(&[("t", "name|power|base\nimp|7|1\nogre|=C3*2|2")]);
        replace(&mut expected, SHEET, "</f><v>0<", "</f><v>4<");
        let mut parts = expected.clone();
        replace(&mut parts, SHEET, "<f>C3*2</f>", r#"<f t="shared" si="0"/>"#);
        replace(&mut parts, SHEET, "<v>7<", r#"<f t="shared" ref="B2:B3" si="0">C2*2</f><v>2<"#);
        parts.insert(
            "xl/calcChain.xml".into(),
            r#"<calcChain><c r="B2" i="1"/></calcChain>"#.into(),
        );
        let link = r#"<Relationship Id="x" Type="a/calcChain" Target="calcChain.xml"/></Rel"#;
        replace(&mut parts, "xl/_rels/workbook.xml.rels", "</Rel", link);
        let kind =
            r#"<Override PartName="/xl/calcChain.xml" ContentType="a.calcChain+xml"/></Types"#;
        replace(&mut parts, "[Content_Types].xml", "</Types", kind);
        let (found, warnings) = tuned(&parts);
        assert_eq!(found, expected);
        assert!(warnings.contains("B2 of `t` held the formula `=C2*2`"), "{warnings}");
    }

    #[test]
    fn a_cell_that_two_entrants_share_is_not_changed_for_one() {
        let (mut book, scratch) = (Workbook::new(), Scratch::new());
        let own = sheet(&mut book, "t", "name|power\nogre\nimp");
        own.merge_range(1, 1, 2, 1, "", &Format::new()).unwrap().write(1, 1, 3).unwrap();
        scratch.file("a.xlsx", book.save_to_buffer().unwrap());
        let error = tune(&scratch, "a.xlsx", "7", "b.xlsx", &["--to", "0.7"]).fails(1);
        assert!(error.contains("#t:2:2: error: this cell is merged"), "{error}");
    }
}
