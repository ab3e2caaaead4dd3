//! A row for each pair or for each game: two names, and how they did.

use super::columns::{self, Columns};
use super::figures::Figures;
use super::heading::{Heading, Holds, Side};
use super::notation::{self, Label, Mark};
use super::sample::split_versus;
use super::written::{Number, at_rate, count, is_result, one_game, outcome};
use super::{Entry, Figure, Found, MOST_TITLE_ROWS, Row, name_key, quoted};
use crate::balance::Games;
use crate::facts::{is_nothing, is_total};
use crate::term::Span;
use crate::{Diagnostic, Result, table};
use rustc_hash::FxHashSet;

/// A table this many times as long as it is wide may be a list, however wide that is.
const LONG: usize = 4;

/// Some rows of a list may look like a matrix by chance, but not one wider than this.
const NARROW: usize = 20;

/// Whether a header names the results, above two columns that have names in common. Nothing
/// further down may then pass for the header of a matrix.
pub(super) fn is_evident(rows: &[Row]) -> bool {
    let width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    if width > NARROW && rows.len() < LONG * width {
        return false;
    }
    let Some((Some(_), rows, Columns { names, .. })) = layout(rows) else { return false };
    let [own, others] = names.map(|at| {
        let texts = rows.iter().map(|row| row.text(at)).filter(|text| !is_nothing(text));
        let (figures, names): (Vec<_>, Vec<_>) = texts.take(2_000).partition(|it| is_result(it));
        FxHashSet::from_iter(
            names.iter().filter(|_| names.len() > figures.len()).map(|it| name_key(it)),
        )
    });
    !own.is_disjoint(&others)
}

/// The header if there is one, the rows under it, and their columns.
fn layout<'a, 's>(rows: &'a [Row<'s>]) -> Option<(Option<&'a Row<'s>>, &'a [Row<'s>], Columns)> {
    let mut top = rows.iter().enumerate().take(MOST_TITLE_ROWS);
    let understood =
        top.clone().find_map(|(at, row)| match columns::by_header(row, &rows[at + 1..], false) {
            Some(columns) => Some((Some(row), &rows[at + 1..], columns)),
            // Under a header that was not understood, the third column may be anything.
            None if rows[..at].iter().any(|above| above.filled().count() >= 3) => None,
            None => columns::by_position(row).map(|columns| (None, &rows[at..], columns)),
        });
    understood.or_else(|| {
        let (at, header) = top.find(|(_, row)| row.filled().count() >= 3)?;
        Some((Some(header), &rows[at + 1..], columns::by_header(header, &rows[at + 1..], true)?))
    })
}

pub(super) fn read(rows: &[Row], found: &mut Found) -> Result<()> {
    let (header, rows, columns) = layout(rows).ok_or_else(|| not_understood(rows, found))?;
    let (marks, unplayed, subtotals) = Default::default();
    let mut list = List { header, columns, marks, unplayed, subtotals, found };
    rows.iter().for_each(|row| list.read(row));
    let List { columns, marks, unplayed, subtotals, .. } = list;
    let Columns { names, figures, is_turned, unread, doubtful } = columns;
    if let Some(header) = header {
        let sides = names.map(|at| Heading::new(header.text(at)));
        found.evidence.has_venues = sides.iter().any(Heading::is_venue);
        found.evidence.has_seats = sides.iter().all(Heading::is_seat);
        if let Some(at) = doubtful {
            let [heading, whose] = [at, names[usize::from(is_turned)]].map(|at| header.text(at));
            let message = format!("`{heading}` is read as the win rate of `{whose}`");
            found.assume(header.span(at), message, HEADINGS);
        }
    }
    found.evidence.is_log = matches!(figures, Figures::Game { .. } | Figures::Won { .. });
    found.evidence.has_losses = matches!(figures, Figures::Counts { losses: Some(_), .. });
    match (figures, header) {
        (Figures::Cell { at, holds, .. }, _) => {
            let says_percent = header.is_some_and(|it| Heading::new(it.text(at)).says_percent());
            notation::read(marks, Label { holds, says_percent }, found);
        }
        (Figures::Counts { wins, .. }, None) => {
            let message = "with no header, the two numbers are read as wins and games".into();
            found.assume(rows[0].span(wins), message, "a header can also name `losses` or scores");
        }
        _ => {}
    }
    if let (Some(header), Some(&first)) = (header, unread.first()) {
        let names = quoted(unread.iter().map(|&at| header.text(at)));
        let read = Vec::from_iter(header.filled().filter(|at| figures.columns().contains(at)));
        let message = match (unread.len(), read.is_empty()) {
            (1, true) => format!("the column {names} is not read"),
            (_, true) => format!("the columns {names} are not read"),
            _ => format!(
                "the results are read from {}, and not from {names}",
                quoted(read.iter().map(|&at| header.text(at)))
            ),
        };
        found.assume(header.span(first), message, HEADINGS);
    }
    if let Some(&first) = unplayed.first() {
        let message = match unplayed.len() {
            1 => "this row has no result or no opponent, and is left out".into(),
            all => format!("{all} rows like this have no result or no opponent, and are left out"),
        };
        found.assume(first, message, "a bye or an unplayed game says nothing of a matchup");
    }
    if let Some(&first) = subtotals.first() {
        let message = match subtotals.len() {
            1 => "this row is taken for a subtotal, and is left out".into(),
            all => format!("{all} rows like this are taken for subtotals, and are left out"),
        };
        found.assume(first, message, "if this is an entrant, give it a longer name");
    }
    Ok(())
}

