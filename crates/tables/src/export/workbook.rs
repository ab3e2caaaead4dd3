//! Writes `.xlsx` workbooks. Every cell is typed as a number or as text, so none is a formula.
//!
//! Rows are packed as they come, with no file on the way: the crates that stream a sheet go
//! through a temporary one, and panic when that cannot be written.

use super::{Cell, Column};
use crate::{Error, Result};
use quick_xml::escape::escape;
use std::fmt::Write as _;
use std::io::{BufWriter, Cursor, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

// Excel's limits. It counts text in units of UTF-16, and keeps 15 digits of a number.
const MOST_NAME: usize = 31;
const MOST_TEXT: usize = 32_767;
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: usize = 1 << 14;
const LEAST_LONG: u64 = 10_u64.pow(15);

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// A plain style, and a bold one for the header.
const STYLES: &str = r#"<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders><cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/><xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>"#;

const FROZEN_HEADER: &str = r#"<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/><selection pane="bottomLeft"/></sheetView></sheetViews>"#;

/// A workbook that is being packed in memory.
#[doc(hidden)]
pub struct Workbook {
    zip: BufWriter<ZipWriter<Cursor<Vec<u8>>>>,
    sheets: Vec<String>,
    /// The letters of the latest sheet's columns, and how many rows it has.
    letters: Vec<String>,
    rows: u32,
}

impl Default for Workbook {
    fn default() -> Self {
        let zip = BufWriter::with_capacity(1 << 16, ZipWriter::new(Cursor::new(Vec::new())));
        Self { zip, sheets: Vec::new(), letters: Vec::new(), rows: 0 }
    }
}

impl Workbook {
    /// The nearest name that Excel allows a sheet.
    pub fn sheet_name(wanted: &str) -> String {
        let (mut name, mut length) = (String::new(), 0);
        for c in wanted.chars() {
            length += c.len_utf16();
            if length <= MOST_NAME {
                name.push(if is_unwritable(c) || "\t\n[]:*?/\\'".contains(c) { '_' } else { c });
            }
        }
        if name.is_empty() || name.eq_ignore_ascii_case("history") { name + "_" } else { name }
    }

    /// Starts a sheet with its header.
    pub fn sheet(&mut self, name: &str, columns: &[Column]) -> Result<()> {
        if columns.len() > MOST_COLUMNS {
            return Err(too_large());
        }
        self.end_sheet()?;
        self.sheets.push(Self::sheet_name(name));
        (self.letters, self.rows) = ((0..columns.len()).map(letters).collect(), 0);
        let widths = String::from_iter((1..).zip(columns).map(|(at, Column { name, .. })| {
            let width = (name.chars().count() + 3).clamp(if at == 1 { 19 } else { 10 }, 40);
            format!(r#"<col min="{at}" max="{at}" width="{width}" customWidth="1"/>"#)
        }));
        let widths = if columns.is_empty() { widths } else { format!("<cols>{widths}</cols>") };
        self.part(
            &format!("xl/worksheets/sheet{}.xml", self.sheets.len()),
            &format!(r#"<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main">{FROZEN_HEADER}{widths}<sheetData>"#),
        )?;
        self.row(&Vec::from_iter(columns.iter().map(|column| Cell::Symbol(&column.name))))
    }

    pub fn row(&mut self, cells: &[Cell]) -> Result<()> {
        if self.rows == MOST_ROWS {
            return Err(too_large());
        }
        let (row, style) = (self.rows + 1, if self.rows == 0 { r#" s="1""# } else { "" });
        let mut xml = format!(r#"<row r="{row}">"#);
        for (column, cell) in self.letters.iter().zip(cells) {
            let content = match cell.plain() {
                Cell::Symbol("") | Cell::Missing => continue,
                Cell::Int(int) if int.unsigned_abs() >= LEAST_LONG => text(&int.to_string())?,
                Cell::Int(int) => format!("><v>{int}</v>"),
                Cell::Float(float) => format!("><v>{float:?}</v>"),
                Cell::Symbol(symbol) => text(symbol)?,
                Cell::Value(value) => text(&value.to_string())?,
            };
            write!(xml, r#"<c r="{column}{row}"{style}{content}</c>"#).expect("it is a string");
        }
        self.rows = row;
        Ok(write!(self.zip, "{xml}</row>")?)
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.end_sheet()?;
        let main = format!(r#"xmlns="{SCHEMAS}/spreadsheetml/2006/main""#);
        let kinds = format!("{SCHEMAS}/officeDocument/2006/relationships");
        let link = |id: usize, kind: &str, target: &str| {
            format!(r#"<Relationship Id="rId{id}" Type="{kinds}/{kind}" Target="{target}"/>"#)
        };
        let listed = |links: String| {
            format!(
                r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>"#
            )
        };
        let typed = |part: &str, kind: &str| {
            format!(
                r#"<Override PartName="/xl/{part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>"#
            )
        };
        let mut types = typed("workbook.xml", "sheet.main") + &typed("styles.xml", "styles");
        let mut links = link(self.sheets.len() + 1, "styles", "styles.xml");
        let mut sheets = String::new();
        for (id, name) in (1..).zip(&self.sheets) {
            let (part, name) = (format!("worksheets/sheet{id}.xml"), escape(name));
            types += &typed(&part, "worksheet");
            links += &link(id, "worksheet", &part);
            sheets += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="rId{id}"/>"#);
        }
        let parts = [
            (
                "[Content_Types].xml",
                format!(
                    r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>{types}</Types>"#
                ),
            ),
            ("_rels/.rels", listed(link(1, "officeDocument", "xl/workbook.xml"))),
            ("xl/_rels/workbook.xml.rels", listed(links)),
            (
                "xl/workbook.xml",
                format!(
                    r#"<workbook {main} xmlns:r="{kinds}"><bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>"#
                ),
            ),
            ("xl/styles.xml", format!("<styleSheet {main}>{STYLES}</styleSheet>")),
        ];
        parts.iter().try_for_each(|(name, xml)| self.part(name, xml))?;
        let zip = self.zip.into_inner().map_err(std::io::IntoInnerError::into_error)?;
        Ok(zip.finish().map_err(std::io::Error::from)?.into_inner())
    }

    fn end_sheet(&mut self) -> Result<()> {
        if !self.sheets.is_empty() {
            self.zip.write_all(b"</sheetData></worksheet>")?;
        }
        Ok(())
    }

    /// Starts a file of the archive. A fixed date gives the same bytes for the same rows.
    fn part(&mut self, name: &str, start: &str) -> Result<()> {
        self.zip.flush()?;
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .last_modified_time(DateTime::default());
        self.zip.get_mut().start_file(name, options).map_err(std::io::Error::from)?;
        writeln!(self.zip, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#)?;
        Ok(self.zip.write_all(start.as_bytes())?)
    }
}

/// The rest of a cell that holds this text.
fn text(text: &str) -> Result<String> {
    if text.len() > MOST_TEXT && text.encode_utf16().count() > MOST_TEXT {
        return Err(Error::limit("a text is over a cell's limit of 32,767 characters"));
    }
    let (escaped, mut xml) =
        (escape(text), r#" t="inlineStr"><is><t xml:space="preserve">"#.to_owned());
    for (at, c) in escaped.char_indices() {
        // `_x000D_` stands for a character, so text that looks like that has its `_` written so.
        let is_code = |code: &str| code.bytes().all(|digit| digit.is_ascii_hexdigit());
        let looks_coded =
            escaped[at..].starts_with("_x") && escaped.get(at + 2..at + 6).is_some_and(is_code);
        match is_unwritable(c) || looks_coded {
            true => xml += &format!("_x{:04X}_", u32::from(c)),
            false => xml.push(c),
        }
    }
    Ok(xml + "</t></is>")
}

/// Whether XML forbids or changes a character.
fn is_unwritable(c: char) -> bool {
    matches!(c, '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}')
}

/// `A` for column 0, and `AA` for 26.
fn letters(column: usize) -> String {
    let start = if column < 26 { String::new() } else { letters(column / 26 - 1) };
    format!("{start}{}", char::from(b'A' + (column % 26) as u8))
}

fn too_large() -> Error {
    Error::limit(
        "the table is over a sheet's limit of 1,048,576 rows by 16,384 columns; write CSV or Parquet",
    )
}
