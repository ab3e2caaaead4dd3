//! Reads `types.txt`. It lists each type from the defender's side, and a chart's rows attack.

use super::sections::Section;
use crate::Source;
use crate::facts::draft::{Cells, ChartDraft, ChartRow, SpeciesDraft};
use crate::facts::place::At;
use crate::facts::problems::Problems;
use crate::term::Span;
use rustc_hash::{FxHashMap, FxHashSet};

/// The lists of a type's section, each of the attackers that deal this multiplier to it, in the
/// order in which the game looks at them.
const EFFECTS: [(&str, f64); 3] = [("Weaknesses", 2.0), ("Resistances", 0.5), ("Immunities", 0.0)];

/// The chart of the types that are real, or that one of `species` has.
pub(super) fn chart<'s>(
    origin: &'s Source,
    sections: &[Section<'s>],
    species: &[SpeciesDraft],
    problems: &mut Problems,
) -> ChartDraft<'s> {
    let owned = species.iter().flat_map(|species| species.types.iter().flatten());
    let owned: FxHashSet<_> = owned.map(|name| &*name.value).collect();
    let (mut unused, mut kept) = (FxHashSet::default(), Vec::new());
    for section in sections {
        let (name, flag) = (section.name(), section.list("IsPseudoType", problems));
        let pseudo = flag.iter().any(|flag| ["true", "yes", "y", "1"].contains(&&*flag.value));
        match pseudo && !owned.contains(&*name.value) {
            true => unused.extend([name.value]),
            false => kept.push((name, section)),
        }
    }
    let positions: FxHashMap<_, _> =
        kept.iter().map(|(name, _)| &*name.value).zip(0_usize..).collect();
    let mut rows = vec![Vec::new(); kept.len()];
    let mut unknown = Vec::new();
    for (defending, section) in &kept {
        let mut listed = FxHashMap::default();
        for (key, multiplier) in EFFECTS {
            let attackers = section.list(key, problems).into_iter();
            for attacking in attackers.filter(|name| !unused.contains(&name.value)) {
                if let Some(&first) = listed.get(&attacking.value) {
                    if first != key {
                        problems.warn(attacking.warning(format!(
                            "`{}` is among both the {first} and the {key} of `{}`; as in the \
                             game, the {first} count",
                            attacking.value, defending.value
                        )));
                    }
                    continue;
                }
                listed.insert(attacking.value.clone(), key);
                let cell =
                    (attacking.with(defending.value.clone()), attacking.with(multiplier.into()));
                match positions.get(&*attacking.value) {
                    Some(&row) => rows[row].push(cell),
                    None => unknown.push(ChartRow { attacking, cells: Cells::Named(Vec::new()) }),
                }
            }
        }
    }
    let types = kept.iter().map(|(name, _)| name.clone());
    let rows = types
        .clone()
        .zip(rows)
        .map(|(attacking, cells)| ChartRow { attacking, cells: Cells::Named(cells) });
    // Validation reports the rows of unknown types, with a suggestion.
    ChartDraft::Written {
        types: At::new(types.collect(), origin, Span::default()),
        rows: rows.chain(unknown).collect(),
    }
}
