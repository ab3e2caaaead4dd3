//! Puts the facts of a game into a draft.

use super::clauses::Clause;
use super::data::{self, Term, TermKind};
use crate::Source;
use crate::facts::draft::{
    Cells, ChartDraft, ChartRow, Draft, EvolutionDraft, SpeciesDraft, TrainerDraft,
};
use crate::facts::multiplier::Multiplier;
use crate::facts::place::{At, Name, Number};

pub(super) struct Reader<'s> {
    /// The file of the fact that is being read.
    source: &'s Source,
    pub draft: Draft<'s>,
    types: Option<At<'s, Vec<Name<'s>>>>,
    rows: Vec<ChartRow<'s>>,
}

impl<'s> Reader<'s> {
    pub(super) fn new(draft: Draft<'s>, source: &'s Source) -> Self {
        Self { source, draft, types: None, rows: Vec::new() }
    }

    /// Reads a clause that has the name and arity of one of the relations.
    pub(super) fn fact(&mut self, source: &'s Source, fact: &Clause) {
        self.source = source;
        let Some(args) = self.draft.problems.keep(data::arguments(source, fact.head())) else {
            return self.skip(source, fact);
        };
        let clause = &Term { kind: TermKind::Other, span: fact.span() };
        match (fact.signature().0, &args[..]) {
            ("pokemon_stats", [name, types, hp, attack, defense]) => {
                let types = self.list(types, Self::name);
                let stats = [hp, attack, defense].map(|stat| self.number(stat));
                let name = self.name(name);
                self.draft.species.push(SpeciesDraft { name, types, stats });
            }
            ("pokemon_evolution", [from, to, level]) => {
                let (from, to, level) = (self.name(from), self.name(to), self.number(level));
                self.draft.evolutions.push(EvolutionDraft { from, to, level });
            }
            ("pokemon_types", [types]) => match (self.list(types, Self::name), &self.types) {
                (None, _) => self.draft.chart = Some(ChartDraft::Unreadable),
                (Some(types), None) => self.types = Some(self.at(types, clause)),
                (Some(_), Some(first)) => {
                    let error = self.at((), clause).repeats(first, "`pokemon_types`");
                    self.draft.problems.add(error);
                }
            },
            ("type_chart_attack", [attacking, cells]) => {
                let cells = self.list(cells, Self::multiplier);
                let cells = cells.map_or(Cells::Named(Vec::new()), Cells::All);
                let attacking = self.name(attacking);
                self.rows.push(ChartRow { attacking, cells });
            }
            ("pokemon_trainer", [name, team, levels]) => self.trainer(name, team, levels),
            ("level_growth", [hp, attack, defense]) => {
                self.once(self.draft.mechanics.growth[0], clause, "`level_growth`");
                self.draft.mechanics.growth = [hp, attack, defense].map(|n| Some(self.number(n)));
            }
            ("damage_constants", [scale, base]) => {
                self.once(self.draft.mechanics.damage_scale, clause, "`damage_constants`");
                self.draft.mechanics.damage_scale = Some(self.number(scale));
                self.draft.mechanics.damage_base = Some(self.number(base));
            }
            _ => self.expected(clause, "arguments between the brackets"),
        }
    }

    /// Notes the name that a fact would have defined, had it been readable.
    pub(super) fn skip(&mut self, source: &Source, clause: &Clause) {
        let text = source.slice(clause.span());
        if !["pokemon_evolution", "pokemon_trainer"].iter().any(|other| text.starts_with(other)) {
            self.draft.problems.skipped(text.split([',', '[']).next().unwrap_or_default());
        }
    }

    fn once(&mut self, earlier: Option<Number>, clause: &Term, what: &str) {
        if let Some(first) = earlier {
            self.draft.problems.add(self.at((), clause).repeats(&first, what));
        }
    }

    fn trainer(&mut self, name: &Term, team: &Term, written_levels: &Term) {
        let name = self.name(name);
        let (team, levels) = (self.list(team, Self::name), self.list(written_levels, Self::number));
        if let (Some(team), Some(levels)) = (&team, &levels)
            && team.len() != levels.len()
        {
            let (name, team, levels) = (&name.value, team.len(), levels.len());
            let message =
                format!("`{name}` has a team of {team}, but its list of levels has {levels}");
            self.draft.problems.add(self.source.error(written_levels.span, message));
        }
        let levels = levels.into_iter().flatten().chain(std::iter::repeat(At::nowhere(1.0)));
        let team = team.into_iter().flatten().zip(levels).collect();
        self.draft.trainers.push(TrainerDraft { name, team });
    }

    pub(super) fn finish(mut self) -> Draft<'s> {
        let problems = &mut self.draft.problems;
        self.draft.chart = self.draft.chart.or(match (self.types, self.rows.first()) {
            (Some(types), _) => Some(ChartDraft::Written { types, rows: self.rows }),
            _ if problems.was_skipped("pokemon_types") => Some(ChartDraft::Unreadable),
            (None, Some(row)) => {
                let error =
                    row.attacking.error("the chart has rows, but nothing names its columns");
                problems
                    .add(error.help("list the types in order: `pokemon_types([fire, water]).`"));
                Some(ChartDraft::Unreadable)
            }
            (None, None) => None,
        });
        self.draft
    }

    fn at<T>(&self, value: T, term: &Term) -> At<'s, T> {
        At::new(value, self.source, term.span)
    }

    fn expected(&mut self, term: &Term, what: &str) {
        self.draft.problems.add(self.source.error(term.span, format!("expected {what}")));
    }

    fn list<T>(&mut self, term: &Term, item: fn(&mut Self, &Term) -> T) -> Option<Vec<T>> {
        let TermKind::List(items) = &term.kind else {
            self.expected(term, "a list in square brackets");
            return None;
        };
        Some(items.iter().map(|term| item(self, term)).collect())
    }

    fn name(&mut self, term: &Term) -> Name<'s> {
        let written = self.source.slice(term.span);
        match &term.kind {
            TermKind::Name(name) => return self.at(name.clone().into(), term),
            TermKind::Variable => {
                let error =
                    self.source.error(term.span, format!("`{written}` is a variable, not a value"));
                self.draft
                    .problems
                    .add(error.help(format!("for a name, write `'{written}'` in quotes")));
            }
            _ => self.expected(term, "a name"),
        }
        self.draft.problems.skipped(written);
        self.at(written.into(), term)
    }

    fn number(&mut self, term: &Term) -> Number<'s> {
        let number = plain(term).and_then(|plain| plain.parse().ok()).unwrap_or_else(|| {
            self.expected(term, "a number");
            1.0
        });
        self.at(number, term)
    }

    fn multiplier(&mut self, term: &Term) -> At<'s, Multiplier> {
        let multiplier = plain(term).and_then(Multiplier::parse).unwrap_or_else(|| {
            self.expected(term, "a multiplier, such as 0.5 or 1/3");
            Multiplier::NEUTRAL
        });
        self.at(multiplier, term)
    }
}

fn plain(term: &Term) -> Option<&str> {
    match &term.kind {
        TermKind::Number(plain) => Some(plain),
        _ => None,
    }
}
