//! Shares the outer loop of a large job among threads.
//!
//! Each thread derives into rows of its own, and sets are merged afterwards, so the result is the
//! same on any number of threads. Threads only read the values; a job that has to intern one
//! falls back to a single thread.

use super::Evaluator;
use super::machine::{Access, Flow, Job, Machine, Sink, Stop};
use crate::Result;
use crate::lang::plan::Step;
use crate::lang::rule::RelationId;
use crate::lang::settings::Optimisation;
use crate::lang::store::{Index, Word};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Below this many rows in the outer loop, waking a thread costs more than it saves.
const LARGE: usize = 8_192;
const CHUNKS_A_THREAD: usize = 32;

impl Evaluator<'_> {
    /// Runs a job on several threads if it can, and then gives the literals that failed.
    pub(super) fn share_out(
        &self,
        job: &Job,
        head: RelationId,
        regs: &[Word],
        out: &mut Index,
    ) -> Result<Option<Vec<usize>>> {
        let settings = &job.budget.settings;
        let [Step::Scan(scan), rest @ ..] = &job.plan.steps[..] else { return Ok(None) };
        let outer = job.delta.unwrap_or(job.tables[job.plan.reads[scan.read].atom.relation].rows());
        let small = outer.len() < LARGE && settings.uses(Optimisation::SmallJobsInline);
        let threads = settings.threads.min(outer.groups());
        if threads < 2 || small {
            return Ok(None);
        }
        let threads = threads.min(rayon::current_num_threads().max(2));
        let (groups, next) = (outer.groups(), AtomicUsize::new(0));
        let chunk = groups.div_ceil(threads * CHUNKS_A_THREAD);
        let (job, values) = (&Job { weight: job.weight * threads, ..*job }, &*self.values);
        let work = |out: &mut Index| -> Flow<Vec<usize>> {
            let mut machine =
                Machine::new(job, regs.to_vec(), Access::Shared(values), Sink { out, visit: None });
            let starts = std::iter::repeat_with(|| next.fetch_add(chunk, Ordering::Relaxed));
            let mut chunks = starts.take_while(|&start| start < groups);
            let flow = chunks
                .try_for_each(|start| machine.scan(scan, start..groups.min(start + chunk), rest));
            // After a stop, this ends the other threads' work too.
            next.store(groups, Ordering::Relaxed);
            flow.map(|()| machine.finish())
        };
        let mut others: Vec<_> = (1..threads).map(|_| out.emptied(0)).collect();
        let outs: Vec<_> = std::iter::once(&mut *out).chain(&mut others).collect();
        match outs.into_par_iter().map(work).collect::<Flow<Vec<_>>>() {
            Ok(failed) => {
                others.iter().for_each(|more| self.merge(head, out, more));
                Ok(Some(failed.concat()))
            }
            Err(stop) => Stop::settle(Err(stop)).map(|()| None),
        }
    }
}
