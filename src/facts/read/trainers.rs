//! Reads a table of trainers and their teams.

use super::forms::Forms;
use super::known::Known;
use super::sheet::without_prefix;
use super::sheet::{self, Sheet, is_nothing, items, whole};
use crate::facts::draft::{Draft, TrainerDraft};
use crate::facts::headings::FORM;
use crate::facts::headings::Field;
use crate::facts::problems::LeftOut;
use crate::{Result, Source};

pub(super) const TRAINER: Field = &["trainer", "trainername", "name"];
const MEMBER: Field = &["species", "pokemon", "creature", "monster", "member", "team"];
const MEMBER_LEVEL: Field = &["level", "levels", "lvl", "lv"];

/// A row holds one member, several in numbered columns, or lists of them. A trainer's later rows
/// repeat the name or leave it blank.
pub(super) fn read<'s>(source: &'s Source, forms: &Forms, draft: &mut Draft<'s>) -> Result<()> {
    let Draft { problems, trainers, species, .. } = draft;
    let known = Known::of(species.iter().map(|species| &*species.name.value));
    let (sheet, [name]) = Sheet::read(source, [TRAINER], problems)?;
    let [members, levels, member_forms] =
        [MEMBER, MEMBER_LEVEL, FORM].map(|field| numbered_columns(&sheet, field));
    if members.is_empty() || members.len() != levels.len() {
        let error =
            sheet.header.0[0].error("the header needs a `level` column for each `species` column");
        return Err(error
            .help("use `trainer`, `species`, `level`, with a row for each member")
            .into());
    }
    let slot = sheet.column(&["slot", "order", "position"], problems);
    let mut teams = Vec::new();
    let (mut numbers, mut current) = (rustc_hash::FxHashMap::default(), None);
    for row in &sheet.rows {
        if sheet::is_total(row.text(name)) && row.text(members[0]).is_empty() {
            problems.leave_out(LeftOut::Rows, &row.get(name));
            continue;
        }
        if current.is_none() || !row.text(name).is_empty() {
            current = Some(*numbers.entry(row.text(name).to_lowercase()).or_insert_with(|| {
                teams.push((row.get(name), Vec::new()));
                teams.len() - 1
            }));
        }
        let team = &mut teams[current.expect("set by the first row")].1;
        let slot = slot.map_or(0.0, |slot| whole(&row.get(slot), "the slot", problems).value);
        for (index, (&member, &level)) in members.iter().zip(&levels).take(row.0.len()).enumerate()
        {
            let form = member_forms.get(index).filter(|_| member_forms.len() == members.len());
            let form = form.map_or("", |&form| row.text(form));
            let (member, level) = (row.get(member), row.get(level));
            if is_nothing(&member.value) && is_nothing(&level.value) {
                continue;
            }
            let members = if member.value.is_empty() { vec![member] } else { known.split(member) };
            let listed = members.len() != 1 || level.value.starts_with('[');
            let levels = if listed { items(&level) } else { vec![level.clone()] };
            if members.len() != levels.len() {
                problems.add(level.error("give one level for each member of the team"));
            }
            let levels =
                levels.iter().map(|level| whole(&without_prefix(level), "the level", problems));
            let members = members.into_iter().map(|member| forms.find(member, form));
            team.extend(members.zip(levels).map(|member| (slot, member)));
        }
    }
    for (name, mut team) in teams {
        if team.is_empty() {
            problems.leave_out(LeftOut::Rows, &name);
            continue;
        }
        team.sort_by(|a, b| a.0.total_cmp(&b.0));
        trainers.push(TrainerDraft {
            name,
            team: team.into_iter().map(|(_, member)| member).collect(),
        });
    }
    Ok(())
}

/// The columns such as `species`, or `species 1` and `species 2`, in the order of their numbers.
fn numbered_columns(sheet: &Sheet, field: Field) -> Vec<usize> {
    let numbered = sheet.keys.iter().enumerate().filter_map(|(column, key)| {
        let word = key.trim_end_matches(|c: char| c.is_ascii_digit());
        field.contains(&word).then(|| (key[word.len()..].parse().unwrap_or(0_u32), column))
    });
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort_unstable();
    numbered.into_iter().map(|(_, column)| column).collect()
}
