//! Reads a maze from a nested list, or from rows as typed or as a spreadsheet saves them.
//!
//! Cells are scanned straight into an array: the largest maze has 16 million, too many to hold
//! as terms. Case and quotes are ignored, so the list may be Prolog, JSON or Python.

use super::{Cell, Maze};
use crate::grid::MAX_SIDE;
use crate::grid::text::{Mistakes, uncommented};
use crate::term::Span;
use crate::{Diagnostic, ErrorKind, Result, Source};

const CELLS: &str = "the cells are f (floor), w (wall), k (key), d (door), s (sword), \
                     dl (dungeon lord), k1 to k8, d1 to d8, sk (small key) and sd (small door)";

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Word,
    /// A comma, a semicolon or a tab: two together leave a cell empty.
    Separator,
    Newline,
    Open,
    Close,
}

fn tokens(text: &str) -> impl Iterator<Item = (Token, Span)> + '_ {
    let kind = |character: char| match character {
        ',' | ';' | '\t' => Some(Token::Separator),
        '\n' => Some(Token::Newline),
        '[' => Some(Token::Open),
        ']' => Some(Token::Close),
        '"' | '\'' | '“' | '”' | '‘' | '’' => None,
        _ => (!character.is_whitespace()).then_some(Token::Word),
    };
    let mut characters = uncommented(text).peekable();
    std::iter::from_fn(move || {
        let (token, start, first) = characters.find_map(|(at, c)| Some((kind(c)?, at, c)))?;
        let mut end = start + first.len_utf8();
        while token == Token::Word
            && let Some((_, c)) = characters.next_if(|&(at, c)| at == end && kind(c) == Some(token))
        {
            end += c.len_utf8();
        }
        Some((token, Span::new(start, end)))
    })
}

pub(super) fn maze(source: &Source) -> Result<Maze> {
    let mut reader = Reader::scan(source, usize::MAX)?;
    let width = reader.mistakes.even(&reader.rows)?;
    reader.mistakes.check()?;
    if reader.cells.is_empty() {
        return Err(source.error(Span::default(), "this maze has no cells").help(CELLS).into());
    }
    Maze::new(width as u32, &reader.cells).map_err(|error| error.at(source, reader.rows[0].1))
}

/// Where the cell of this number, in reading order, is written in a sound maze.
pub(super) fn place(source: &Source, cell: usize) -> Span {
    Reader::scan(source, cell).map(|reader| reader.sought).unwrap_or_default()
}

struct Reader<'a> {
    mistakes: Mistakes<'a>,
    cells: Vec<Cell>,
    /// The length and the text of each finished row.
    rows: Vec<(usize, Span)>,
    /// The words of the row being read.
    row: Vec<Span>,
    /// The number of a cell, and its text once it has been passed.
    seeking: usize,
    sought: Span,
}

impl<'a> Reader<'a> {
    fn scan(source: &'a Source, seeking: usize) -> Result<Self> {
        let (cells, rows, row, sought) = Default::default();
        let mut reader =
            Self { mistakes: Mistakes::new(source), cells, rows, row, seeking, sought };
        let text = source.text();
        if text.contains('[') && tokens(text).any(|(token, _)| token == Token::Open) {
            reader.list()?;
        } else {
            reader.lines()?;
        }
        Ok(reader)
    }

    /// A row is an innermost list. What wraps the whole, as in `maze([[f]]).`, is passed over.
    fn list(&mut self) -> Result<()> {
        let source = self.mistakes.source;
        let (mut open, mut innermost, mut ended) = (Vec::new(), false, false);
        let stop = |span, message| Err(source.error(span, message).into());
        for (token, span) in tokens(source.text()).skip_while(|&(token, _)| token != Token::Open) {
            match token {
                Token::Open if ended => return stop(span, "the maze has already ended"),
                Token::Open if open.len() == 2 || !self.row.is_empty() => {
                    return stop(span, "a row holds cells, not lists; is a `]` missing?");
                }
                Token::Open => {
                    open.push(span);
                    innermost = true;
                }
                Token::Close => {
                    let Some(start) = open.pop() else {
                        return stop(span, "this `]` closes nothing");
                    };
                    if std::mem::take(&mut innermost) {
                        self.end_row(start.to(span))?;
                    } else {
                        ended = true;
                    }
                }
                Token::Word if innermost => self.word(span)?,
                Token::Word
                    if open.is_empty() && source.slice(span).chars().all(|c| ").}".contains(c)) => {
                }
                Token::Word => {
                    self.mistakes.add(source.error(span, "this is outside every row"))?
                }
                Token::Separator | Token::Newline => {}
            }
        }
        open.pop().map_or(Ok(()), |span| {
            self.mistakes.add(source.error(span, "this `[` is never closed"))
        })
    }

