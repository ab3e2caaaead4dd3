//! Named text.
//!
//! Invariant: the text is UTF-8 with `\n` line ends and no byte-order mark, however it was saved.

use super::encoding::{Encoding, Misfit};
use super::input::too_large;
use super::{Cells, Diagnostic, Error, InputPath, Layout, Result, SharedFiles};
use std::io::Read;
use std::sync::{Arc, OnceLock};

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        let clamp = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { start: clamp(start), end: clamp(end) }
    }

    /// The smallest span that covers both.
    #[inline]
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// Input text, with the name by which errors refer to it. Cloning is cheap.
///
/// ```
/// let source = ludolog_syntax::Source::from_bytes("rules.dl", b"\xef\xbb\xbfa.\r\n".to_vec())?;
/// assert_eq!(source.text(), "a.\n");
/// # Ok::<(), ludolog_syntax::Error>(())
/// ```
#[derive(Clone)]
pub struct Source(Arc<Inner>);

struct Inner {
    name: String,
    text: Arc<String>,
    /// The table that this is, where it is one of a workbook or of JSON.
    cells: Option<Cells>,
    line_starts: OnceLock<Vec<u32>>,
    /// How many lines came before this text, where it is a part of a longer one.
    lines_before: usize,
    /// What it was read with. A byte-order mark may have said otherwise.
    encoding: Encoding,
    /// Where the files that it names come from.
    files: SharedFiles,
}

impl Source {
    /// The largest input file, in bytes.
    #[doc(hidden)]
    pub const MAX_BYTES: u64 = super::files::MAX_BYTES;

    /// Text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text = text.trim_start_matches('\u{feff}').to_owned();
        }
        if text.contains('\r') {
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
        }
        Self(Arc::new(Inner {
            name: name.into(),
            text: text.into(),
            cells: None,
            line_starts: OnceLock::new(),
            lines_before: 0,
            encoding: Encoding::default(),
            files: SharedFiles::default(),
        }))
    }

    /// Another source of the same text.
    fn view(&self, name: String, lines_before: usize) -> Inner {
        let (text, encoding, files) = (self.0.text.clone(), self.0.encoding, self.0.files.clone());
        Inner {
            name,
            text,
            cells: None,
            line_starts: OnceLock::new(),
            lines_before,
            encoding,
            files,
        }
    }

    /// A table in this text, under a name of its own.
    #[doc(hidden)]
    pub fn with_cells(&self, name: String, cells: Cells) -> Self {
        Self(Arc::new(Inner { cells: Some(cells), ..self.view(name, 0) }))
    }

    #[doc(hidden)]
    #[inline]
    pub fn cells(&self) -> Option<&Cells> {
        self.0.cells.as_ref()
    }

    /// The same text, whose first line has this number.
    #[doc(hidden)]
    pub fn starting_at_line(self, number: usize) -> Self {
        Self(Arc::new(self.view(self.name().to_owned(), number - 1)))
    }

    /// Reads and decodes a file of at most 1 GiB.
    pub fn read(path: impl Into<InputPath>) -> Result<Self> {
        let input = path.into();
        let source =
            Self::decode(input.path.display().to_string(), input.bytes()?, input.encoding)?;
        Ok(source.within(input.files))
    }

    /// The same text, which finds the files that it names among these.
    #[doc(hidden)]
    pub fn within(&self, files: SharedFiles) -> Self {
        Self(Arc::new(Inner { files, ..self.view(self.name().to_owned(), self.0.lines_before) }))
    }

    /// Where this was read from, if its name is a path.
    #[doc(hidden)]
    pub fn origin(&self) -> InputPath {
        self.0.encoding.of(self.name()).within(self.0.files.clone())
    }

    /// The file that this text means by `name`.
    #[doc(hidden)]
    pub fn beside(&self, name: &str) -> InputPath {
        let folder = self.origin().folder();
        folder.with_path(folder.files.resolve(&folder.path, name))
    }

    /// Reads and decodes a stream of at most 1 GiB.
    #[doc(hidden)]
    pub fn from_reader(name: &str, reader: impl Read, encoding: Encoding) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = reader.take(Self::MAX_BYTES + 1).read_to_end(&mut bytes);
        read.map_err(|error| Error::io(format_args!("cannot read `{name}`"), error))?;
        Self::decode(name, bytes, encoding)
    }

    /// Decodes UTF-8, or what a byte-order mark says. Anything else is an error at its place.
    pub fn from_bytes(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self> {
        Self::decode(name, bytes, Encoding::default())
    }

    /// As [`Self::from_bytes`], with another encoding for bytes that have no byte-order mark.
    /// The files that the text includes are read in it too.
    pub fn decode(name: impl Into<String>, bytes: Vec<u8>, encoding: Encoding) -> Result<Self> {
        let name = name.into();
        if bytes.len() as u64 > Self::MAX_BYTES {
            return Err(too_large(&name));
        }
        let (text, misfit) = encoding.decode(bytes);
        let mut source = Self::new(name, text);
        Arc::get_mut(&mut source.0).expect("it is new").encoding = encoding;
        let error = |offset, message| source.error(Span::new(offset, offset + 1), message);
        let error = match (source.text().find('\0'), misfit) {
            (None, None) => return Ok(source),
            (Some(offset), _) => {
                error(offset, format!("this is not {encoding} text: it holds a zero byte"))
                    .help("export a workbook or a document as CSV or plain text")
                    .help_host("if it is UTF-16, save it as UTF-8, or give the `Encoding` utf-16le")
            }
            (_, Some(Misfit::Bytes { encoding, before })) => {
                error(Self::from(before).text().len(), format!("this is not {encoding} text"))
                    .help_host(
                        "save the file as UTF-8, or give its `Encoding`, such as windows-1252",
                    )
            }
            (_, Some(Misfit::Utf8)) => {
                let offset = source.text().find(|c: char| !c.is_ascii()).unwrap_or(0);
                error(offset, format!("this is UTF-8, which {encoding} would garble"))
                    .help_host("save every file as UTF-8, and leave out the `Encoding`")
            }
        };
        Err(error.into())
    }

    /// What this was read with, and so the encoding of the files that it draws in.
    #[doc(hidden)]
    pub fn encoding(&self) -> Encoding {
        self.0.encoding
    }

    /// The name that errors show.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The decoded text.
    #[inline]
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The text under a span.
    #[doc(hidden)]
    #[inline]
    pub fn slice(&self, span: Span) -> &str {
        let floor = |offset: u32| self.text().floor_char_boundary(offset as usize);
        &self.text()[floor(span.start)..floor(span.end.max(span.start))]
    }

    /// An error at a place in this text.
    #[doc(hidden)]
    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self, span)
    }

    /// A warning at a place in this text.
    #[doc(hidden)]
    pub fn warning(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(message).at(self, span)
    }

    /// The number, from 1, of the line that holds `offset`, and that line without its end.
    #[doc(hidden)]
    pub fn line_at(&self, offset: u32) -> (usize, Span) {
        let starts = self.0.line_starts.get_or_init(|| {
            let breaks = self.text().match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        });
        let number = starts.partition_point(|&start| start <= offset);
        let end = starts.get(number).map_or(self.text().len() as u32, |next| next - 1);
        (self.0.lines_before + number, Span { start: starts[number - 1], end })
    }

    /// Where a span starts, as `FILE:LINE`.
    #[doc(hidden)]
    pub fn place(&self, span: Span) -> String {
        let line =
            self.cell_at(span).map_or(self.line_at(span.start).0, |(at, _)| at.0 as usize + 1);
        format!("{}:{line}", self.file())
    }

    /// Whether this is a table whose first row is known to be its whole header.
    #[doc(hidden)]
    pub fn has_header(&self) -> bool {
        self.cells().is_some_and(|cells| matches!(cells.layout, Layout::Text(_)))
    }

    /// The name of what has the lines: a table in JSON shares those of its file.
    #[doc(hidden)]
    pub fn file(&self) -> &str {
        match self.cells().map(|cells| &cells.layout) {
            Some(Layout::Text(file)) => file,
            _ => self.name(),
        }
    }

    /// In a sheet, the row and column at which a span starts, from 0, and the text there.
    #[doc(hidden)]
    pub fn cell_at(&self, span: Span) -> Option<((u32, u32), &str)> {
        self.cells()?.in_sheet(span)
    }

    /// The line and column, both from 1, at which a span starts. Columns count characters.
    #[doc(hidden)]
    pub fn position(&self, span: Span) -> (usize, usize) {
        if let Some(((row, column), _)) = self.cell_at(span) {
            return (row as usize + 1, column as usize + 1);
        }
        let (number, line) = self.line_at(span.start);
        (number, self.slice(Span { start: line.start, end: span.start }).chars().count() + 1)
    }
}

