//! Shares the outer loop of a large job among threads.
//!
//! Each thread derives into rows of its own, which are merged as sets, so the result is the same on
//! any number of threads. Threads only read the values; a job that has to intern one runs on one.
//! So does a job in which a thread outgrows its share of the memory.

use super::chunks::{Chunks, share};
use super::machine::{Machine, Sink};
use super::setup::{Access, Flow, Setup, Stop};
use super::{Evaluator, is_out_of_memory};
use crate::Result;
use crate::plan::Op;
use crate::rule::RelationId;
use crate::store::{Index, Word};

impl Evaluator<'_> {
    /// Runs a job with the help of other threads if it can, and then gives the literals that failed.
    pub(super) fn share_out(
        &self,
        setup: &Setup,
        head: RelationId,
        regs: &[Word],
        out: &mut Index,
    ) -> Result<Option<Vec<usize>>> {
        let settings = &setup.budget.settings;
        let [Op::Scan(scan), rest @ ..] = &setup.plan.ops[..] else { return Ok(None) };
        let outer =
            setup.delta.unwrap_or(setup.tables[setup.plan.reads[scan.read].atom.relation].rows());
        let threads = settings.threads.min(outer.groups());
        if threads < 2 || !setup.plan.calls.is_empty() {
            return Ok(None);
        }
        let (setup, values) = (&Setup { threads, ..*setup }, &*self.values);
        let work = |out: &mut Index, chunks: &Chunks| -> Flow<Vec<usize>> {
            let sink = Sink { out, visit: None };
            let mut machine = Machine::new(setup, regs.to_vec(), Access::Shared(values), sink);
            while let Some(groups) = chunks.take(machine.meter.spent()) {
                machine.scan(scan, groups, rest)?;
            }
            Ok(machine.finish())
        };
        let outcome = setup.budget.on_threads(|| {
            let (others, flow) = share(settings, outer.groups(), out, |out| out.emptied(0), work);
            match flow {
                Ok(failed) => {
                    others.into_iter().for_each(|more| self.merge(head, out, &more));
                    Some(Ok(failed.concat()))
                }
                Err(Stop::Failed(error)) if !is_out_of_memory(&error) => Some(Err(*error)),
                Err(_) => None,
            }
        });
        let failed = outcome.transpose()?;
        setup.budget.check_charged(setup.clause, 0).map(|()| failed)
    }
}
