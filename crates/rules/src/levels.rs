//! Reads levels that are drawn as text: a tile for each character.
//!
//! Blank lines and lines that start with `;` part the levels. In Sokoban's `.xsb` and `.sok` files
//! so does every line that is no row of a board, and a row may be shortened, as in `4#|#2-#`.

use crate::term::Span;
use crate::{Diagnostic, ErrorKind, Result, Source};
use std::path::Path;
use unicode_segmentation::UnicodeSegmentation;

/// The most tiles in one file.
const MAX_TILES: usize = 20_000_000;

const BOARD: &str = "a row starts with a wall, and has only `#@+$*.`, spaces, `-`, `_` and counts";

pub(super) struct Tile<'a> {
    /// From 1.
    pub level: usize,
    pub x: usize,
    pub y: usize,
    pub text: &'a str,
    pub span: Span,
}

/// Visits every tile of every level, of which there is at least one.
pub(super) fn read(source: &Source, visit: impl FnMut(Tile) -> Result<()>) -> Result<()> {
    // Too many are refused before any has taken memory.
    each(source, |_| Ok(())).and_then(|()| each(source, visit))
}

fn each(source: &Source, mut visit: impl FnMut(Tile) -> Result<()>) -> Result<()> {
    let extension = Path::new(source.name()).extension().unwrap_or_default();
    let sokoban = ["xsb", "sok"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    let (mut tiles, mut start, mut level, mut y) = (0, 0, 0, 0);
    let mut lines = source.text().split('\n').peekable();
    while let Some(whole) = lines.next() {
        let (line, line_start) = (drawn(whole, sokoban), start);
        start += whole.len() + 1;
        let beside_board =
            y > 0 || lines.peek().is_some_and(|it| Line::of(drawn(it, true)) == Line::Row);
        let is_row = match Line::of(line) {
            _ if !sokoban => !line.is_empty() && !line.starts_with(';'),
            Line::Row => true,
            Line::Boxes => beside_board,
            Line::Odd(at) if beside_board || line[at..].starts_with('(') => {
                let span = Span::new(line_start + at, line_start + line.ceil_char_boundary(at + 1));
                let error =
                    source.error(span, "this looks like a row of a board, but for this character");
                return Err(error.note(BOARD).help("put a `;` before a title").into());
            }
            Line::Odd(_) | Line::Text => false,
        };
        if !is_row {
            y = 0;
            continue;
        }
        level += usize::from(y == 0);
        let (mut x, mut times) = (0, None::<usize>);
        for (at, text) in line.grapheme_indices(true) {
            let span = Span::new(line_start + at, line_start + at + text.len());
            if text == "\t" {
                let error =
                    source.error(span, "a tab has no one width, so this row cannot be placed");
                return Err(error.help("write spaces").into());
            } else if let Some(digit) = text.parse::<usize>().ok().filter(|_| sokoban) {
                times = Some(times.unwrap_or(0).saturating_mul(10).saturating_add(digit));
            } else if sokoban && text == "|" {
                (x, y) = (0, y + 1);
            } else {
                let count = times.take().unwrap_or(1);
                if count > MAX_TILES - tiles {
                    let message = format!("this grid is beyond the limit of {MAX_TILES} tiles");
                    return Err(source.error(span, message).kind(ErrorKind::Limit).into());
                }
                (x..x + count).try_for_each(|x| visit(Tile { level, x, y, text, span }))?;
                (x, tiles) = (x + count, tiles + count);
            }
        }
        y += usize::from(!(sokoban && line.ends_with('|')));
    }
    if tiles == 0 {
        let error = Diagnostic::error(format!("`{}` holds no level", source.name()));
        return Err(if sokoban { error.note(BOARD) } else { error }.into());
    }
    Ok(())
}

/// A line without the spaces at its end, which editors add and drop unseen, and without a `comment`.
fn drawn(line: &str, comment: bool) -> &str {
    line.split_once(';').filter(|_| comment).map_or(line, |parts| parts.0).trim_end()
}

/// What a line of a Sokoban file is.
#[derive(PartialEq)]
enum Line {
    Row,
    /// Only boxes on goals, which may be a wall or a rule between notes.
    Boxes,
    /// It has a wall at each end, and at this place something that no board has.
    Odd(usize),
    Text,
}

impl Line {
    fn of(line: &str) -> Self {
        let is_margin = |c: char| " \t-_|".contains(c) || c.is_ascii_digit();
        let inner = line.trim_start_matches(is_margin);
        let odd = line.find(|c| !is_margin(c) && !"#@+$*.pPbB".contains(c));
        match odd {
            _ if !inner.starts_with(['#', '*', '(']) => Self::Text,
            Some(at) if inner.ends_with('#') && inner.len() > 1 => Self::Odd(at),
            // `#12` is a title.
            _ if odd.is_some() || line.ends_with(|c: char| c.is_ascii_digit()) => Self::Text,
            _ if inner.contains('#') => Self::Row,
            _ => Self::Boxes,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each level on one line, with `/` between its rows.
    fn levels(name: &str, text: &str) -> Vec<String> {
        let (source, mut drawn) = (Source::new(name, text), Vec::<Vec<String>>::new());
        let add = |Tile { level, x, y, text, .. }: Tile| {
            drawn.resize(level, Vec::new());
            drawn[level - 1].resize(y + 1, String::new());
            assert_eq!(drawn[level - 1][y].graphemes(true).count(), x);
            drawn[level - 1][y] += text;
            Ok(())
        };
        read(&source, add).unwrap();
        drawn.into_iter().map(|rows| rows.join("/")).collect()
    }

    #[test]
    fn blank_lines_and_comments_part_levels() {
        let text = "\n; one\nab  \n c\n \n\n12\r\n;\n⬜\u{fe0f}é|";
        assert_eq!(levels("l.txt", text), ["ab/ c", "12", "⬜\u{fe0f}é|"]);
    }

    #[test]
    fn a_sokoban_file_has_titles_and_short_rows() {
        let text =
            "My pack\n#1\n ####\n##@.#\nTitle: A #1 level\nAuthor: *\n2\n4#|#2-#|\n4#\n-----";
        assert_eq!(levels("p.SOK", text), [" ####/##@.#", "####/#--#/####"]);
    }

    #[test]
    fn no_row_of_a_board_is_taken_for_a_title() {
        let text = "*****\n\n### Pack ###\n\n*****\n#@$.\n#  # ; a note\n####";
        assert_eq!(levels("p.xsb", text), ["*****/#@$./#  #/####"]);
    }

    #[test]
    fn what_cannot_be_placed_is_refused() {
        let refusal =
            |name, text| read(&Source::new(name, text), |_| Ok(())).unwrap_err().to_string();
        assert!(refusal("l.txt", "ab\nc\td").starts_with("l.txt:2:2: error: a tab"));
        assert!(
            refusal("l.xsb", "###\n#é#\n###")
                .starts_with("l.xsb:2:2: error: this looks like a row")
        );
        assert!(
            refusal("l.xsb", "5#|2(#3-#|)5#")
                .starts_with("l.xsb:1:5: error: this looks like a row")
        );
        assert!(refusal("l.xsb", "abc").contains("holds no level"));
        assert!(refusal("l.xsb", "#99999999999999999999999#").contains("beyond the limit"));
    }
}
