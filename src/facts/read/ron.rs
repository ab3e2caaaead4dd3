//! Reads the native format.
//!
//! `serde` checks the shape. Names and numbers are kept as slices of the text, which gives each its
//! place and lets every bad one be reported. That parses each three times, so the long lists are
//! first tried as plain strings and integers, which is enough for a file with no mistake.

use super::ron_columns;
use super::spreadsheet::Needs;
use crate::facts::columns::FIGHT_STATS;
use crate::facts::draft::{
    Cells, ChartDraft, ChartRow, Draft, EvolutionDraft, MechanicsDraft, SpeciesDraft, TrainerDraft,
};
use crate::facts::multiplier::Multiplier;
use crate::facts::place::{At, Name, Number};
use crate::facts::problems::Problems;
use crate::facts::{Chart, Facts, validate};
use crate::term::{Span, read_ron};
use crate::{Result, Source};
use ron::value::RawValue;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use std::borrow::Cow;
use std::marker::PhantomData;

/// The newest version. It added `columns`, and let a roster leave out types and stats.
const VERSION: u32 = 2;

#[derive(Deserialize)]
#[serde(rename = "Facts", deny_unknown_fields)]
struct File<'s, N, I> {
    #[serde(borrow)]
    version: &'s RawValue,
    #[serde(default)]
    mechanics: MechanicsEntry<'s>,
    chart: Option<ChartEntry<'s>>,
    #[serde(default = "Vec::new")]
    species: Vec<SpeciesEntry<N, I>>,
    #[serde(default = "Vec::new")]
    evolutions: Vec<EvolutionEntry<N, I>>,
    #[serde(default)]
    trainers: Vec<TrainerEntry<'s>>,
}

/// All that can be read of a file of another version.
#[derive(Deserialize)]
#[serde(rename = "Facts")]
struct AnyFile<'s> {
    #[serde(borrow)]
    version: &'s RawValue,
}

#[derive(Default, Deserialize)]
#[serde(rename = "Mechanics", deny_unknown_fields, default)]
struct MechanicsEntry<'s> {
    #[serde(borrow)]
    growth: GrowthEntry<'s>,
    damage_scale: Option<&'s RawValue>,
    damage_base: Option<&'s RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename = "Growth", deny_unknown_fields, default)]
struct GrowthEntry<'s> {
    #[serde(borrow)]
    hp: Option<&'s RawValue>,
    attack: Option<&'s RawValue>,
    defense: Option<&'s RawValue>,
}

#[derive(Deserialize)]
#[serde(rename = "Species", deny_unknown_fields)]
struct SpeciesEntry<N, I> {
    name: N,
    types: Option<Vec<N>>,
    hp: Option<I>,
    attack: Option<I>,
    defense: Option<I>,
    #[serde(default)]
    columns: ron_columns::Cells,
}

#[derive(Deserialize)]
#[serde(rename = "Evolution", deny_unknown_fields)]
struct EvolutionEntry<N, I> {
    from: N,
    to: N,
    level: I,
}

#[derive(Deserialize)]
#[serde(rename = "Trainer", deny_unknown_fields)]
struct TrainerEntry<'s> {
    #[serde(borrow)]
    name: &'s RawValue,
    team: Vec<(&'s RawValue, &'s RawValue)>,
}

/// The name of a bundled chart, or a map of rows.
type ChartEntry<'s> = NameOrMap<'s, NameOrMap<'s, &'s RawValue>>;

/// A map keeps its order and its repeated keys.
enum NameOrMap<'s, V> {
    Name(&'s str),
    Map(Vec<(&'s RawValue, V)>),
}

impl<'de: 's, 's, V: Deserialize<'de>> Deserialize<'de> for NameOrMap<'s, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<'s, V>(PhantomData<NameOrMap<'s, V>>);

        impl<'de: 's, 's, V: Deserialize<'de>> Visitor<'de> for Either<'s, V> {
            type Value = NameOrMap<'s, V>;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(r#"a chart such as {"fire": {"grass": 2}, "grass": {}} or "gen6""#)
            }

            fn visit_borrowed_str<E>(self, name: &'de str) -> Result<Self::Value, E> {
                Ok(NameOrMap::Name(name))
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let entries = std::iter::from_fn(|| map.next_entry().transpose());
                entries.collect::<Result<_, _>>().map(NameOrMap::Map)
            }
        }

        deserializer.deserialize_any(Either(PhantomData))
    }
}

