//! The one error type, and how a mistake is shown to the person who made it.

use super::{Source, Span, cell_name};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use std::fmt::{self, Display};
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// The result of anything that can meet bad input or a limit.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How many diagnostics an [`Error`] prints before it only counts the rest.
const MOST_SHOWN: usize = 100;

/// How many characters of a long line are shown on each side of a mistake's start.
const CONTEXT: usize = 80;

/// Why work stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a goal or an argument is wrong.
    Input,
    /// The command line asks for something that makes no sense.
    Usage,
    /// A documented limit was reached.
    Limit,
    /// The host cancelled the work.
    Cancelled,
    /// The system refused a read or a write.
    Io(std::io::ErrorKind),
    /// The facts break what the rules declare: a `never`, a key or a type.
    Violation,
}

impl ErrorKind {
    /// Its word in JSON: `input`, `usage`, `limit`, `cancelled`, `io` or `violation`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Usage => "usage",
            Self::Limit => "limit",
            Self::Cancelled => "cancelled",
            Self::Io(_) => "io",
            Self::Violation => "violation",
        }
    }
}

/// One error or warning: its cause, its place if it has one, and a fix if one is known.
///
/// It prints as a compiler's message does, and serializes with these fields. What it lacks is null.
///
/// | Field | Holds |
/// |---|---|
/// | `severity` | `error` or `warning` |
/// | `kind` | The [name](ErrorKind::name) of an error's kind |
/// | `file`, `line`, `column` | Its [`place`](Self::place) |
/// | `end_line`, `end_column` | The end of its [`span`](Self::span) |
/// | `message`, `notes`, `help` | Its [`message`](Self::message), [`notes`](Self::notes) and [`fixes`](Self::fixes) |
/// | `setting` | The [`setting`](Self::setting) whose limit was reached |
#[derive(Clone)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone)]
struct Details {
    /// `None` for a warning.
    kind: Option<ErrorKind>,
    message: String,
    place: Option<(Source, Span)>,
    notes: Vec<Note>,
    setting: Option<&'static str>,
    /// Nothing here writes to it.
    cause: Option<Arc<AssertUnwindSafe<Box<Cause>>>>,
}

/// A host's own error.
type Cause = dyn std::error::Error + Send + Sync;

