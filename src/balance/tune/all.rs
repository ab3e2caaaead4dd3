//! Few and small changes that even out every score.

use super::{Figure, Tuning, change, rounded, scale, spread, trial};
use crate::balance::{Contest, Record};
use crate::facts::SpeciesId;
use crate::{Error, Result};
use rustc_hash::FxHashSet;

/// How many values of one stat [`even_out`] tries for one entrant in one step.
const CANDIDATES: i128 = 16;

/// How many of the most lopsided entrants compete for each change.
const CONTENDERS: usize = 5;

/// A smaller change is preferred if it gains this part of what the best one does.
const NEARLY: f64 = 0.9;

/// The search ends once fresh plays have refused this many changes.
const MOST_REFUSED: usize = 5;

/// By how many standard errors fresh plays must confirm a change. Luck does so once in 200 times,
/// and so once in 40 searches.
const CONFIRMING_ERRORS: f64 = 2.576;

/// Searches for at most `most` changes to `stats` that even out the scores, each within the part
/// `within` of the old value and in the steps of [`tune`](super::tune). The contest is left with them.
///
/// It takes the most useful change that it finds among the most lopsided entrants, again and
/// again, and stops when a change gains too little. That is a search, not a proof. If the contest
/// [samples](Contest::fresh_records), fresh samples must confirm each change, and the deviations
/// before and after are theirs.
pub fn even_out(
    contest: &mut dyn Contest,
    stats: &[impl AsRef<str>],
    within: f64,
    most: usize,
) -> Result<Tuning> {
    let roster = contest.roster();
    let numeric = |stat: &str| match roster.column(stat)? {
        column if column.has_numbers() => Ok(column.name.clone()),
        column => Err(Error::input(format!("the column `{}` holds no numbers", column.name))),
    };
    let stats = Error::all(stats.iter().map(|stat| numeric(stat.as_ref())))?;
    if !(within > 0.0 && within.is_finite()) {
        return Err(Error::input("a change must be allowed some size"));
    }
    let scales = stats.iter().map(|stat| scale(roster, stat, [0.0; 2])).collect();
    let scores = scores(contest)?;
    let mut fresh = fresh_deviation(contest)?;
    let before = fresh.unwrap_or_else(|| Figure::exact(deviation(&scores)));
    let mut search = Search {
        contest,
        stats,
        scales,
        within,
        scores,
        changed: FxHashSet::default(),
        has_effect: false,
    };
    let (mut changes, mut spent) = (Vec::new(), FxHashSet::default());
    let mut unconfirmed = Vec::new();
    while changes.len() < most && unconfirmed.len() < MOST_REFUSED {
        let mut lopsided =
            Vec::from_iter(search.contest.roster().ids().filter(|id| !spent.contains(id)));
        let distance = |id: &SpeciesId| (search.scores[id.index()] - 0.5).abs();
        lopsided.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
        let mut steps = Vec::new();
        for &entrant in lopsided.iter().take(CONTENDERS) {
            let found = search.steps(entrant)?;
            spent.extend(found.is_empty().then_some(entrant));
            steps.extend(found);
        }
        let best = steps.iter().map(|step| step.gain).fold(0.0, f64::max);
        let good = steps.into_iter().filter(|step| step.gain >= NEARLY * best);
        match good.min_by(|a, b| a.size().total_cmp(&b.size()).then(b.gain.total_cmp(&a.gain))) {
            Some(step) => {
                let change = change(step.entrant, &step.stat, step.values);
                let is_made = search.take(step, &mut fresh)?;
                (if is_made { &mut changes } else { &mut unconfirmed }).push(change);
            }
            None if lopsided.is_empty() || spent.len() >= 10 * CONTENDERS + changes.len() => break,
            None => {}
        }
    }
    let has_effect = search.has_effect;
    // One entrant's stat may reach other pairs, as through a mean, so the result is measured whole.
    let after = match fresh {
        Some(after) => after,
        None => Figure::exact(deviation(&self::scores(contest)?)),
    };
    Ok(Tuning { unconfirmed, ..Tuning::new(changes, [before, after], has_effect) })
}

