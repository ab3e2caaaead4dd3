//! Tells from a chart table's labels whether its rows attack, as is usual, or defend.

use crate::facts::place::Name;
use crate::facts::problems::Problems;

const ATTACKING: [&str; 11] = [
    "attack",
    "attacks",
    "attacker",
    "attackers",
    "attacking",
    "att",
    "atk",
    "offense",
    "offence",
    "offensive",
    "move",
];
const DEFENDING: [&str; 10] = [
    "def",
    "defend",
    "defends",
    "defender",
    "defenders",
    "defending",
    "defense",
    "defence",
    "defensive",
    "target",
];
const DOWN: [&str; 9] = ["↓", "↴", "⬇", "▼", "⇩", "v", "down", "row", "rows"];
const ACROSS: [&str; 10] = ["→", "➡", "►", "▶", "⇨", ">", "across", "column", "columns", "cols"];
/// Words that a label of a side may hold besides.
const FILLERS: [&str; 5] = ["type", "types", "element", "pokemon", "pokémon"];

/// What some words say, in their order.
#[derive(Default)]
struct Label {
    /// For each side that is named, whether it defends.
    sides: Vec<bool>,
    /// For each direction, whether it is that of the rows' names.
    directions: Vec<bool>,
    has_other_words: bool,
}

impl Label {
    fn of(text: &str) -> Self {
        let mut label = Self::default();
        let text = text.to_lowercase();
        let pieces = text.split_inclusive(|c: char| !c.is_alphabetic()).flat_map(|piece| {
            let (word, mark) =
                piece.split_at(piece.trim_end_matches(|c: char| !c.is_alphabetic()).len());
            [word, mark]
        });
        for piece in pieces {
            if DEFENDING.contains(&piece) || ATTACKING.contains(&piece) {
                label.sides.push(DEFENDING.contains(&piece));
            } else if DOWN.contains(&piece) || ACROSS.contains(&piece) {
                label.directions.push(DOWN.contains(&piece));
            } else if piece.starts_with(char::is_alphabetic) && !FILLERS.contains(&piece) {
                label.has_other_words = true;
            }
        }
        // `Attacking move` names one side.
        label.sides.dedup();
        label
    }

    /// Whether the rows defend, if each side has a direction, as in `Defense → Attack ↓`.
    fn pointed(&self) -> Option<bool> {
        let (defends, down) = self.sides.first().zip(self.directions.first())?;
        (self.sides.len() == self.directions.len()).then_some(defends == down)
    }

    /// Whether the side defends, if the label names one and says nothing else.
    fn lone_side(&self) -> Option<bool> {
        (self.sides.len() == 1 && !self.has_other_words).then(|| self.sides[0])
    }
}

/// `over` holds the cells above the header's types, and `beside` those left of the rows' names.
pub(super) fn rows_defend<'a, 's: 'a>(
    corner: &Name,
    over: &[Name],
    mut beside: impl Iterator<Item = &'a Name<'s>>,
    problems: &mut Problems,
) -> bool {
    let text = &*corner.value;
    let whole = Label::of(text);
    let halves = text.split_once(['\\', '/', '|']).map(|(a, b)| [a, b].map(Label::of));
    let pointed = whole.pointed().or_else(|| halves.iter().flatten().find_map(Label::pointed));
    // A backslash draws the corner's diagonal, with the rows below it.
    let diagonal = halves.as_ref().filter(|_| text.contains('\\')).and_then(|[rows, columns]| {
        rows.sides.first().copied().or(columns.sides.first().map(|defends| !defends))
    });
    let lone_side = |cell: &Name| Label::of(&cell.value).lone_side();
    let headed = || match Vec::from_iter(over.iter().filter_map(lone_side))[..] {
        [columns_defend] => Some(!columns_defend),
        _ => beside.find_map(lone_side),
    };
    if let Some(certain) = pointed.or(diagonal).or_else(headed) {
        return certain;
    }
    if whole.sides.first() != Some(&true) {
        return false;
    }
    let likely = whole.lone_side().is_some() || (halves.is_some() && whole.sides.len() == 2);
    let side = if likely { "defending" } else { "attacking" };
    let message = format!("this corner is unclear; the rows are read as the {side} types");
    let help = "write `Attacker \\ Defender` if the rows attack, or `Defender \\ Attacker`";
    problems.warn(corner.warning(message).help(help));
    likely
}
