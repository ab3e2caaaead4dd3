//! Every battle relation by name: the one table behind goals, rules and dumps.

use super::signature::Mode::{In, Open, Out};
use super::signature::{Argument, Datum, Mode, Relation, Sort};
use crate::facts::{SpeciesId, Stats};
use Datum::{Float, Species, Trainer, Type};

const fn arg(mode: Mode, name: &'static str, sort: Sort) -> Argument {
    Argument { name, mode, sort }
}

fn int(int: impl Into<u64>) -> Datum {
    Datum::Int(int.into())
}

fn list<T>(items: impl IntoIterator<Item = T>, datum: impl Fn(T) -> Datum) -> Datum {
    Datum::List(items.into_iter().map(datum).collect())
}

/// The given id, or else all of them.
fn given_or<T>(given: Option<T>, all: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let all = given.is_none().then_some(all);
    given.into_iter().chain(all.into_iter().flatten())
}

/// The five stored relations, the five derived ones, and the other battle predicates.
pub(crate) fn catalog() -> impl Iterator<Item = &'static Relation> {
    STORED.iter().chain(DERIVED).chain(COMPUTED)
}

static STORED: &[Relation] = &[
    Relation {
        name: "pokemon_stats",
        arguments: &[
            arg(Open, "name", Sort::Species),
            arg(Out, "types", Sort::Typing),
            arg(Out, "hp", Sort::Int),
            arg(Out, "attack", Sort::Int),
            arg(Out, "defense", Sort::Int),
        ],
        answer: |battles, given, emit| {
            let facts = battles.facts();
            given_or(given.species(0), facts.species_ids()).try_for_each(|id| {
                let (Stats { hp, attack, defense }, types) = (facts[id].stats, facts[id].typing);
                emit(&[Species(id), Datum::Typing(types), int(hp), int(attack), int(defense)])
            })
        },
    },
    Relation {
        name: "pokemon_evolution",
        arguments: &[
            arg(Open, "from", Sort::Species),
            arg(Open, "to", Sort::Species),
            arg(Out, "min_level", Sort::Int),
        ],
        answer: |battles, given, emit| {
            let mut steps = battles.pokemon_evolution(given.species(0), given.species(1));
            steps
                .try_for_each(|step| emit(&[Species(step.from), Species(step.to), int(step.level)]))
        },
    },
    Relation {
        name: "pokemon_types",
        arguments: &[arg(Out, "types", Sort::List(&Sort::Type))],
        answer: |battles, _, emit| emit(&[list(battles.facts().chart().type_ids(), Type)]),
    },
    Relation {
        name: "type_chart_attack",
        arguments: &[
            arg(Open, "type", Sort::Type),
            arg(Out, "multipliers", Sort::List(&Sort::Float)),
        ],
        answer: |battles, given, emit| {
            let chart = battles.facts().chart();
            given_or(given.kind(0), chart.type_ids()).try_for_each(|row| {
                emit(&[Type(row), list(chart.type_ids(), |to| Float(chart.multiplier(row, to)))])
            })
        },
    },
    Relation {
        name: "pokemon_trainer",
        arguments: &[
            arg(Open, "name", Sort::Trainer),
            arg(Out, "team", Sort::List(&Sort::Species)),
            arg(Out, "levels", Sort::List(&Sort::Int)),
        ],
        answer: |battles, given, emit| {
            given_or(given.trainer(0), battles.facts().trainer_ids()).try_for_each(|id| {
                let team = &battles.facts()[id].team;
                emit(&[
                    Trainer(id),
                    list(team, |m| Species(m.species)),
                    list(team, |m| int(m.level)),
                ])
            })
        },
    },
];