impl From<&str> for Source {
    fn from(text: &str) -> Self {
        Self::new("<text>", text)
    }
}

impl From<&String> for Source {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        Self::new("<text>", text)
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], label: &str) -> String {
        let source = Source::decode("f", bytes.to_vec(), label.parse().unwrap());
        source.map_or_else(|error| error.to_string(), |source| source.text().to_owned())
    }

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn a_mark_decides_the_encoding_and_else_the_label() {
        let (clean, marked) = ("flabébé, ½\nb\n", "\u{feff}flabébé, ½\r\nb\r");
        for bytes in
            [marked.into(), utf16(marked, u16::to_le_bytes), utf16(marked, u16::to_be_bytes)]
        {
            assert_eq!([read(&bytes, "utf8"), read(&bytes, "latin1")], [clean; 2]);
        }
        assert_eq!(read(clean.as_bytes(), "UTF-8"), clean);
        assert_eq!(read(&utf16(clean, u16::to_be_bytes), "utf-16be"), clean);
        assert_eq!(read(b"flab\xe9b\xe9, \xbd\r\nb\r\n", "windows-1252"), clean);
        assert_eq!(read(b"\x97\xb3", "shift_jis"), "竜");
    }

    #[test]
    fn what_does_not_fit_is_refused_at_its_place() {
        let cases: [(&[u8], _, _); 8] = [
            (b"Caf\xc3\xa9\r\n\r\nZ\xe9", "utf8", "f:3:2: error: this is not UTF-8"),
            (b"\xef\xbf\xbd is sound, \xc3", "utf8", "f:1:13: error: this is not UTF-8"),
            (b"\xef\xbb\xbfab\xff", "latin1", "f:1:3: error: this is not UTF-8"),
            (b"\xff\xfea\0\0\xd8b\0", "utf8", "f:1:2: error: this is not UTF-16LE"),
            (b"a\n\x97\xb3\x97", "shift_jis", "f:2:2: error: this is not Shift_JIS"),
            (b"a\0b\0", "utf8", "f:1:2: error: this is not UTF-8"),
            (b"PK\xff\nzip\0file", "utf8", "f:2:4: error: this is not UTF-8 text: it holds a zero"),
            (b"Caf\xc3\xa9", "latin1", "f:1:4: error: this is UTF-8"),
        ];
        for (bytes, label, start) in cases {
            let refusal = read(bytes, label);
            assert!(refusal.starts_with(start) && refusal.contains("`Encoding`"), "{refusal}");
        }
    }
}
