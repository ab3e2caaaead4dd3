//! The name by which rules know a column or a sheet, and headers that take two rows.

use super::number;

/// `sp_atk` for `Sp. Atk` and for `SpAtk`.
#[doc(hidden)]
pub fn snake_case(heading: &str) -> String {
    if heading.trim() == "#" {
        return "number".into();
    }
    let (mut name, mut last) = (String::new(), ' ');
    for letter in heading.chars() {
        if letter.is_alphanumeric() {
            let starts_word =
                !last.is_alphanumeric() || (last.is_lowercase() && letter.is_uppercase());
            name.extend((starts_word && !name.is_empty()).then_some('_'));
            name.extend(letter.to_lowercase());
        }
        last = letter;
    }
    name
}

/// Whether a heading is that of a row's own name, as `displayName` is and `spriteName` is not.
#[doc(hidden)]
pub fn is_own_name(heading: &str) -> bool {
    let kinds = "display full short internal english localized entrant species pokemon creature \
        monster enemy unit hero character champion fighter ship card";
    let name = snake_case(heading).replace('_', "");
    name.strip_suffix("name").is_some_and(|of| of.is_empty() || kinds.split(' ').any(|it| it == of))
}

/// The headings of a header that takes these two rows, if it does. `below` is the row after them.
///
/// `Attack` runs across `Melee` and `Ranged` in the upper row, and gives `Attack Melee`. A lower
/// heading that is no repeat stays as it is if it `stands_alone`, if the upper one only says that
/// these are stats, or if the lower row would be a whole header by itself.
#[doc(hidden)]
pub fn join_headings(
    [upper, lower, below]: [&[&str]; 3],
    stands_alone: impl Fn(&str) -> bool,
) -> Option<Vec<String>> {
    fn text<'t>(row: &[&'t str], column: usize) -> &'t str {
        row.get(column).copied().unwrap_or("")
    }
    let (up, low) = (|at| text(upper, at), |at| text(lower, at));
    let width = upper.len().max(lower.len());
    let takes_both = |at: usize| !up(at).is_empty() && ["", up(at)].contains(&low(at));
    // For each column, the one at which its upper heading starts.
    let mut groups: Vec<Option<usize>> = Vec::new();
    for at in 0..width {
        let group = if up(at).is_empty() { groups.last().copied().flatten() } else { Some(at) };
        groups.push(group.filter(|_| !low(at).is_empty() && !takes_both(at)));
    }
    let mut uses = rustc_hash::FxHashMap::<_, usize>::default();
    lower.iter().for_each(|heading| *uses.entry(heading).or_default() += 1);
    let is_repeat = |at: usize| groups[at].is_some() && uses[&low(at)] > 1;
    let is_crossed = |at: &usize| groups[*at].is_some_and(|group| group < *at);
    let first = (0..width).find(|&at| !text(below, at).is_empty())?;
    let has_numbers = |row: &[&str]| row.iter().any(|text| number(text).is_some());
    let is_header = match takes_both(first) {
        true => up(first) == low(first) || !has_numbers(lower),
        false => up(first).is_empty() && (0..width).any(is_repeat) && !has_numbers(lower),
    };
    if !is_header || has_numbers(upper) || !(0..width).any(|at| is_crossed(&at)) {
        return None;
    }
    let is_vague = |heading: &str| {
        let words = ["stat", "stats", "statistics", "attributes", "base"];
        snake_case(heading).rsplit('_').next().is_some_and(|last| words.contains(&last))
    };
    let heading = |at: usize| match groups[at] {
        Some(group)
            if is_repeat(at)
                || (takes_both(first) && !is_vague(up(group)) && !stands_alone(low(at))) =>
        {
            format!("{} {}", up(group), low(at))
        }
        _ if low(at).is_empty() => up(at).to_owned(),
        _ => low(at).to_owned(),
    };
    Some((0..width).map(heading).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn headings_become_lower_snake_case() {
        let headings = ["Sp. Atk", "SpAtk", " HP ", "Type 1", "Cost (gold)", "Größe", "#", "crit%"];
        let names = ["sp_atk", "sp_atk", "hp", "type_1", "cost_gold", "größe", "number", "crit"];
        assert_eq!(headings.map(super::snake_case), names);
    }
}