struct Search<'a> {
    contest: &'a mut dyn Contest,
    stats: Vec<String>,
    scales: Vec<f64>,
    within: f64,
    scores: Vec<f64>,
    /// Each cell changes at most once.
    changed: FxHashSet<(SpeciesId, String)>,
    has_effect: bool,
}

/// One possible change.
struct Step {
    entrant: SpeciesId,
    stat: String,
    values: [f64; 2],
    /// How much it lowers the standard deviation.
    gain: f64,
    scores: Vec<f64>,
}

impl Step {
    fn size(&self) -> f64 {
        (self.values[1] / self.values[0] - 1.0).abs()
    }
}

impl Search<'_> {
    /// The changes to one entrant that gain enough to be worth a line in a patch.
    fn steps(&mut self, entrant: SpeciesId) -> Result<Vec<Step>> {
        let (now, shares) = (deviation(&self.scores), self.contest.shares(entrant)?);
        let (others, mut steps) = ((shares.len() - 1).max(1) as f64, Vec::new());
        for (at, stat) in self.stats.iter().enumerate() {
            if self.changed.contains(&(entrant, stat.clone())) {
                continue;
            }
            let Some(old) = self.contest.roster().stat(entrant, stat) else { continue };
            let (reach, scale) = (old.abs() * self.within + 1e-9, self.scales[at]);
            let (low, high) = ((old - reach) * scale, (old + reach) * scale);
            let (low, high) = (low.ceil() as i64, high.floor() as i64);
            let low = if old > 0.0 { low.max(1) } else { low };
            let news = spread(low, high, CANDIDATES).into_iter().map(|new| new as f64 / scale);
            for values in news.filter(|&new| new != old).map(|new| [old, new]) {
                let tried = trial(self.contest, entrant, stat, values, |it| it.shares(entrant))?;
                self.has_effect |= tried != shares;
                let shifts = tried.iter().zip(&shares).map(|(new, old)| (new - old) / others);
                let mut scores =
                    Vec::from_iter(self.scores.iter().zip(shifts).map(|(s, by)| s - by));
                scores[entrant.index()] = Record::of_row(entrant, &tried).score;
                let gain = now - deviation(&scores);
                if gain > 0.1 * now / scores.len() as f64 {
                    steps.push(Step { entrant, stat: stat.clone(), values, gain, scores });
                }
            }
            self.contest.set_stat(entrant, stat, old)?;
        }
        Ok(steps)
    }

    /// Makes a change, unless a fresh sample does not show it to gain on `fresh`, the latest one.
    fn take(&mut self, step: Step, fresh: &mut Option<Figure>) -> Result<bool> {
        let Step { entrant, stat, values, scores, .. } = step;
        self.changed.insert((entrant, stat.clone()));
        let after = trial(self.contest, entrant, &stat, values, fresh_deviation)?;
        if after.zip(*fresh).is_some_and(|(new, old)| !new.beats(old, 0.0, CONFIRMING_ERRORS)) {
            return self.contest.set_stat(entrant, &stat, values[0]).map(|()| false);
        }
        (self.scores, *fresh) = (scores, after);
        Ok(true)
    }
}

fn fresh_deviation(contest: &mut dyn Contest) -> Result<Option<Figure>> {
    let Some(records) = contest.fresh_records(None)? else { return Ok(None) };
    let mean = |of: fn(&Record) -> f64| records.iter().map(of).sum::<f64>() / records.len() as f64;
    // Each pair's luck moves two scores, and a deviation moves by no more than the scores do.
    let largest = records.iter().map(|record| record.error).fold(0.0, f64::max);
    Ok(Some(Figure {
        value: deviation(&Vec::from_iter(records.iter().map(|record| record.score))),
        error: Some(largest * (2.0 / records.len() as f64).sqrt()),
        unfinished: mean(|record| record.unfinished),
        slack: mean(|record| record.unfinished * record.unfinished).sqrt() / 2.0,
    }))
}

fn scores(contest: &mut dyn Contest) -> Result<Vec<f64>> {
    Ok(contest.matchups()?.records(None).iter().map(|record| record.score).collect())
}

/// The standard deviation of the whole roster's scores, whose mean is always ½.
fn deviation(scores: &[f64]) -> f64 {
    let squares = scores.iter().map(|score| (score - 0.5) * (score - 0.5));
    rounded((squares.sum::<f64>() / scores.len() as f64).sqrt())
}
