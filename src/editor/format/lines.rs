//! Pieces to lines: indentation, the breaking of long lines, and comments in a column.

use super::pieces::{Piece, Role};

/// A longer line is broken between literals or clauses, if it can be.
const WIDTH: usize = 120;
const STEP: usize = 4;
/// Comments line up no further right than this, so that one long line does not push all of them out of sight.
const FURTHEST: usize = 48;

#[derive(Default)]
struct Line<'a> {
    code: String,
    width: usize,
    indent: usize,
    /// A comment that ends a line of code.
    remark: Option<&'a str>,
}

pub fn lay_out(pieces: &[Piece]) -> String {
    let mut lines = Vec::<Line>::new();
    // For each open bracket, the indentation of its line.
    let (mut open, mut in_clause) = (Vec::<usize>::new(), false);
    for (at, piece) in pieces.iter().enumerate() {
        let before = at.checked_sub(1).map(|at| &pieces[at]);
        let gap = before.map_or(0, |before| gap(before, piece));
        let may_break = open.is_empty()
            && piece.role != Role::Comment
            && before.is_some_and(|it| matches!(it.role, Role::Joins | Role::Ends));
        let fits = |line: &Line| !may_break || line.width + gap + stretch(&pieces[at..]) <= WIDTH;
        if piece.breaks > 0 || !lines.last().is_some_and(fits) {
            if piece.breaks > 1 && before.is_some() {
                lines.push(Line::default());
            }
            let indent = match open.last() {
                // A branch lines up with its bracket, as is the custom in Prolog.
                Some(&outer) if piece.role == Role::Closes || piece.text == ";" => outer,
                Some(outer) => outer + STEP,
                None => usize::from(in_clause) * STEP,
            };
            lines.push(Line { indent, ..Line::default() });
        }
        let line = lines.last_mut().expect("the first piece starts one");
        if piece.text.starts_with('%') && line.width > 0 {
            line.remark = Some(piece.text);
            continue;
        }
        let spaces = if line.width == 0 { line.indent } else { gap };
        line.code.extend(std::iter::repeat_n(" ", spaces).chain([piece.text]));
        line.width += spaces + piece.text.chars().count();
        match piece.role {
            Role::Opens => open.push(line.indent),
            Role::Closes => _ = open.pop(),
            _ => {}
        }
        in_clause = piece.role != Role::Ends && (in_clause || piece.role != Role::Comment);
    }
    let mut text = String::new();
    for block in lines.chunk_by(|a, b| a.remark.is_some() && b.remark.is_some()) {
        let column = block
            .iter()
            .map(|line| line.width + 2)
            .filter(|end| *end <= FURTHEST)
            .max()
            .unwrap_or(0);
        for Line { code, width, remark, .. } in block {
            text += code;
            text.extend(remark.iter().flat_map(|it| {
                std::iter::repeat_n(" ", column.saturating_sub(*width).max(2)).chain([*it])
            }));
            text.push('\n');
        }
    }
    text
}

/// The spaces between two pieces of one line.
fn gap(a: &Piece, b: &Piece) -> usize {
    match (a.role, b.role) {
        (Role::Ends, _) => 2,
        (Role::Comment, _) | (_, Role::Comment) => 1,
        _ => usize::from(a.space_after && b.space_before),
    }
}

/// The width of the first pieces, up to where a line can next be broken.
fn stretch(pieces: &[Piece]) -> usize {
    let (mut width, mut depth) = (0, 0);
    for (at, piece) in pieces.iter().enumerate() {
        if at > 0 && (piece.breaks > 0 || piece.text.starts_with('%')) {
            break;
        }
        width += piece.text.chars().count() + if at > 0 { gap(&pieces[at - 1], piece) } else { 0 };
        match piece.role {
            Role::Opens => depth += 1,
            Role::Closes => depth -= 1,
            Role::Joins | Role::Ends if depth == 0 => break,
            _ => {}
        }
    }
    width
}