pub(super) fn read(source: &Source) -> Result<Draft<'_>> {
    read_for(source, Needs::Fight)
}

/// With less than a fight's needs, the stats that are given become columns.
pub(super) fn read_for(source: &Source, needs: Needs) -> Result<Draft<'_>> {
    read_as(source, needs, Reader::name, Reader::number)
}

pub(super) fn facts(source: &Source) -> Result<Facts> {
    quickly(source).or_else(|_| validate::facts(read(source)?))
}

/// Gives the same facts as [`read`] would, or fails with errors that are not fit to show.
fn quickly(source: &Source) -> Result<Facts> {
    let name = |_: &mut _, text| At::nowhere(Cow::Borrowed(text));
    validate::facts(read_as(source, Needs::Fight, name, |_, number: u32| {
        At::nowhere(number.into())
    })?)
}

/// Reads a file whose long lists hold names of type `N` and numbers of type `I`.
fn read_as<'s, N: Deserialize<'s>, I: Deserialize<'s>>(
    source: &'s Source,
    needs: Needs,
    name: fn(&mut Reader<'s>, N) -> Name<'s>,
    number: fn(&mut Reader<'s>, I) -> Number<'s>,
) -> Result<Draft<'s>> {
    let mut reader = Reader { source, problems: Problems::default() };
    let file = read_ron::<File<N, I>>(source);
    match &file {
        Ok(file) => reader.version(file.version)?,
        Err(_) => {
            read_ron::<AnyFile>(source).map_or(Ok(()), |file| reader.version(file.version))?
        }
    }
    let file = file?;
    let MechanicsEntry { growth, damage_scale, damage_base } = file.mechanics;
    let mut setting = |raw: Option<_>| raw.map(|raw| reader.number(raw));
    let mechanics = MechanicsDraft {
        growth: [growth.hp, growth.attack, growth.defense].map(&mut setting),
        damage_scale: setting(damage_scale),
        damage_base: setting(damage_base),
    };
    let mut columns = ron_columns::Gathered::default();
    let species = Vec::from_iter(file.species.into_iter().map(|mut entry| {
        let own = name(&mut reader, entry.name);
        let types = entry.types.into_iter().flatten().map(|each| name(&mut reader, each)).collect();
        let mut fields = FIGHT_STATS.iter();
        let stats = [entry.hp, entry.attack, entry.defense].map(|stat| {
            let (field, stat) = (fields.next(), stat.map(|stat| number(&mut reader, stat)));
            let field = field.expect("there are three");
            match (needs, stat) {
                (Needs::Fight, Some(stat)) => return stat,
                (Needs::Fight, None) => {
                    reader.problems.add(own.error(format!("`{}` has no `{field}`", own.value)));
                }
                (Needs::Types, stat) => stat.iter().for_each(|n| entry.columns.add(field, n.value)),
            }
            At::nowhere(1.0)
        });
        columns.add(&own, entry.columns, &mut reader.problems);
        SpeciesDraft { name: own, types: Some(types), stats }
    }));
    let evolutions = Vec::from_iter(file.evolutions.into_iter().map(|entry| EvolutionDraft {
        from: name(&mut reader, entry.from),
        to: name(&mut reader, entry.to),
        level: number(&mut reader, entry.level),
    }));
    Ok(Draft {
        origin: Some(source),
        mechanics,
        chart: file.chart.map(|chart| reader.chart(chart)),
        species,
        columns: columns.finish(),
        evolutions,
        trainers: file.trainers.into_iter().map(|entry| reader.trainer(entry)).collect(),
        problems: reader.problems,
    })
}

struct Reader<'s> {
    source: &'s Source,
    problems: Problems,
}

impl<'s> Reader<'s> {
    fn text(&self, raw: &'s RawValue) -> At<'s, &'s str> {
        // Trimming comments takes another parse, and few values have one beside them.
        let commented = raw.get_ron().contains('/');
        At::slice(self.source, if commented { raw.trim() } else { raw }.get_ron().trim())
    }