const HEADINGS: &str = "results are headed `win rate`; `wins` with `losses` or `games`, and `draws`; \
    `result`; `winner`; or a `score` for each side";

fn not_understood(rows: &[Row], found: &Found) -> Diagnostic {
    let header = rows.iter().take(MOST_TITLE_ROWS).find(|row| row.filled().count() >= 3);
    let Some(header) =
        header.filter(|row| row.filled().all(|at| table::number(row.text(at)).is_none()))
    else {
        let error = found.source.error(Span::default(), "expected a table of results");
        let help = "give each row two names and a `share`, or two names, `wins` and `games`; \
            or write a square matrix with the same names across and down";
        return error.help(help);
    };
    if rows.last().is_some_and(|last| std::ptr::eq(last, header)) {
        return found.source.error(Span::default(), "this table holds no results");
    }
    let names = quoted(header.filled().map(|at| header.text(at)));
    let message =
        format!("expected a table of results, but {names} do not give two names and who won");
    let last = header.filled().last().unwrap_or(0);
    found.source.error(header.span(last), message).help(HEADINGS)
}

fn is_blank(text: &str) -> bool {
    ["", "-", "--", "–", "—"].contains(&text)
}

/// Whether a name stands for all the opponents of `other`. Single games have no `Average` or `All`.
fn is_subtotal(name: &str, other: &str, is_log: bool) -> bool {
    let is = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(name));
    let means = ["sum", "average", "avg", "mean", "median", "overall"];
    let everyone = ["all", "(all)", "all decks", "all opponents", "all matchups"];
    let is_total = |word: &str| {
        let word = word.trim_matches([':', '(', ')']);
        ["total", "totals", "subtotal", "sub-total"].iter().any(|it| it.eq_ignore_ascii_case(word))
    };
    // A pivot table writes `Mill Total`.
    let is_own =
        |whose: &str| is_blank(other) || whose == other || whose.eq_ignore_ascii_case("grand");
    is_total(name)
        || name.rsplit_once(' ').is_some_and(|(whose, word)| is_total(word) && is_own(whose))
        || (!is_log && (is(&means) || is(&everyone)))
}

struct List<'a, 'f, 's> {
    header: Option<&'a Row<'s>>,
    columns: Columns,
    marks: Vec<Mark>,
    unplayed: Vec<Span>,
    subtotals: Vec<Span>,
    found: &'a mut Found<'f>,
}

