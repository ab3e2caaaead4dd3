//! Decides, once for a program, when each timed stratum runs and where its rows are kept.
//!
//! A stratum is *eager* if it depends on the way into a position and the position depends on it. Those
//! run in every tick, in one routine. Any other runs when it is asked for, and only if its flag says
//! that something beneath it has changed. Nothing here depends on the sizes of tables.

use super::code::TableId;
use crate::catalog::{Parts, Role};
use crate::drive::Layout;
use crate::rule::{RelationId, Rule};
use std::sync::OnceLock;

/// The number of a bit among the flags.
pub(super) type Flag = u32;

/// Some flags, as the bits of each cell that has any.
#[derive(Clone, Default)]
pub(super) struct Mask(pub Vec<(u32, u32)>);

impl Mask {
    fn add(&mut self, flag: Flag) {
        match self.0.iter_mut().rfind(|cell| cell.0 == flag / 32) {
            Some(cell) => cell.1 |= 1 << (flag % 32),
            None => self.0.push((flag / 32, 1 << (flag % 32))),
        }
    }
}

/// What a caller will ask for, and all else that a schedule depends on besides the program.
#[derive(Clone, PartialEq)]
pub(super) struct Demands {
    /// The relations that are derived together, each with whether a row in it ends that.
    pub groups: Vec<Vec<(RelationId, bool)>>,
    /// The relations that are given rows at some tick, each with the last such tick.
    pub stated: Vec<(RelationId, u64)>,
    /// The strata whose rules are watched for their firing.
    pub watched: Vec<usize>,
    /// Whether every stratum is left to the bulk engine, as the plain twin of the instructions.
    pub is_plain: bool,
}

impl Demands {
    pub fn readable(&self) -> impl Iterator<Item = RelationId> {
        self.groups.iter().flatten().map(|member| member.0)
    }
}

/// One step of a routine that a ticker runs.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Derives a stratum. One that is not eager is passed over while its flag is clear.
    Derive(usize),
    /// Ends the routine if a table has a row.
    EndIf(TableId),
}

/// The numbers of those routines. The others derive the groups.
pub(super) const PLAY: u32 = 0;
pub(super) const PREPARE: u32 = 1;
pub(super) const CONFIRM: u32 = 2;
pub(super) const FIRST_GROUP: u32 = 3;

/// One table that holds a relation.
pub(super) struct Held {
    pub relation: RelationId,
    pub width: usize,
    pub is_timed: bool,
    /// The flags that a change to it raises, unless it is derived when it is asked for.
    pub mask: Mask,
    /// Those of them that adding a row raises.
    pub grown: Mask,
}

/// How a stand-in gets its rows at the start of a tick.
pub(super) struct Shifted {
    pub to: TableId,
    pub from: TableId,
    /// It is raised when the two may differ.
    pub stale: Flag,
}

/// A relation that is read further back than one tick.
pub(super) struct Recalled {
    pub table: TableId,
    pub lag: usize,
    /// Each such stand-in, with its lag.
    pub stand_ins: Vec<(TableId, usize)>,
}

pub(super) struct Schedule {
    pub demands: Demands,
    /// For each relation that is read. A stand-in shares its original's where it can.
    pub table_of: Vec<Option<TableId>>,
    pub held: Vec<Held>,
    /// For each stratum, all that its rules read or call, and all that those calls read.
    pub reads: Vec<Vec<RelationId>>,
    /// The steps of each routine that a ticker runs.
    pub routines: Vec<Vec<Step>>,
    /// For each stratum that joins a state with itself and reads nothing else that changes: that state,
    /// and the flag that is raised when it has changed in any other way than by new rows.
    pub grows_with: Vec<Option<(RelationId, Flag)>>,
    /// For each stratum that is not eager, the flag that is raised while its tables are out of date.
    pub dirty: Vec<Option<Flag>>,
    /// The flags that every tick raises, and their number in all.
    pub always: Mask,
    pub flags: u32,
    pub shifted: Vec<Shifted>,
    pub recalled: Vec<Recalled>,
    /// What a frame holds, the stored relations first. Each has a flag that a change raises.
    pub kept: Vec<(TableId, Flag)>,
    /// The flags of the strata that a later tick reads, and of those that can break a declaration.
    pub unprepared: Mask,
    pub unconfirmed: Mask,
    /// For each readable relation, the flag that a change raises.
    pub unread: Vec<Flag>,
    /// For each stratum, those that it needs. Eager ones count only for each other.
    needs: Vec<Vec<usize>>,
    closures: Vec<OnceLock<Box<[usize]>>>,
}