static DERIVED: &[Relation] = &[
    Relation {
        name: "single_type_multiplier",
        arguments: &[
            arg(Open, "attacking", Sort::Type),
            arg(Open, "defending", Sort::Type),
            arg(Out, "multiplier", Sort::Float),
        ],
        answer: |battles, given, emit| {
            let mut cells = battles.single_type_multiplier(given.kind(0), given.kind(1));
            cells.try_for_each(|(row, column, m)| emit(&[Type(row), Type(column), Float(m)]))
        },
    },
    Relation {
        name: "type_multiplier",
        arguments: &[
            arg(Open, "attacking", Sort::Type),
            arg(In, "defending_types", Sort::Typing),
            arg(Out, "multiplier", Sort::Float),
        ],
        answer: |battles, given, emit| {
            let mut row = |kind, typing, m| emit(&[Type(kind), Datum::Typing(typing), Float(m)]);
            if let Some(typing) = given.typing(1) {
                let mut products = battles.type_multiplier(given.kind(0), typing);
                return products.try_for_each(|(kind, m)| row(kind, typing, m));
            }
            // Only a dump leaves the typing open.
            given_or(given.kind(0), battles.facts().chart().type_ids()).try_for_each(|kind| {
                let mut products = battles.against_every_typing(kind).into_iter();
                products.try_for_each(|(typing, m)| row(kind, typing, m))
            })
        },
    },
    Relation {
        name: "pokemon_type_multiplier",
        arguments: &[
            arg(Open, "attacker", Sort::Species),
            arg(Open, "defender", Sort::Species),
            arg(Out, "multiplier", Sort::Float),
        ],
        answer: |battles, given, emit| {
            let mut pairs = battles.pokemon_type_multiplier(given.species(0), given.species(1));
            pairs.try_for_each(|(one, two, m)| emit(&[Species(one), Species(two), Float(m)]))
        },
    },
    Relation {
        name: "evolution_closure",
        arguments: &[
            arg(Open, "from", Sort::Species),
            arg(Open, "to", Sort::Species),
            arg(Out, "min_level", Sort::Int),
        ],
        answer: |battles, given, emit| {
            let mut ways = battles.evolution_closure(given.species(0), given.species(1));
            ways.try_for_each(|(from, to, level)| emit(&[Species(from), Species(to), int(level)]))
        },
    },
    Relation {
        name: "trainer_lineup",
        arguments: &[
            arg(Open, "trainer", Sort::Trainer),
            arg(Out, "slot", Sort::Int),
            arg(Out, "species", Sort::Species),
            arg(Out, "evolved", Sort::Species),
            arg(Out, "level", Sort::Int),
        ],
        answer: |battles, given, emit| {
            battles.trainer_lineup(given.trainer(0)).try_for_each(|one| {
                let [species, evolved] = [one.species, one.evolved].map(Species);
                emit(&[
                    Trainer(one.trainer),
                    int(one.slot as u64),
                    species,
                    evolved,
                    int(one.level),
                ])
            })
        },
    },
];