impl List<'_, '_, '_> {
    fn read(&mut self, row: &Row) {
        let Columns { names, figures, is_turned, .. } = self.columns;
        let first = row.filled().next().unwrap_or(0);
        let is_header = |header: &Row| row.filled().all(|at| row.text(at) == header.text(at));
        let texts = match names[0] == names[1] {
            true => split_versus(row.text(names[0])).unwrap_or(["", ""]),
            false => names.map(|column| row.text(column)),
        };
        let has_digit = |at| row.text(at).contains(|c: char| c.is_ascii_digit());
        let is_units = texts == ["", ""] && !row.filled().any(has_digit);
        let is_remark = is_units || row.filled().nth(1).is_none() || is_total(row.text(first));
        let lacks_name = texts.iter().any(|text| is_blank(text));
        let is_log = match figures {
            Figures::Cell { holds, .. } => holds == Holds::Result,
            figures => !matches!(figures, Figures::Counts { .. }),
        };
        let is_bye =
            texts.iter().any(|it| it.trim_matches(['*', '(', ')']).eq_ignore_ascii_case("bye"));
        if self.header.is_some_and(is_header) || (lacks_name && is_remark) {
            return;
        } else if let Some(at) = (0..2).find(|&at| is_subtotal(texts[at], texts[1 - at], is_log)) {
            return self.subtotals.push(row.span(names[at]));
        } else if is_bye || (lacks_name && is_log) {
            return self.unplayed.push(row.span(first));
        } else if lacks_name {
            return self.found.mistake(row.span(first), "this row needs two names".into());
        }
        let mut pair = texts.map(|name| self.found.name(name));
        pair.rotate_left(is_turned.into());
        let (games, at) = match figures {
            Figures::Cell { .. } => return self.cell(row, pair),
            _ if pair[0] == pair[1] => return,
            Figures::Counts { wins, .. } => (self.counts(row), wins),
            Figures::Game { winner, scores } => {
                if let Some([Some(a), Some(b)]) =
                    scores.map(|it| it.map(|at| table::number(row.text(at))))
                {
                    self.found.evidence.add_score(pair, [a, b]);
                }
                (self.game(row, texts, winner, scores), first)
            }
            Figures::Won { times } => {
                (times.map_or(Some(1.0), |at| self.count(row, at)).map(|n| at_rate(1.0, n)), first)
            }
        };
        let entry =
            games.map(|games| Entry { pair, figure: Figure::Games(games), span: row.span(at) });
        self.found.entries.extend(entry);
    }

    fn cell(&mut self, row: &Row, pair: [usize; 2]) {
        let Figures::Cell { at, holds, games, rest } = self.columns.figures else { return };
        if is_nothing(row.text(at)) || row.text(at) == "*" {
            let is_game = holds == Holds::Result && pair[0] != pair[1];
            return self.unplayed.extend(is_game.then(|| row.span(at)));
        }
        let Some(written) = self.found.written(row, at, pair) else { return };
        let games =
            games.filter(|&at| !is_nothing(row.text(at))).and_then(|at| self.count(row, at));
        let rest = rest.filter(|it| !is_nothing(row.text(it.1))).and_then(|(holds, at)| {
            let rate = Number::read(row.text(at));
            if rate.is_none() {
                self.found
                    .mistake(row.span(at), format!("expected a rate, not `{}`", row.text(at)));
            }
            Some((holds, rate?))
        });
        self.marks.push(Mark { pair, span: row.span(at), written, games, rest });
    }

    /// A blank or a dash is 0, but `n/a` is not.
    fn count(&mut self, row: &Row, at: usize) -> Option<f64> {
        let text = row.text(at);
        let count = if is_blank(text) { Some(0.0) } else { count(text) };
        if count.is_none() {
            self.found.mistake(row.span(at), format!("expected a number of games, not `{text}`"));
        }
        count
    }

    /// Games that are neither won nor lost are draws.
    fn counts(&mut self, row: &Row) -> Option<Games> {
        let Figures::Counts { wins: at, games, losses, draws } = self.columns.figures else {
            return None;
        };
        if self.columns.figures.columns().iter().all(|&at| is_nothing(row.text(at))) {
            return None;
        }
        let [wins, games, losses, draws] =
            [Some(at), games, losses, draws].map(|column| column.map(|at| self.count(row, at)));
        let (wins, draws) = (wins??, draws.unwrap_or(Some(0.0))?);
        let counted = wins + draws + losses.unwrap_or(Some(0.0))?;
        let games = games.unwrap_or(Some(counted))?;
        let problem = match losses.flatten() {
            _ if counted > games => format!("this row counts {counted} results in {games} games"),
            Some(losses) => return Some(Games { wins, losses, draws: games - wins - losses }),
            None if is_nothing(row.text(at)) && games > 0.0 => "the wins are missing".into(),
            None => return Some(Games { wins, losses: games - counted, draws }),
        };
        self.found.mistake(row.span(at), problem);
        None
    }

    fn game(
        &mut self,
        row: &Row,
        names: [&str; 2],
        winner: Option<usize>,
        scores: Option<[usize; 2]>,
    ) -> Option<Games> {
        if let Some(at) = winner.filter(|&at| !is_nothing(row.text(at))) {
            let share = self.share_by_winner(row.text(at), names);
            if share.is_none() {
                let ([one, other], text) = (names, row.text(at));
                let message = format!("expected `{one}`, `{other}` or `draw`, not `{text}`");
                self.found.mistake(row.span(at), message);
            }
            return share.map(one_game);
        }
        let Some(scores) = scores.filter(|both| !both.iter().all(|&at| is_nothing(row.text(at))))
        else {
            self.unplayed.push(row.span(self.columns.names[0]));
            return None;
        };
        let [own, other] = scores.map(|at| {
            let score = table::number(row.text(at));
            if score.is_none() {
                self.found
                    .mistake(row.span(at), format!("expected a score, not `{}`", row.text(at)));
            }
            score
        });
        let game = one_game(0.5 + own? - other?);
        let in_thousands = |at: usize, plain| count(row.text(at)).unwrap_or(plain);
        if game != one_game(0.5 + in_thousands(scores[0], own?) - in_thousands(scores[1], other?)) {
            let message = "who won depends on whether a mark in these scores is for thousands";
            self.found.mistake(row.span(scores[0]), message.into());
        }
        Some(game)
    }

    /// The winner is given by its name, or by its side, as in `home`, `H`, `player 2` or `model_a`.
    fn share_by_winner(&self, text: &str, names: [&str; 2]) -> Option<f64> {
        let (key, heading) = (name_key(text), Heading::new(text));
        let headings = self.columns.names.map(|at| self.header.map_or("", |it| it.text(at)));
        let is_initial = |it: &str| key.len() == 1 && name_key(it).starts_with(&key);
        let tests: [[bool; 2]; 3] = [
            names.map(|name| name_key(name) == key),
            headings.map(|it| name_key(it) == key),
            headings.map(|it| is_initial(it) && Heading::new(it).side().is_some()),
        ];
        if let Some([is_first, _]) = tests.into_iter().find(|[a, b]| a != b) {
            return Some(is_first.into());
        }
        if key.split([' ', '(']).next().and_then(outcome) == Some(0.5) {
            return Some(0.5);
        }
        let [one, other] = headings.map(Heading::new);
        heading.seat_among([&one, &other]).map(|side| (side == Side::First).into())
    }
}