    /// A row is a line. Empty cells may pad a table on any side, but not stand within it.
    fn lines(&mut self) -> Result<()> {
        let source = self.mistakes.source;
        let end = (Token::Newline, Span::default());
        let (mut separators, mut margin) = (0, None);
        let first = after_titles(source);
        for (token, span) in
            tokens(source.text()).skip_while(|(_, span)| span.start < first).chain([end])
        {
            match token {
                Token::Separator => separators += 1,
                Token::Newline => {
                    separators = 0;
                    if let (Some(first), Some(&last)) = (self.row.first(), self.row.last()) {
                        self.end_row(first.to(last))?;
                    }
                }
                _ => {
                    let allowed =
                        if self.row.is_empty() { *margin.get_or_insert(separators) } else { 1 };
                    if separators > allowed || (self.row.is_empty() && separators < allowed) {
                        let message = if separators > allowed {
                            "there is an empty cell before this one"
                        } else {
                            "this row starts further left than the first"
                        };
                        self.mistakes
                            .add(source.error(span, message).help("write `f` for floor"))?;
                    }
                    separators = 0;
                    self.word(span)?;
                }
            }
        }
        Ok(())
    }

    fn word(&mut self, span: Span) -> Result<()> {
        self.row.push(span);
        self.within(self.row.len(), "columns", span)
    }

    fn end_row(&mut self, span: Span) -> Result<()> {
        let source = self.mistakes.source;
        let named = |word: &Span| Cell::named(source.slice(*word));
        if self.row.len() > 1 && self.row.iter().all(|word| named(word).is_none()) {
            self.row.clear();
            let error = source.error(span, "nothing in this row is a cell").help(CELLS);
            return self.mistakes.add(error.help("to leave a line out, start it with `%`"));
        }
        for (x, word) in self.row.iter().enumerate() {
            if self.cells.len() == self.seeking {
                self.sought = *word;
            }
            let cell = named(word);
            if cell.is_none() {
                self.mistakes
                    .add(unknown_cell(source.slice(*word), x, self.rows.len()).at(source, *word))?;
            }
            self.cells.push(cell.unwrap_or(Cell::Wall));
        }
        self.rows.push((self.row.len(), span));
        self.row.clear();
        self.within(self.rows.len(), "rows", span)
    }

    fn within(&self, count: usize, what: &str, span: Span) -> Result<()> {
        if count <= MAX_SIDE as usize {
            return Ok(());
        }
        let message = format!("this maze is over the limit of {MAX_SIDE} {what}");
        Err(self.mistakes.source.error(span, message).kind(ErrorKind::Limit).into())
    }
}

/// Where the maze begins. A title is a line above it with no cell, and a word too long for a slip
/// of the finger. That takes in the `sep=;` that Excel may write.
fn after_titles(source: &Source) -> u32 {
    let (mut start, mut words, mut title) = (0, false, false);
    for (token, span) in tokens(source.text()) {
        let word = source.slice(span);
        match token {
            Token::Word if Cell::named(word).is_some() => return start,
            Token::Word => {
                (words, title) = (true, title || (word.len() > 3 && !run_together(word)))
            }
            Token::Newline if words && !title => return start,
            Token::Newline => (start, words, title) = (span.end, false, false),
            _ => {}
        }
    }
    // With no cell in sight, the errors say more if nothing is passed over.
    0
}

/// Whether a word seems to be several cells with nothing between them.
fn run_together(word: &str) -> bool {
    word.len() > 1 && word.chars().all(|c| "fwkdsl".contains(c.to_ascii_lowercase()))
}

/// The error for a word that names no cell.
pub(crate) fn unknown_cell(word: &str, x: usize, y: usize) -> Diagnostic {
    let shown: String = word.chars().take(40).collect();
    let error = Diagnostic::error(format!("`{shown}` at ({x}, {y}) is not a cell"));
    let names = [
        ("floor", "f"),
        ("wall", "w"),
        ("key", "k"),
        ("door", "d"),
        ("sword", "s"),
        ("lord", "dl"),
        ("ld", "dl"),
    ];
    let meant = names.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    match meant {
        Some((_, cell)) => error.help(format!("did you mean `{cell}`?")),
        None if run_together(word) => error.help("separate the cells with spaces or commas"),
        None => error.help(CELLS),
    }
}