static COMPUTED: &[Relation] = &[
    Relation {
        name: "find_pokemon_evolution",
        arguments: &[
            arg(In, "level", Sort::Level),
            arg(Open, "name", Sort::Species),
            arg(Out, "evolved", Sort::Species),
        ],
        answer: |battles, given, emit| {
            let mut answers = battles.find_pokemon_evolution(given.level(0), given.species(1))?;
            answers.try_for_each(|(from, to)| emit(&[given.echo(0), Species(from), Species(to)]))
        },
    },
    Relation {
        name: "pokemon_level_stats",
        arguments: &[
            arg(In, "level", Sort::Level),
            arg(Open, "name", Sort::Species),
            arg(Out, "hp", Sort::Int),
            arg(Out, "attack", Sort::Int),
            arg(Out, "defense", Sort::Int),
        ],
        answer: |battles, given, emit| {
            battles.pokemon_level_stats(given.level(0), given.species(1))?.try_for_each(
                |(id, at)| {
                    emit(&[given.echo(0), Species(id), int(at.hp), int(at.attack), int(at.defense)])
                },
            )
        },
    },
    Relation {
        name: "pokemon_attack",
        arguments: &[
            arg(Open, "attacker", Sort::Species),
            arg(In, "attacker_level", Sort::Level),
            arg(Open, "defender", Sort::Species),
            arg(In, "defender_level", Sort::Level),
            arg(Out, "damage", Sort::Float),
        ],
        answer: |battles, given, emit| {
            let (first, second) = (given.level(1), given.level(3));
            let mut hits =
                battles.pokemon_attack(given.species(0), first, given.species(2), second)?;
            hits.try_for_each(|hit| {
                let [attacker, defender] = [hit.attacker, hit.defender].map(Species);
                emit(&[attacker, int(first), defender, int(second), Float(hit.damage)])
            })
        },
    },
    Relation {
        name: "pokemon_fight",
        arguments: &[
            arg(Open, "pokemon1", Sort::Species),
            arg(In, "level1", Sort::Level),
            arg(Open, "pokemon2", Sort::Species),
            arg(In, "level2", Sort::Level),
            arg(Out, "hp1", Sort::Float),
            arg(Out, "hp2", Sort::Float),
            arg(Out, "rounds", Sort::Int),
        ],
        answer: |battles, given, emit| {
            let (first, second) = (given.level(1), given.level(3));
            let mut all =
                battles.pokemon_fight(given.species(0), first, given.species(2), second)?;
            all.try_for_each(|fight| {
                let ([one, two], [hp1, hp2]) = (fight.species.map(Species), fight.hp.map(Float));
                emit(&[one, int(first), two, int(second), hp1, hp2, int(fight.rounds)])
            })
        },
    },
    Relation {
        name: "pokemon_tournament",
        arguments: &[
            arg(Open, "trainer1", Sort::Trainer),
            arg(Open, "trainer2", Sort::Trainer),
            arg(Out, "winners", Sort::List(&Sort::Trainer)),
        ],
        answer: |battles, given, emit| {
            // Unequal teams are an error only where both are written, which is checked before.
            let held = battles.pokemon_tournament(given.trainer(0), given.trainer(1));
            held.into_iter().flatten().try_for_each(|tournament| {
                let [one, two] = tournament.trainers.map(Trainer);
                emit(&[one, two, list(tournament.bouts, |bout| Trainer(bout.winner))])
            })
        },
    },
    Relation {
        name: "best_pokemon",
        arguments: &[
            arg(Open, "enemy", Sort::Species),
            arg(In, "level", Sort::Level),
            arg(Out, "hp", Sort::Float),
            arg(Out, "best", Sort::Species),
        ],
        answer: |battles, given, emit| {
            battles.best_pokemon(given.species(0), given.level(1))?.try_for_each(|best| {
                emit(&[Species(best.enemy), int(best.level), Float(best.hp), Species(best.species)])
            })
        },
    },
    Relation {
        name: "best_pokemon_team",
        arguments: &[
            arg(Open, "trainer", Sort::Trainer),
            arg(Out, "team", Sort::List(&Sort::Species)),
        ],
        answer: |battles, given, emit| {
            battles.best_pokemon_team(given.trainer(0)).try_for_each(|(trainer, team)| {
                emit(&[Trainer(trainer), list(team, |best| Species(best.species))])
            })
        },
    },
    Relation {
        name: "pokemon_types",
        arguments: &[
            arg(In, "types", Sort::List(&Sort::Type)),
            arg(In, "names", Sort::List(&Sort::Species)),
            arg(Out, "matching", Sort::List(&Sort::Species)),
        ],
        answer: |battles, given, emit| {
            let matching = list(battles.pokemon_types(&given.types(0), given.names(1)), Species);
            emit(&[given.echo(0), given.echo(1), matching])
        },
    },
    Relation {
        name: "generate_pokemon_team",
        arguments: &[
            arg(In, "liked", Sort::List(&Sort::Type)),
            arg(In, "disliked", Sort::List(&Sort::Type)),
            arg(In, "criterion", Sort::Criterion),
            arg(In, "count", Sort::Count),
            arg(Out, "team", Sort::List(&Sort::Entry)),
        ],
        answer: |battles, given, emit| {
            let (liked, disliked) = (given.types(0), given.types(1));
            let count = given.count(3).try_into().unwrap_or(usize::MAX);
            let team = battles.generate_pokemon_team(&liked, &disliked, given.criterion(2), count);
            let entry = |id: SpeciesId| {
                let Stats { hp, attack, defense } = battles.facts()[id].stats;
                Datum::List(vec![Species(id), int(hp), int(attack), int(defense)])
            };
            emit(&[given.echo(0), given.echo(1), given.echo(2), given.echo(3), list(team, entry)])
        },
    },
];
