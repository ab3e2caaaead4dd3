//! `lineup` and `coverage`: advice on teams, by the bundled fight.

use super::print::conclude;
use crate::Result;
use crate::balance::{self, Pick};
use crate::battle::Battles;
use crate::cli::shared::arguments::{find_all, species_at_level};
use crate::cli::shared::cells::{columns, count, listed, rounder};
use crate::cli::shared::{Context, Format};
use crate::export::{Cell, Kind};
use crate::facts::{SpeciesId, TypeId};
use std::io::Write;

pub(super) fn lineup(
    trainer: &str,
    owned: &[String],
    battles: &Battles,
    context: &Context,
) -> Result<()> {
    use Kind::{Float, Int, Symbol};
    let (facts, float) = (battles.facts(), rounder(context, 2)?);
    let trainer = facts.find_trainer(trainer)?;
    let owned = find_all(owned, |text| match facts.get_species(text) {
        Some(species) => Ok((species, None)),
        None => species_at_level(facts, text).map(|(species, level)| (species, Some(level))),
    })?;
    let team = balance::choose_team(battles, trainer, &owned)?;
    let columns = columns(&[
        ("slot", Int),
        ("enemy", Symbol),
        ("enemy_level", Int),
        ("pokemon", Symbol),
        ("evolved", Symbol),
        ("level", Int),
        ("hp", Float),
        ("result", Symbol),
    ]);
    context.print_rows("lineup", &columns, |rows| {
        team.iter().try_for_each(|pick @ &Pick { slot, fight, levels, .. }| {
            let ids = [owned[pick.owned].0, fight.species[0], fight.species[1]];
            let [name, evolved, enemy] = ids.map(|id| Cell::Symbol(&facts[id].name));
            let ([level, enemy_level], hp) = (levels.map(Cell::from), float(fight.hp[0]));
            let result = if pick.won() { "win" } else { "loss" }.into();
            rows.row(&[count(slot), enemy, enemy_level, name, evolved, level, hp, result])
        })
    })?;
    let (won, slots) = (team.iter().filter(|pick| pick.won()).count(), facts[trainer].team.len());
    let short = if team.len() < slots { ", with too few creatures for every slot" } else { "" };
    conclude(context, &format!("Bouts won: {won} of {slots}{short}."))
}

pub(super) fn coverage(team: &[SpeciesId], battles: &Battles, context: &Context) -> Result<()> {
    use Kind::{Float, Int, Symbol};
    let (coverage, chart) = (balance::coverage(battles, team), battles.facts().chart());
    let names =
        |ids: &mut dyn Iterator<Item = TypeId>| Vec::from_iter(ids.map(|id| chart.name(id)));
    let (unhit, weak_to) = (names(&mut coverage.cannot_hit_hard()), names(&mut coverage.weak_to()));
    let best = coverage.best_addition().map(|id| chart.name(id));
    if context.format == Some(Format::Json) {
        let json = crate::output::json::coverage(&coverage, chart);
        return context.print(|out| Ok(writeln!(out, "{json}")?));
    }
    let columns = columns(&[
        ("type", Symbol),
        ("best_hit", Float),
        ("weak", Int),
        ("resistant", Int),
        ("help", Int),
    ]);
    context.print_rows("coverage", &columns, |rows| {
        coverage.types.iter().try_for_each(|entry| {
            let (weak, resistant) = (count(entry.weak), count(entry.resistant));
            rows.row(&[
                chart.name(entry.id).into(),
                entry.best_hit.into(),
                weak,
                resistant,
                entry.help.into(),
            ])
        })
    })?;
    let [unhit, weak_to, best] = [&unhit, &weak_to, best.as_slice()].map(listed);
    conclude(
        context,
        &format!("Cannot hit hard: {unhit}\nWeak to: {weak_to}\nWould help most: {best}"),
    )
}