    fn version(&self, raw: &'s RawValue) -> Result<()> {
        let version = self.text(raw);
        if version.value.parse().is_ok_and(|version| (1..=VERSION).contains(&version)) {
            return Ok(());
        }
        let error =
            version.error(format!("fact files of version {} cannot be read", version.value));
        Err(error.note(format!("this release of ludolog reads versions 1 to {VERSION}")).into())
    }

    fn name(&mut self, raw: &'s RawValue) -> Name<'s> {
        let text = self.text(raw);
        text.with(string(text.value).unwrap_or_else(|| {
            self.problems.add(text.error("expected a name in double quotes"));
            text.value.into()
        }))
    }

    fn number(&mut self, raw: &'s RawValue) -> Number<'s> {
        let text = self.text(raw);
        text.with(number(text.value).unwrap_or_else(|| {
            self.problems.add(text.error("expected a number"));
            1.0
        }))
    }

    fn multiplier(&mut self, raw: &'s RawValue) -> At<'s, Multiplier> {
        let text = self.text(raw);
        let parsed = Multiplier::parse(&string(text.value).unwrap_or(text.value.into()));
        text.with(parsed.or_else(|| number(text.value).map(Multiplier::from)).unwrap_or_else(
            || {
                self.problems.add(text.error(r#"expected a multiplier, such as 0.5 or "1/3""#));
                Multiplier::NEUTRAL
            },
        ))
    }

    fn chart(&mut self, entry: ChartEntry<'s>) -> ChartDraft<'s> {
        let rows = match entry {
            NameOrMap::Map(rows) => rows,
            NameOrMap::Name(name) => {
                return Chart::bundled(name).map(ChartDraft::Ready).unwrap_or_else(|| {
                    let error =
                        At::slice(self.source, name).error(format!("unknown chart `{name}`"));
                    let known = Chart::BUNDLED.join("`, `");
                    self.problems.add(error.help(format!("the bundled charts are `{known}`")));
                    ChartDraft::Unreadable
                });
            }
        };
        let rows = rows.into_iter().map(|(name, cells)| self.row(name, cells)).collect();
        ChartDraft::of_rows(&At::new((), self.source, Span::default()), rows)
    }

    fn row(&mut self, attacking: &'s RawValue, cells: NameOrMap<'s, &'s RawValue>) -> ChartRow<'s> {
        let cells = match cells {
            NameOrMap::Map(cells) => cells,
            NameOrMap::Name(text) => {
                self.problems.add(
                    At::slice(self.source, text).error(r#"expected a row, such as {"grass": 2}"#),
                );
                Vec::new()
            }
        };
        let cells = cells.into_iter().map(|(name, cell)| (self.name(name), self.multiplier(cell)));
        ChartRow { cells: Cells::Named(cells.collect()), attacking: self.name(attacking) }
    }

    fn trainer(&mut self, entry: TrainerEntry<'s>) -> TrainerDraft<'s> {
        let team =
            entry.team.into_iter().map(|(name, level)| (self.name(name), self.number(level)));
        TrainerDraft { team: team.collect(), name: self.name(entry.name) }
    }
}

fn string(ron: &str) -> Option<Cow<'_, str>> {
    match ron.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => Some(plain.into()),
        _ => ron::from_str::<String>(ron).ok().map(Cow::from),
    }
}

fn number(ron: &str) -> Option<f64> {
    let integer = || match ron::from_str(ron) {
        Ok(ron::Value::Number(number)) => Some(number.into_f64()),
        _ => None,
    };
    ron.parse().or_else(|_| ron::from_str(ron)).ok().or_else(integer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_reads_quickly_reads_the_same_with_places() {
        let sample = r##"(version: 1, evolutions: [(from: "a", to: r#"b"#, level: 0x10)], species: [
            (name: "a", types: ["ice" /* cold */, "bug"], hp: 1_0, attack: +20, defense: 030),
            (name: "b", types: ["ice"], hp: 11u32, attack: 0b11, defense: 12, // sturdy
        )])"##;
        let (mut random, mut read_quickly) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..1_000 {
            let mut text = sample.to_owned();
            text.insert(random.usize(..text.len()), *random.choice(b" 01_./e").unwrap() as char);
            let source = Source::from(text);
            if let Ok(facts) = quickly(&source) {
                assert_eq!(facts, read(&source).and_then(validate::facts).unwrap());
                read_quickly += 1;
            }
        }
        assert!(read_quickly > 50, "{read_quickly}");
    }
}