/// The parts of a state that can be changed in place, because its writes do not read it.
pub(super) fn in_place(layout: &Layout, demands: &Demands, at: usize) -> Option<Parts> {
    let [id] = layout.stratum(at).relations[..] else { return None };
    layout.catalog.relations[id].parts().filter(|_| !demands.is_plain)
}

/// The strata that `roots` lead to, each after all that it needs.
fn in_order(needs: &[Vec<usize>], roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let (mut seen, mut order, mut waiting) = (vec![false; needs.len()], Vec::new(), Vec::new());
    for root in roots {
        if !std::mem::replace(&mut seen[root], true) {
            waiting.push((root, needs[root].iter()));
        }
        while let Some((at, rest)) = waiting.last_mut() {
            match rest.find(|&&need| !std::mem::replace(&mut seen[need], true)) {
                Some(&need) => waiting.push((need, needs[need].iter())),
                None => {
                    order.push(*at);
                    waiting.pop();
                }
            }
        }
    }
    order
}

impl Schedule {
    pub fn new(layout: &Layout, demands: Demands) -> Self {
        let (count, relations) = (layout.follows.len(), &layout.catalog.relations);
        let stratum = |id: &RelationId| layout.stratum_of[*id];
        let reads = Vec::from_iter((0..count).map(|at| {
            let rules = layout.stratum(at).all_rules().filter(|_| layout.is_timed(at));
            // A message about a sum names its additions, and what each comes from.
            let added = match relations[layout.stratum(at).relations[0]].role {
                Role::Total(state) => {
                    relations[state].parts().and_then(|it| Some(it.counter?.added))
                }
                _ => None,
            };
            let adding = added.iter().flat_map(|id| layout.stratum(stratum(id)).all_rules());
            let mut reads = layout.catalog.read_by(rules.chain(adding));
            reads.extend(added);
            reads.sort_unstable();
            reads.dedup();
            reads
        }));
        let needs = Vec::from_iter((0..count).map(|at| {
            let others = reads[at].iter().map(stratum).filter(|&other| other != at);
            let mut needs = Vec::from_iter(others.filter(|&other| layout.is_timed(other)));
            needs.sort_unstable();
            needs.dedup();
            needs
        }));
        let guards = layout.guards.iter().copied().filter(|&at| !layout.follows[at]);
        let roots = [layout.input].into_iter().chain(layout.stored.iter().copied());
        let roots = Vec::from_iter(guards.chain(roots.map(|id| stratum(&id))));
        let is_stand_in = |at: usize| {
            let first = &relations[layout.stratum(at).relations[0]];
            first.earlier.is_some() && first.called().is_none()
        };
        let mut is_eager = Vec::from_iter((0..count).map(is_stand_in));
        in_order(&needs, roots.clone())
            .into_iter()
            .for_each(|at| is_eager[at] = !layout.follows[at]);

        let lagged = layout.lagged.iter().map(|(id, _)| stratum(id));
        let wanted = demands.readable().map(|id| stratum(&id)).chain(lagged.clone());
        let wanted = wanted.chain(layout.guards.iter().chain(&demands.watched).copied());
        let used = in_order(&needs, roots.iter().copied().chain(wanted));
        let mut schedule = Self {
            table_of: vec![None; relations.len()],
            held: Vec::new(),
            routines: Vec::new(),
            grows_with: vec![None; count],
            dirty: vec![None; count],
            always: Mask::default(),
            flags: 0,
            shifted: Vec::new(),
            recalled: Vec::new(),
            kept: Vec::new(),
            unprepared: Mask::default(),
            unconfirmed: Mask::default(),
            unread: Vec::new(),
            closures: vec![OnceLock::new(); count],
            demands,
            reads,
            needs,
        };
        let mut readers = vec![Vec::new(); relations.len()];
        for &at in &used {
            schedule.dirty[at] = (!is_eager[at]).then(|| schedule.flag());
            schedule.reads[at].iter().for_each(|&id| readers[id].push(at));
        }
        let own = used.iter().flat_map(|&at| &layout.stratum(at).relations).copied();
        let timeless = layout.catalog.ids().filter(|&id| !layout.is_timed(stratum(&id)));
        let timeless = timeless.filter(|&id| !readers[id].is_empty());
        let (stand_ins, own): (Vec<_>, Vec<_>) = own.partition(|id| is_stand_in(stratum(id)));
        own.into_iter().chain(timeless).for_each(|id| _ = schedule.hold(layout, id));

        // Also what only a rule reads that nothing calls, since a circuit tells positions apart by it.
        for &(id, lag) in layout.lagged.iter().filter(|it| it.1 > 1) {
            schedule.recalled.push(Recalled {
                table: schedule.table(id),
                lag,
                stand_ins: Vec::new(),
            });
        }
        let mut ordering = schedule.needs.clone();
        stand_ins.iter().for_each(|&id| schedule.place(layout, id, &readers[id], &mut ordering));
        let tick = in_order(&ordering, roots).into_iter().filter(|&at| !is_stand_in(at));
        schedule.routines.push(tick.map(Step::Derive).collect());
        schedule.needs.iter_mut().for_each(|needs| needs.retain(|&need| !is_eager[need]));
        let lagged = Vec::from_iter(lagged.filter(|&at| !is_eager[at]));
        schedule.unprepared = schedule.add_routine(lagged.iter().map(|&at| (at, None)).collect());
        schedule.unconfirmed =
            schedule.add_routine(layout.guards.iter().map(|&at| (at, None)).collect());
        for group in schedule.demands.groups.clone() {
            let member = |(id, ends): (_, bool)| (stratum(&id), ends.then(|| schedule.table(id)));
            schedule.add_routine(group.into_iter().map(member).collect());
        }
        schedule.track_changes(layout, &used, &lagged, &readers);
        schedule
    }