/// A fix that an editor can make by itself.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum Mend {
    /// The first name in the diagnostic's span that is `written` becomes `meant`.
    Respell { written: String, meant: String },
    /// This text goes at the end of the span.
    Append(&'static str),
    /// The file includes this library.
    Include(&'static str),
}

/// A line under a message.
#[derive(Clone)]
struct Note {
    is_fix: bool,
    text: String,
    /// Whether it names settings or methods of the library, and holds no text of the user's.
    is_for_host: bool,
    mend: Option<Mend>,
}

impl Diagnostic {
    #[doc(hidden)]
    pub fn error(message: impl Into<String>) -> Self {
        Self::warning(message).kind(ErrorKind::Input)
    }

    #[doc(hidden)]
    pub fn warning(message: impl Into<String>) -> Self {
        let (message, (kind, place, notes, setting, cause)) = (message.into(), Default::default());
        Self(Box::new(Details { kind, message, place, notes, setting, cause }))
    }

    /// Makes this an error of the given kind.
    #[doc(hidden)]
    pub fn kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = Some(kind);
        self
    }

    /// Makes this a warning.
    #[doc(hidden)]
    pub fn tolerated(mut self) -> Self {
        self.0.kind = None;
        self
    }

    /// Gives this a place, unless it has one.
    #[doc(hidden)]
    pub fn at(mut self, source: &Source, span: Span) -> Self {
        self.0.place.get_or_insert_with(|| (source.clone(), span));
        self
    }

    /// Puts words before the cause.
    #[doc(hidden)]
    pub fn after(mut self, words: &str) -> Self {
        self.0.message.insert_str(0, words);
        self
    }

    /// Adds a fix.
    #[doc(hidden)]
    pub fn help(self, text: impl Into<String>) -> Self {
        self.with(Note { is_fix: true, text: text.into(), is_for_host: false, mend: None })
    }

    /// Adds a fix that names settings or methods, which a host may [`reword`](Self::reword).
    #[doc(hidden)]
    pub fn help_host(self, text: impl Into<String>) -> Self {
        self.with(Note { is_fix: true, text: text.into(), is_for_host: true, mend: None })
    }

    /// Adds a fix that an editor can make.
    #[doc(hidden)]
    pub fn mend(self, text: impl Into<String>, mend: Mend) -> Self {
        self.with(Note { is_fix: true, text: text.into(), is_for_host: false, mend: Some(mend) })
    }

    /// Adds "did you mean", for a name that was `written`. A relation's is shown with its arity.
    #[doc(hidden)]
    pub fn meant(self, written: &str, meant: &str, arity: Option<usize>) -> Self {
        let arity = arity.map(|arity| format!("/{arity}")).unwrap_or_default();
        let mend = Mend::Respell { written: written.into(), meant: meant.into() };
        self.mend(format!("did you mean `{meant}{arity}`?"), mend)
    }

    /// The fixes that an editor can make.
    #[doc(hidden)]
    pub fn mends(&self) -> impl Iterator<Item = &Mend> {
        self.0.notes.iter().filter_map(|note| note.mend.as_ref())
    }

    /// The text that it is about, and where in that.
    #[doc(hidden)]
    pub fn origin(&self) -> Option<&(Source, Span)> {
        self.0.place.as_ref()
    }

    fn with(mut self, note: Note) -> Self {
        self.0.notes.push(note);
        self
    }

    /// Makes this the error of a limit, which this setting raises.
    #[doc(hidden)]
    pub fn limited_by(mut self, setting: &'static str) -> Self {
        self.0.setting = Some(setting);
        self.kind(ErrorKind::Limit)
    }

    /// Adds the fixes and the background of its cause.
    #[doc(hidden)]
    pub fn with_notes_of(mut self, cause: &Self) -> Self {
        self.0.notes.extend(cause.0.notes.iter().cloned());
        self
    }

    /// Adds background.
    #[doc(hidden)]
    pub fn note(self, text: impl Into<String>) -> Self {
        self.with(Note { is_fix: false, text: text.into(), is_for_host: false, mend: None })
    }

    /// Adds "did you mean", if one of `names` is near `written`.
    #[doc(hidden)]
    pub fn suggest<'a>(self, written: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        match super::nearest(written, names) {
            Some(name) => self.meant(written, name, None),
            None => self,
        }
    }

    /// The cause alone, without place or fix.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Whether work went on in spite of this.
    pub fn is_warning(&self) -> bool {
        self.0.kind.is_none()
    }

    /// The file's name, the line and the column, counted from 1. In a workbook these are
    /// `FILE#SHEET` and the row and column of a cell.
    pub fn place(&self) -> Option<(&str, usize, usize)> {
        let (source, span) = self.0.place.as_ref()?;
        let (line, column) = source.position(*span);
        Some((source.file(), line, column))
    }

    /// The line and column at which the mistake starts, and those just past its end. Columns count
    /// characters. In a workbook it is one cell.
    pub fn span(&self) -> Option<Range<(usize, usize)>> {
        let (source, span) = self.0.place.as_ref()?;
        let start = source.position(*span);
        let end = match source.cell_at(*span) {
            Some(_) => (start.0, start.1 + 1),
            None => source.position(Span { start: span.end.max(span.start), ..*span }),
        };
        Some(start..end)
    }

    /// The background, which is printed after `note:`.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.0.notes.iter().filter(|note| !note.is_fix).map(|note| &*note.text)
    }

    /// What can be done about it, which is printed after `help:`.
    pub fn fixes(&self) -> impl Iterator<Item = &str> {
        self.0.notes.iter().filter(|note| note.is_fix).map(|note| &*note.text)
    }

    /// The setting that raises the limit which was reached, such as `Settings::max_memory`.
    pub fn setting(&self) -> Option<&'static str> {
        self.0.setting
    }

    /// For a host with names of its own for the library's settings and methods: where a note or a
    /// fix names one, each first text of `words` becomes the second. Users' text is never touched.
    pub fn reword(mut self, words: &[(&str, &str)]) -> Self {
        for note in self.0.notes.iter_mut().filter(|note| note.is_for_host) {
            for (ours, theirs) in words {
                note.text = note.text.replace(ours, theirs);
            }
        }
        self
    }

    fn severity(&self) -> &'static str {
        if self.is_warning() { "warning" } else { "error" }
    }

    /// A key that sorts diagnostics into reading order.
    #[doc(hidden)]
    pub fn reading_order(&self) -> Option<(&str, Span)> {
        self.0.place.as_ref().map(|(source, span)| (source.name(), *span))
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, line, column)) = self.place() {
            write!(f, "{name}:{line}:{column}: ")?;
        }
        write!(f, "{}: {}", self.severity(), self.message())?;
        if let Some((source, span)) = &self.0.place {
            excerpt(f, source, *span)?;
        }
        self.0.notes.iter().try_for_each(|Note { is_fix, text, .. }| {
            write!(f, "\n  {}: {text}", if *is_fix { "help" } else { "note" })
        })
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let kind = self.0.kind.map(ErrorKind::name);
        let (start, end) = self.span().map(|span| (span.start, span.end)).unzip();
        let mut fields = serializer.serialize_struct("Diagnostic", 11)?;
        fields.serialize_field("severity", self.severity())?;
        fields.serialize_field("kind", &kind)?;
        fields.serialize_field("file", &self.0.place.as_ref().map(|(source, _)| source.file()))?;
        fields.serialize_field("line", &start.map(|(line, _)| line))?;
        fields.serialize_field("column", &start.map(|(_, column)| column))?;
        fields.serialize_field("end_line", &end.map(|(line, _)| line))?;
        fields.serialize_field("end_column", &end.map(|(_, column)| column))?;
        fields.serialize_field("message", self.message())?;
        fields.serialize_field("notes", &Vec::from_iter(self.notes()))?;
        fields.serialize_field("help", &Vec::from_iter(self.fixes()))?;
        fields.serialize_field("setting", &self.setting())?;
        fields.end()
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Shows the line of a span, with carets under the span; or in a sheet, its cell.
fn excerpt(f: &mut fmt::Formatter<'_>, source: &Source, span: Span) -> fmt::Result {
    let visible = |c: char| if c.is_control() { ' ' } else { c };
    if let Some((place, text)) = source.cell_at(span) {
        let cut = |(at, c)| if at == CONTEXT { '…' } else { visible(c) };
        let text: String = text.chars().take(CONTEXT + 1).enumerate().map(cut).collect();
        return write!(f, "\n  {}", format!("{} | {text}", cell_name(place)).trim_end());
    }
    let (number, line) = source.line_at(span.start);
    if source.slice(line).trim().is_empty() {
        return Ok(());
    }
    let before = source.slice(Span { start: line.start, end: span.start });
    let mut before: Vec<char> = before.chars().rev().take(CONTEXT + 1).map(visible).collect();
    let rest = source.slice(Span { start: span.start, end: line.end });
    let mut rest: Vec<char> = rest.chars().take(CONTEXT + 1).map(visible).collect();
    for side in [&mut before, &mut rest] {
        if let Some(cut) = side.get_mut(CONTEXT) {
            *cut = '…';
        }
    }
    let width = source.slice(span).chars().take(rest.len()).count().max(1);
    let text: String = before.iter().rev().chain(&rest).collect();
    let gutter = " ".repeat(number.to_string().len());
    write!(f, "\n  {number} | {}", text.trim_end())?;
    write!(f, "\n  {gutter} | {}{}", " ".repeat(before.len()), "^".repeat(width))
}

