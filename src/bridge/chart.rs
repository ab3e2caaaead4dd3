//! Profiles of type combinations, the eight questions and top scores, as host predicates.
//!
//! A combination is a list of type names, with repeats: `[water, water, steel]`. A number is the
//! float nearest to the exact value. A search that reaches a limit is an error, never "no answers".

use crate::chart::{Combination, Fraction, Question, Side, SideView, Top};
use crate::facts::{Chart, TypeId};
use crate::lang::{Call, Predicate};
use crate::{Diagnostic, Error, Result};
use std::sync::{Arc, OnceLock};

/// The predicates about combinations of a chart's types.
///
/// | Predicate | Answers |
/// |---|---|
/// | `defense_profile(+Types, ?Attacker, -Multiplier)` | What a combination takes |
/// | `attack_profile(+Types, ?Defender, -Multiplier)` | What it deals |
/// | `smallest_combination(?Question, -Size, -Types)` | Every smallest combination |
/// | `sized_combination(?Question, +Size, -Types)` | Every combination of one size |
/// | `question_conflict(?Question, -Entries, -Reason)` | Why a question has none |
/// | `top_combination(?Side, +Size, -Score, -Types)` | The best, for `defense` or `attack` |
/// | `top_distinct_combination(?Side, +Size, -Score, -Types)` | The same, with no type twice |
///
/// ```
/// use ludolog::lang::{Program, World};
///
/// let predicates = ludolog::bridge::chart::predicates(&ludolog::facts::Chart::gen2());
/// let mut world = World::new(&Program::builder().predicates(predicates).compile()?);
/// let mut walls = world.query::<(u32, Vec<String>)>("smallest_combination(solid_defense, N, T)")?;
/// assert_eq!(walls.next().transpose()?, Some((2, vec!["ghost".into(), "dark".into()])));
/// # Ok::<(), ludolog::Error>(())
/// ```
pub fn predicates(chart: &Chart) -> Vec<Predicate> {
    let chart = chart.clone();
    lazy_predicates(move || Ok(chart.clone()))
}

/// The same as [`predicates`], for a chart that is loaded when one of them is first called.
pub(crate) fn lazy_predicates(
    load: impl Fn() -> Result<Chart> + Send + Sync + 'static,
) -> Vec<Predicate> {
    type Answerer = fn(&Host, &mut Call) -> Result<()>;
    let answerers: [(&str, Answerer); 7] = [
        ("defense_profile(+Types, ?Attacker, -Multiplier)", |host, call| {
            host.profile(&host.defense, call)
        }),
        ("attack_profile(+Types, ?Defender, -Multiplier)", |host, call| {
            host.profile(&host.attack, call)
        }),
        ("smallest_combination(?Question, -Size, -Types)", Host::smallest),
        ("sized_combination(?Question, +Size, -Types)", Host::sized),
        ("question_conflict(?Question, -Entries, -Reason)", Host::conflict),
        ("top_combination(?Side, +Size, -Score, -Types)", |host, call| host.top(false, call)),
        ("top_distinct_combination(?Side, +Size, -Score, -Types)", |host, call| {
            host.top(true, call)
        }),
    ];
    let shared = Arc::new((OnceLock::new(), load));
    let predicate = |(signature, answer): (&str, Answerer)| {
        let shared = shared.clone();
        Predicate::new(signature, move |call| {
            let (host, load) = &*shared;
            answer(host.get_or_init(|| load().map(Host::new)).as_ref().map_err(Error::clone)?, call)
        })
    };
    answerers.map(predicate).into()
}

struct Host {
    chart: Chart,
    defense: SideView,
    attack: SideView,
}

impl Host {
    fn new(chart: Chart) -> Self {
        let [defense, attack] =
            [Side::Defense, Side::Attack].map(|side| SideView::new(&chart, side));
        Self { chart, defense, attack }
    }

    fn profile(&self, table: &SideView, call: &mut Call) -> Result<()> {
        let names: Vec<String> = call.input(0)?;
        let members = names.iter().map(|name| Ok((self.find_type(call, 0, name)?, 1)));
        let members = members.collect::<Result<Vec<_>>>()?;
        let combination = Combination::new(members).map_err(|error| call.blame(0, error))?;
        let entries = match call.value(1) {
            Some(_) => vec![self.find_type(call, 1, &call.input::<String>(1)?)?],
            None => self.chart.type_ids().collect(),
        };
        entries.into_iter().try_for_each(|entry| {
            let multiplier = float(&table.entry(entry.index(), &combination)?)?;
            call.answer((&names, self.chart.name(entry), multiplier))
        })
    }

