//! Evolution: what a species can become, what it does become at a level, and trainers' lineups.

use crate::facts::{Evolution, Facts, SpeciesId};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::collections::BTreeSet;
use std::sync::OnceLock;

mod rules {
    use crate::facts::{SpeciesId as Species, TrainerId as Trainer};

    type Level = u32;
    /// A step's position among those listed for its species, from 0.
    type Choice = u32;
    type Slot = usize;

    crepe::crepe! {
        @input
        pub struct PokemonEvolution(pub Species, pub Choice, pub Species, pub Level);
        @input
        pub struct PokemonTrainer(pub Trainer, pub Slot, pub Species, pub Level);
        // The questions: whose descendants are wanted, and who is to be evolved at what level.
        @input
        pub struct Ancestor(pub Species);
        @input
        pub struct Entrant(pub Species, pub Level);

        @output
        pub struct EvolutionClosure(pub Species, pub Species, pub Level);
        @output
        pub struct Evolved(pub Species, pub Level, pub Species);
        @output
        pub struct TrainerLineup(pub Trainer, pub Slot, pub Species);

        // Each way down has the level of its highest step, and the lowest way counts.
        struct Way(Species, Species, Level);
        struct Undercut(Species, Species, Level);
        Way(from, to, level) <- Ancestor(from), PokemonEvolution(from, _, to, level);
        Way(from, to, level.max(step)) <- Way(from, via, level), PokemonEvolution(via, _, to, step);
        Undercut(from, to, level) <- Way(from, to, level), Way(from, to, other), (other < level);
        EvolutionClosure(from, to, level) <- Way(from, to, level), !Undercut(from, to, level);

        // A species weighs its steps in order: it takes one that its level reaches, or else
        // moves on to the next. It ends as whatever has no step left to weigh.
        struct Weighs(Level, Species, Choice);
        struct Moves(Level, Species, Choice, Species, Choice);
        struct Ends(Level, Species, Choice, Species);
        Weighs(level, species, 0) <- Entrant(species, level);
        Weighs(level, species, 0) <- PokemonTrainer(_, _, species, level);
        Weighs(level, species, choice) <- Moves(level, _, _, species, choice);
        Moves(level, from, choice, to, 0) <-
            Weighs(level, from, choice),
            PokemonEvolution(from, choice, to, needed),
            (needed <= level);
        Moves(level, from, choice, from, choice + 1) <-
            Weighs(level, from, choice),
            PokemonEvolution(from, choice, _, needed),
            (needed > level);
        Ends(level, species, choice, species) <-
            Weighs(level, species, choice),
            !PokemonEvolution(species, choice, _, _);
        Ends(level, from, choice, evolved) <-
            Ends(level, to, next, evolved),
            Moves(level, from, choice, to, next);

        Evolved(species, level, evolved) <-
            Ends(level, species, 0, evolved),
            Entrant(species, level);
        TrainerLineup(trainer, slot, evolved) <-
            PokemonTrainer(trainer, slot, species, level),
            Ends(level, species, 0, evolved);
    }
}

use rules::{
    Ancestor, Crepe, Entrant, EvolutionClosure, Evolved, PokemonEvolution, PokemonTrainer,
    TrainerLineup,
};

/// The relations that follow from the steps of evolution in one set of facts.
#[derive(Debug)]
pub(crate) struct Evolutions {
    /// By species, the steps that leave it and those that reach it, in the order listed.
    leaving: Vec<Vec<Evolution>>,
    reaching: Vec<Vec<Evolution>>,
    lineups: OnceLock<Vec<Vec<SpeciesId>>>,
}

impl Evolutions {
    /// Indexes the steps; derives nothing yet.
    pub fn new(facts: &Facts) -> Self {
        let mut leaving = vec![Vec::new(); facts.species().len()];
        let mut reaching = leaving.clone();
        for &step in facts.evolutions() {
            leaving[step.from.index()].push(step);
            reaching[step.to.index()].push(step);
        }
        Self { leaving, reaching, lineups: OnceLock::new() }
    }

    pub fn leaving(&self, species: SpeciesId) -> &[Evolution] {
        &self.leaving[species.index()]
    }

    pub fn reaching(&self, species: SpeciesId) -> &[Evolution] {
        &self.reaching[species.index()]
    }

    /// The species whose closure holds `species`, in file order.
    pub fn ancestors(&self, species: SpeciesId) -> BTreeSet<SpeciesId> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![species]);
        while let Some(to) = pending.pop() {
            pending.extend(
                self.reaching(to).iter().map(|step| step.from).filter(|&id| found.insert(id)),
            );
        }
        found
    }

    /// `evolution_closure` from one species: its descendants in file order, with their levels.
    pub fn closure(&self, from: SpeciesId) -> Vec<(SpeciesId, u32)> {
        let mut program = self.program([from]);
        program.extend([Ancestor(from)]);
        let (derived, _, _) = program.run_with_hasher::<FxBuildHasher>();
        let mut rows: Vec<_> =
            derived.into_iter().map(|EvolutionClosure(_, to, level)| (to, level)).collect();
        rows.sort_unstable();
        rows
    }

    /// Each of these distinct species, in file order, with what it becomes at `level`.
    pub fn evolve(
        &self,
        species: impl Iterator<Item = SpeciesId> + Clone,
        level: u32,
    ) -> Vec<(SpeciesId, SpeciesId)> {
        let mut program = self.program(species.clone());
        program.extend(species.map(|species| Entrant(species, level)));
        let (_, derived, _) = program.run_with_hasher::<FxBuildHasher>();
        let mut rows: Vec<_> = derived.into_iter().map(|Evolved(from, _, to)| (from, to)).collect();
        rows.sort_unstable();
        rows
    }

    /// `trainer_lineup`: for each trainer of `facts`, what each team member becomes.
    pub fn lineups(&self, facts: &Facts) -> &[Vec<SpeciesId>] {
        self.lineups.get_or_init(|| {
            let members = facts.trainer_ids().flat_map(|trainer| {
                let team = facts[trainer].team.iter().enumerate();
                team.map(move |(slot, one)| PokemonTrainer(trainer, slot, one.species, one.level))
            });
            let members: Vec<_> = members.collect();
            let mut program = self.program(members.iter().map(|member| member.2));
            program.extend(members);
            let (_, _, derived) = program.run_with_hasher::<FxBuildHasher>();
            let mut rows: Vec<_> = derived.into_iter().collect();
            rows.sort_unstable_by_key(|&TrainerLineup(_, slot, _)| slot);
            let mut lineups = vec![Vec::new(); facts.trainers().len()];
            for TrainerLineup(trainer, _, evolved) in rows {
                lineups[trainer.index()].push(evolved);
            }
            lineups
        })
    }

    /// The rules, given the steps that these species could ever take.
    fn program(&self, species: impl IntoIterator<Item = SpeciesId>) -> Crepe {
        let mut program = Crepe::new();
        let mut pending: Vec<_> = species.into_iter().collect();
        let mut seen = FxHashSet::default();
        while let Some(from) = pending.pop() {
            let steps = self.leaving(from);
            if !steps.is_empty() && seen.insert(from) {
                for (choice, &Evolution { to, level, .. }) in (0..).zip(steps) {
                    program.extend([PokemonEvolution(from, choice, to, level)]);
                    pending.push(to);
                }
            }
        }
        program
    }
}