/// Every independent mistake found in one run. It prints as a compiler's errors do, and
/// serializes as the list of its [`Diagnostic`]s.
#[derive(Clone, serde::Serialize)]
#[serde(transparent)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Bad input that has no place in a file. A host predicate reports its own errors with this.
    pub fn input(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// As [`Self::input`], for a host predicate that met an error of its own. That is handed back
    /// as the [`source`](std::error::Error::source) of the step or question that fails by it.
    pub fn caused_by(message: impl Into<String>, cause: impl Into<Box<Cause>>) -> Self {
        let mut diagnostic = Diagnostic::error(message);
        diagnostic.0.cause = Some(Arc::new(AssertUnwindSafe(cause.into())));
        diagnostic.into()
    }

    /// A limit was reached; the message names it and its number.
    #[doc(hidden)]
    pub fn limit(message: impl Into<String>) -> Self {
        Diagnostic::error(message).kind(ErrorKind::Limit).into()
    }

    /// The command line makes no sense.
    #[doc(hidden)]
    pub fn usage(message: impl Into<String>) -> Self {
        Diagnostic::error(message).kind(ErrorKind::Usage).into()
    }

    /// A failed read or write, after what was being done.
    #[doc(hidden)]
    pub fn io(doing: impl Display, error: std::io::Error) -> Self {
        Diagnostic::error(format!("{doing}: {error}")).kind(ErrorKind::Io(error.kind())).into()
    }

    /// Fails with all of `diagnostics` if any is an error; otherwise hands back the warnings.
    #[doc(hidden)]
    pub fn check(diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>> {
        if diagnostics.iter().all(Diagnostic::is_warning) {
            Ok(diagnostics)
        } else {
            Err(Self { diagnostics })
        }
    }

    /// Every value, or every error.
    #[doc(hidden)]
    pub fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let mut mistakes = Vec::new();
        let keep = |result: Result<T>| result.map_err(|e| mistakes.extend(e.diagnostics)).ok();
        let values = results.into_iter().filter_map(keep).collect();
        Self::check(mistakes).map(|_| values)
    }

    /// Gives a place to each diagnostic that has none.
    #[doc(hidden)]
    pub fn at(self, source: &Source, span: Span) -> Self {
        self.map(|diagnostic| diagnostic.at(source, span))
    }

    /// Adds the same background to each diagnostic.
    #[doc(hidden)]
    pub fn note(self, text: &str) -> Self {
        self.map(|diagnostic| diagnostic.note(text))
    }

    /// As [`Self::note`], for background that names settings or methods.
    #[doc(hidden)]
    pub fn note_host(self, text: &str) -> Self {
        self.map(|it| {
            it.with(Note { is_fix: false, text: text.to_owned(), is_for_host: true, mend: None })
        })
    }

    /// [`Diagnostic::reword`] for each diagnostic.
    pub fn reword(self, words: &[(&str, &str)]) -> Self {
        self.map(|diagnostic| diagnostic.reword(words))
    }

    fn map(self, change: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        Self { diagnostics: self.diagnostics.into_iter().map(change).collect() }
    }

    /// Why work stopped. Of several reasons, the first that is not plain bad input counts.
    pub fn kind(&self) -> ErrorKind {
        let mut kinds = self.diagnostics.iter().filter_map(|diagnostic| diagnostic.0.kind);
        kinds.find(|&kind| kind != ErrorKind::Input).unwrap_or(ErrorKind::Input)
    }

    /// The errors, with any warnings found beside them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    #[doc(hidden)]
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::io("input or output failed", error)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().take(MOST_SHOWN).enumerate() {
            write!(f, "{}{diagnostic}", if index == 0 { "" } else { "\n" })?;
        }
        match self.diagnostics.len().saturating_sub(MOST_SHOWN) {
            0 => Ok(()),
            hidden => write!(f, "\n... and {hidden} more"),
        }
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns an error read well.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.diagnostics.iter().find_map(|it| Some(&*it.0.cause.as_ref()?.0 as _))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_place_excerpt_and_fix() {
        let source = Source::new("a.dl", "a.\né(X).\n");
        let shown = source.error(Span::new(6, 7), "wrong").help("mend it").to_string();
        assert_eq!(shown, "a.dl:2:3: error: wrong\n  2 | é(X).\n    |   ^\n  help: mend it");
    }

    #[test]
    fn a_host_rewords_only_what_is_meant_for_it() {
        let error = Diagnostic::error("`a`").help("did you mean `a`?").help_host("raise `a`");
        let shown = error.reword(&[("`a`", "`b`")]).to_string();
        assert_eq!(shown, "error: `a`\n  help: did you mean `a`?\n  help: raise `b`");
    }

    #[test]
    fn a_long_line_is_cut_around_the_mistake() {
        let source = Source::new("a.dl", "x".repeat(10_000));
        let shown = source.error(Span::new(5_000, 9_000), "wrong").to_string();
        assert!(shown.starts_with("a.dl:1:5001: ") && shown.len() < 400, "{shown}");
    }
}
