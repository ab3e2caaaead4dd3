//! The headings under which people write a name, a type, a stat or an evolution.

/// The headers that a column may have, best first, as [`key`] spells them.
pub(super) type Field = &'static [&'static str];

pub(super) const NAME: Field = &[
    "name",
    "species",
    "pokemon",
    "creature",
    "monster",
    "speciesname",
    "pokemonname",
    "creaturename",
];
pub(super) const FIRST_TYPE: Field = &[
    "type",
    "type1",
    "types",
    "typei",
    "primarytype",
    "element",
    "element1",
    "elements",
    "typing",
    "typing1",
    "typings",
    "primarytyping",
];
pub(super) const SECOND_TYPE: Field =
    &["type2", "typeii", "secondarytype", "secondtype", "element2", "typing2", "secondarytyping"];
pub(super) const FORM: Field =
    &["form", "forme", "formname", "forms", "alternateform", "alternateformname", "variant"];
pub(super) const HP: Field = &["hp", "basehp", "health", "hitpoints", "healthpoints"];
pub(super) const ATTACK: Field = &["attack", "atk", "baseattack", "baseatk", "att"];
pub(super) const DEFENSE: Field =
    &["defense", "defence", "def", "basedefense", "basedefence", "basedef"];
pub(super) const EVOLVES_TO: Field = &[
    "evolvesto",
    "evolvesinto",
    "evolveto",
    "evolveinto",
    "nextevolution",
    "evolution",
    "evolves",
];
pub(super) const EVOLVES_FROM: Field =
    &["evolvesfrom", "evolvedfrom", "evolvefrom", "preevolution", "prevo"];
pub(super) const LEVEL: Field = &["level", "minlevel", "minimumlevel", "atlevel", "lvl", "lv"];
pub(super) const EVOLUTION_LEVEL: Field = &[
    "evolutionlevel",
    "evolvelevel",
    "evolveslevel",
    "evolevel",
    "evolvesat",
    "evolveat",
    "evolvesatlevel",
    "evolveatlevel",
];
pub(super) const FROM: Field = &["from", "evolvesfrom", "species", "pokemon", "name"];
pub(super) const TO: Field = &["to", "into", "evolvesto", "evolvesinto", "evolved", "evolution"];

pub(super) const SPECIES: [Field; 5] = [NAME, FIRST_TYPE, HP, ATTACK, DEFENSE];

/// Which of Hp, Attack and Defense a heading stands for, if any.
pub(crate) fn fight_stat(heading: &str) -> Option<usize> {
    let key = key(heading);
    [HP, ATTACK, DEFENSE].iter().position(|field| field.contains(&&*key))
}

/// Whether a heading is that of a column of types.
pub(crate) fn is_type(heading: &str) -> bool {
    let key = key(heading);
    [FIRST_TYPE, SECOND_TYPE].iter().any(|field| field.contains(&&*key))
}

/// Whether a heading is that of a column about evolution.
pub(super) fn is_evolution(heading: &str) -> bool {
    let key = key(heading);
    [EVOLVES_TO, EVOLVES_FROM, EVOLUTION_LEVEL].iter().any(|field| field.contains(&&*key))
}

/// A header without its case, its punctuation, or a remark in brackets.
pub(super) fn key(header: &str) -> String {
    let bare = header.split(['(', '[']).next().filter(|bare| !bare.is_empty()).unwrap_or(header);
    bare.to_lowercase().replace('é', "e").replace(|c: char| !c.is_alphanumeric(), "")
}