    /// Adds a routine that derives some strata, each perhaps with a table that ends it. It gives their flags.
    fn add_routine(&mut self, wanted: Vec<(usize, Option<TableId>)>) -> Mask {
        let (mut steps, mut flags) = (Vec::new(), Mask::default());
        let lazy = wanted.iter().map(|it| it.0).filter(|&at| self.dirty[at].is_some());
        let order = in_order(&self.needs, lazy);
        for (at, ends) in wanted {
            // All that it needs comes before it, so those of the steps so far are a beginning.
            let end = order.iter().position(|&other| other == at).map_or(0, |place| place + 1);
            let done = steps.iter().filter(|step| matches!(step, Step::Derive(_))).count();
            steps.extend(order.iter().take(end).skip(done).map(|&at| Step::Derive(at)));
            steps.extend(ends.map(Step::EndIf));
            self.dirty[at].into_iter().for_each(|flag| flags.add(flag));
        }
        self.routines.push(steps);
        flags
    }

    /// The state that a stratum joins with itself, if new rows there can only give it new rows.
    fn joined_state(&self, layout: &Layout, at: usize) -> Option<RelationId> {
        let (stratum, is_timed) =
            (layout.stratum(at), |id: &&RelationId| layout.is_timed(layout.stratum_of[**id]));
        let (&[&state], &[own]) =
            (&Vec::from_iter(self.reads[at].iter().filter(is_timed))[..], &stratum.relations[..])
        else {
            return None;
        };
        let reads = |rule: &Rule| {
            Vec::from_iter(rule.reads().filter(|it| it.0 == state).map(|it| it.1.is_none()))
        };
        let reads = Vec::from_iter(stratum.rules.iter().map(reads));
        let grows = in_place(layout, &self.demands, layout.stratum_of[state]).is_some()
            && (layout.follows[at] && !layout.is_restless(at) && layout.goal != Some(own))
            && layout.catalog.relations[own].mark.is_none()
            && reads.iter().flatten().all(|&is_plain| is_plain)
            && reads.iter().any(|reads| reads.len() > 1);
        grows.then_some(state)
    }

    fn flag(&mut self) -> Flag {
        self.flags += 1;
        self.flags - 1
    }

    fn hold(&mut self, layout: &Layout, relation: RelationId) -> TableId {
        let arity = layout.catalog.relations[relation].arity;
        let width = if layout.goal == Some(relation) { 1 } else { arity.max(1) };
        let is_timed = layout.is_timed(layout.stratum_of[relation]);
        self.held.push(Held {
            relation,
            width,
            is_timed,
            mask: Mask::default(),
            grown: Mask::default(),
        });
        *self.table_of[relation].insert(self.held.len() as TableId - 1)
    }

    #[inline]
    pub fn table(&self, id: RelationId) -> TableId {
        self.table_of[id].expect("whatever is read has a table")
    }

    /// Gives a stand-in a table. That is its original's, if all its readers can go before that changes.
    fn place(
        &mut self,
        layout: &Layout,
        id: RelationId,
        readers: &[usize],
        after: &mut [Vec<usize>],
    ) {
        let (original, lag) = layout.catalog.relations[id].earlier.expect("it is a stand-in");
        let (from, writer) = (self.table(original), layout.stratum_of[original]);
        let commits = in_place(layout, &self.demands, writer).is_some();
        let readers =
            Vec::from_iter(readers.iter().copied().filter(|&at| at != writer || !commits));
        let can_share = lag == 1
            && original != layout.input
            && readers.iter().all(|&at| self.dirty[at].is_none())
            && !in_order(after, readers.clone()).contains(&writer);
        if can_share {
            after[writer].extend(readers);
            self.table_of[id] = Some(from);
            return;
        }
        let to = self.hold(layout, id);
        if lag == 1 {
            let stale = self.flag();
            return self.shifted.push(Shifted { to, from, stale });
        }
        let recalled = self.recalled.iter_mut().find(|recalled| recalled.table == from);
        recalled.expect("its original is read that far back").stand_ins.push((to, lag));
    }