    fn smallest(&self, call: &mut Call) -> Result<()> {
        for (name, question) in self.questions(call)? {
            let Some(found) = question.solve()? else { continue };
            self.list(&name, &question, found.size(), call)?;
        }
        Ok(())
    }

    fn sized(&self, call: &mut Call) -> Result<()> {
        let size = call.input(1)?;
        self.questions(call)?
            .iter()
            .try_for_each(|(name, question)| self.list(name, question, size, call))
    }

    fn list(&self, name: &str, question: &Question<'_>, size: u32, call: &mut Call) -> Result<()> {
        question
            .combinations(size)
            .try_for_each(|found| call.answer((name, size, self.names(&found?))))
    }

    fn conflict(&self, call: &mut Call) -> Result<()> {
        for (name, question) in self.questions(call)? {
            let Some(conflict) = question.conflict()? else { continue };
            let entries: Vec<_> = conflict.entries.iter().map(|&id| self.chart.name(id)).collect();
            call.answer((name, entries, conflict.to_string()))?;
        }
        Ok(())
    }

    fn top(&self, distinct: bool, call: &mut Call) -> Result<()> {
        let size = call.input(1)?;
        for name in chosen(call, "side", vec!["defense".to_owned(), "attack".to_owned()])? {
            let side = if name == "defense" { Side::Defense } else { Side::Attack };
            let mut top = Top::new(&self.chart, side, size);
            if distinct {
                top.distinct();
            }
            let best = top.solve().map_err(|error| call.blame(1, error))?;
            for found in &best.combinations {
                call.answer((&name, size, float(&best.score)?, self.names(found)))?;
            }
        }
        Ok(())
    }

    /// The questions that the first argument allows, named as symbols: `best_defense`.
    fn questions(&self, call: &Call) -> Result<Vec<(String, Question<'_>)>> {
        let names = chosen(
            call,
            "question",
            Question::names().map(|name| name.replace('-', "_")).collect(),
        )?;
        names
            .into_iter()
            .map(|name| Question::named(&self.chart, &name).map(|asked| (name, asked)))
            .collect()
    }

    /// A type that is written in any case, or that a variable holds exactly.
    fn find_type(&self, call: &Call, argument: usize, name: &str) -> Result<TypeId> {
        let found = match call.is_written(argument) {
            true => self.chart.find_type(name),
            false => {
                let exact = self.chart.get_type(name).filter(|&id| self.chart.name(id) == name);
                exact.ok_or_else(|| Error::input(format!("no type is named `{name}`")))
            }
        };
        found.map_err(|error| call.blame(argument, error))
    }

    fn names(&self, combination: &Combination) -> Vec<&str> {
        let repeat =
            |&(id, count): &(TypeId, u32)| std::iter::repeat_n(self.chart.name(id), count as usize);
        combination.members().iter().flat_map(repeat).collect()
    }
}

/// The one of `names` that the first argument gives, or all of them if it is open.
fn chosen(call: &Call, what: &str, names: Vec<String>) -> Result<Vec<String>> {
    if call.value(0).is_none() {
        return Ok(names);
    }
    let given: String = call.input(0)?;
    if let Some(name) = names.iter().find(|name| name.eq_ignore_ascii_case(&given)) {
        return Ok(vec![name.clone()]);
    }
    let error = Diagnostic::error(format!("no {what} is named `{given}`"))
        .suggest(&given, names.iter().map(String::as_str))
        .note(format!("the {what}s are {}", names.join(", ")));
    Err(call.blame(0, error.into()))
}

fn float(exact: &Fraction) -> Result<f64> {
    let float = exact.to_f64();
    // Rounding to 0 would invent an immunity.
    if float.is_infinite() || float == 0.0 && *exact != 0.into() {
        return Err(Error::limit("a multiplier is beyond the range of a float, 5e-324 to 1.8e308"));
    }
    Ok(float)
}
