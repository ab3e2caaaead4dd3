//! Reads a table as relations, as a roster and as results, and changes a number in its file.

use ludolog::balance::Results;
use ludolog::facts::Roster;
use ludolog::table::{Header, read_folder};
use ludolog::{InMemory, InputPath, Result, Source};
use ludolog_tables::table::internal::{Book, Content, Edit, can_patch, patch};
use std::hint::black_box;
use std::io::{Cursor, Write};

/// The first byte names the format: `x` for `.xlsx`, `o` for `.ods`, `j` for JSON, `l` for JSON Lines,
/// and any other for a CSV file of results. A workbook is the XML of its parts, with form feeds between them.
pub fn drive(bytes: &[u8]) -> Result<()> {
    let Some((&kind, bytes)) = bytes.split_first() else { return Ok(()) };
    let (name, bytes) = match kind {
        b'x' => ("t.xlsx", xlsx(bytes)),
        b'o' => ("t.ods", ods(bytes)),
        b'j' => ("t.json", bytes.to_vec()),
        b'l' => ("t.jsonl", bytes.to_vec()),
        _ => return results(Source::from_bytes("results.csv", bytes.to_vec())?),
    };
    let file = |bytes: &[u8]| InputPath::from(name).within(InMemory::from_iter([(name, bytes)]));
    let input = file(&bytes);
    black_box(Roster::load(input.clone()).map(|it| it.to_ron()).map_err(|it| it.to_string()).ok());
    for table in read_folder(input.clone(), Header::Present)? {
        table.for_each_row(|row| drop(black_box(format!("{row:?}"))))?;
    }
    let sheet = only_sheet(&input)?;
    let Some((span, old)) = first_number(&sheet).filter(|_| can_patch(name.as_ref())) else {
        return Ok(());
    };
    let new = Content::Number { old, new: 12.5, decimal_comma: false };
    let (patched, _) = patch(&input, &[Edit { source: sheet, span, new }])?;
    let again = only_sheet(&file(&patched));
    let again = again.unwrap_or_else(|error| panic!("cannot read the changed file:\n{error}"));
    let numbers =
        || (0..again.cells().unwrap().height()).flat_map(|at| again.cells().unwrap().row(at));
    assert!(numbers().any(|(_, kind, ..)| kind.number() == Some(12.5)), "the change is lost");
    Ok(())
}

fn only_sheet(input: &InputPath) -> Result<Source> {
    Book::read(input)?.expect("it is named as a book").only_sheet()
}

fn first_number(sheet: &Source) -> Option<(ludolog_syntax::internal::Span, f64)> {
    let cells = sheet.cells()?;
    let mut all = (0..cells.height()).flat_map(|row| cells.row(row));
    all.find_map(|(_, kind, _, span)| Some((span, kind.number()?)))
}

fn results(source: Source) -> Result<()> {
    let results = Results::parse(source)?;
    let ranking = results.matchups(results.roster())?.ranking();
    assert!(ranking.iter().all(|record| (0.0..=1.0).contains(&record.score)), "{ranking:?}");
    Ok(())
}

/// The parts are what is inside a sheet, what follows the list of sheets, the shared texts, and a table.
fn xlsx(bytes: &[u8]) -> Vec<u8> {
    let mut parts = bytes.split(|&byte| byte == b'\x0c');
    let mut next = |open: &str, close: &str| {
        [open.as_bytes(), parts.next().unwrap_or_default(), close.as_bytes()].concat()
    };
    let link = |kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        let link = format!(r#"<Relationship Id="rId1" Type="{kind}" Target="{target}"/>"#);
        format!("<Relationships>{link}</Relationships>").into_bytes()
    };
    let sheets = r#"<workbook><sheets><sheet name="t" sheetId="1" r:id="rId1"/></sheets>"#;
    zipped([
        ("xl/worksheets/sheet1.xml", next("<worksheet>", "</worksheet>")),
        ("xl/workbook.xml", next(sheets, "</workbook>")),
        ("xl/sharedStrings.xml", next("<sst>", "</sst>")),
        ("xl/tables/table1.xml", next("", "")),
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/_rels/sheet1.xml.rels", link("table", "../tables/table1.xml")),
    ])
}

fn ods(tables: &[u8]) -> Vec<u8> {
    let content = [b"<office:document-content>", tables, b"</office:document-content>"].concat();
    zipped([
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet".into()),
        ("META-INF/manifest.xml", b"<a/>".into()),
        ("content.xml", content),
    ])
}

fn zipped<const N: usize>(parts: [(&str, Vec<u8>); N]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let plain = zip::write::SimpleFileOptions::default();
    for (name, bytes) in parts {
        zip.start_file(name, plain.compression_method(zip::CompressionMethod::Stored)).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