    /// Decides what a frame holds, and which flags each change raises.
    fn track_changes(
        &mut self,
        layout: &Layout,
        used: &[usize],
        lagged: &[usize],
        readers: &[Vec<usize>],
    ) {
        let is_lazy = |at: usize| self.dirty[at].is_some();
        let lazy = Vec::from_iter(used.iter().copied().filter(|&at| is_lazy(at)));
        let readable = Vec::from_iter(self.demands.readable());
        let read = lazy.iter().flat_map(|&at| &self.reads[at]).chain(&readable);
        let eager = read.filter(|&&id| {
            layout.is_timed(layout.stratum_of[id]) && !is_lazy(layout.stratum_of[id])
        });
        let lagged = lagged.iter().flat_map(|&at| &layout.stratum(at).relations);
        let mut kept = Vec::new();
        for &id in layout.stored.iter().chain(eager).chain(lagged) {
            if !kept.contains(&self.table(id)) {
                kept.push(self.table(id));
            }
        }
        self.kept = kept.into_iter().map(|table| (table, self.flag())).collect();
        self.unread = (0..readable.len()).map(|_| self.flag()).collect();

        let mut own = vec![Vec::new(); self.held.len()];
        let readable = readable.iter().map(|&id| self.table(id));
        let shifted = self.shifted.iter().flat_map(|it| [(it.from, it.stale), (it.to, it.stale)]);
        let all = readable.zip(self.unread.iter().copied()).chain(self.kept.iter().copied());
        all.chain(shifted).for_each(|(table, flag)| own[table as usize].push(flag));
        let mut above = vec![Vec::new(); self.needs.len()];
        for &at in &lazy {
            self.needs[at].iter().for_each(|&need| above[need].push(at));
        }
        // The flags of some strata that are not eager, and of all such above them.
        let raised = |first: Vec<usize>| {
            let mut mask = Mask::default();
            for at in in_order(&above, first) {
                let tables = layout.stratum(at).relations.iter().map(|&id| self.table(id));
                let flags = tables.flat_map(|table| &own[table as usize]).chain(&self.dirty[at]);
                flags.for_each(|&flag| mask.add(flag));
            }
            mask
        };
        let masks = Vec::from_iter(self.held.iter().zip(&own).map(|(held, own)| {
            if !held.is_timed || self.dirty[layout.stratum_of[held.relation]].is_some() {
                return Mask::default();
            }
            let readers = readers[held.relation.0].iter().copied();
            let mut mask = raised(readers.filter(|&at| self.dirty[at].is_some()).collect());
            own.iter().for_each(|&flag| mask.add(flag));
            mask
        }));
        let restless = |&at: &usize| !layout.follows[at] || layout.is_restless(at);
        self.always = raised(lazy.iter().copied().filter(restless).collect());
        for (held, mask) in self.held.iter_mut().zip(masks) {
            (held.grown, held.mask) = (mask.clone(), mask);
        }
        for at in lazy {
            if let Some(state) = self.joined_state(layout, at) {
                let (table, flag) = (self.table(state), self.flag());
                self.held[table as usize].mask.add(flag);
                self.grows_with[at] = Some((state, flag));
            }
        }
    }

    /// What has to be up to date for a stratum that is not eager, in order, and last that itself.
    pub fn closure(&self, at: usize) -> &[usize] {
        self.closures[at].get_or_init(|| in_order(&self.needs, [at]).into())
    }

    /// The last tick at which a relation is given rows.
    pub fn last_stated(&self, id: RelationId) -> Option<u64> {
        let at = self.demands.stated.binary_search_by_key(&id, |stated| stated.0).ok()?;
        Some(self.demands.stated[at].1)
    }

    /// Whether a relation is timed and never has a row.
    pub fn is_void(&self, layout: &Layout, id: RelationId) -> bool {
        let (relation, at) = (&layout.catalog.relations[id], layout.stratum_of[id]);
        let has_rules = layout.stratum(at).rules.iter().any(|rule| rule.head.relation == id);
        let is_stand_in = relation.earlier.is_some() && !matches!(relation.role, Role::Called(_));
        layout.is_timed(at)
            && !(has_rules || is_stand_in || id == layout.input || self.last_stated(id).is_some())
    }
}
