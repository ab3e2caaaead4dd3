//! Reads a Prolog file of the five fact relations, and of the two that hold the mechanics.

use crate::Source;
use crate::facts::draft::{
    At, Cells, ChartDraft, ChartRow, Draft, EvolutionDraft, Name, Number, SpeciesDraft,
    TrainerDraft,
};
use crate::facts::multiplier::Multiplier;
use crate::facts::problems::LeftOut;
use crate::term::{self, Span, Term, TermKind};

/// Each relation, with its arguments.
const RELATIONS: [(&str, &[&str]); 7] = [
    ("pokemon_stats", &["Name", "Types", "Hp", "Attack", "Defense"]),
    ("pokemon_evolution", &["From", "To", "MinLevel"]),
    ("pokemon_types", &["Types"]),
    ("type_chart_attack", &["Type", "Multipliers"]),
    ("pokemon_trainer", &["Name", "Team", "Levels"]),
    ("level_growth", &["Hp", "Attack", "Defense"]),
    ("damage_constants", &["Scale", "Base"]),
];

/// Whether some line of `text` starts as one of these facts does.
pub(super) fn recognises(text: &str) -> bool {
    text.lines().map(str::trim_start).any(|line| {
        RELATIONS
            .iter()
            .any(|(name, _)| line.strip_prefix(name).is_some_and(|r| r.starts_with('(')))
    })
}

pub(super) fn read(source: &Source) -> Draft<'_> {
    let (clauses, mistakes) = term::read(source);
    let draft = Draft { origin: Some(source), ..Draft::default() };
    let mut reader = Reader { source, draft, types: None, rows: Vec::new() };
    let mut last_line = None;
    for mistake in mistakes {
        let line = mistake.reading_order().map(|(_, span)| source.line_at(span.start).1);
        if let Some(line) = line.filter(|&line| last_line.replace(line) != Some(line)) {
            reader.skip(line);
        }
        reader.draft.problems.add(mistake);
    }
    for clause in clauses.into_iter().filter(|clause| clause.as_directive().is_none()) {
        reader.clause(&clause);
    }
    reader.finish()
}

struct Reader<'s> {
    source: &'s Source,
    draft: Draft<'s>,
    types: Option<At<'s, Vec<Name<'s>>>>,
    rows: Vec<ChartRow<'s>>,
}

impl<'s> Reader<'s> {
    fn clause(&mut self, clause: &Term) {
        let Some((relation, args)) = clause.as_atom() else { return self.leave_out(clause) };
        match (relation, args) {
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
            _ => self.stranger(clause, relation, args.len()),
        }
    }

    /// A slip in one of our relations is an error. Any other fact is only left out.
    fn stranger(&mut self, clause: &Term, relation: &str, arity: usize) {
        let slip = |name: &str| relation.len() < 40 && strsim::osa_distance(name, relation) <= 2;
        let Some((name, args)) = RELATIONS.iter().find(|(name, _)| slip(name)) else {
            return self.leave_out(clause);
        };
        let error =
            self.source.error(clause.span, format!("unknown relation `{relation}/{arity}`"));
        self.draft.problems.add(error.help(format!("did you mean `{name}({})`?", args.join(", "))));
        self.draft.problems.skipped(name);
        self.skip(clause.span);
    }

    fn leave_out(&mut self, clause: &Term) {
        self.draft.problems.leave_out(LeftOut::Clauses, &self.at("", clause));
    }

    /// Notes the name that a fact would have defined, had it been readable.
    fn skip(&mut self, span: Span) {
        let text = self.source.slice(span);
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

    fn finish(mut self) -> Draft<'s> {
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
        let TermKind::List(items, None) = &term.kind else {
            self.expected(term, "a list in square brackets");
            return None;
        };
        Some(items.iter().map(|term| item(self, term)).collect())
    }

    fn name(&mut self, term: &Term) -> Name<'s> {
        let written = self.source.slice(term.span);
        let name = match &term.kind {
            TermKind::Name(_) => written.into(),
            TermKind::Quoted(text) => text.clone().into(),
            _ => {
                match term.to_value(self.source) {
                    Ok(_) => self.expected(term, "a name"),
                    Err(mistake) => self.draft.problems.add(mistake),
                }
                self.draft.problems.skipped(written);
                written.into()
            }
        };
        self.at(name, term)
    }

    fn number(&mut self, term: &Term) -> Number<'s> {
        let number = plain_number(term).unwrap_or_else(|| {
            self.expected(term, "a number");
            1.0
        });
        self.at(number, term)
    }

    fn multiplier(&mut self, term: &Term) -> At<'s, Multiplier> {
        let parsed = Multiplier::parse(self.source.slice(term.span));
        let multiplier = parsed.or(plain_number(term).map(Multiplier::from)).unwrap_or_else(|| {
            self.expected(term, "a multiplier, such as 0.5 or 1/3");
            Multiplier::NEUTRAL
        });
        self.at(multiplier, term)
    }
}

fn plain_number(term: &Term) -> Option<f64> {
    match term.kind {
        TermKind::Int(int) => Some(int as f64),
        TermKind::Float(float) => Some(float),
        _ => None,
    }
}
