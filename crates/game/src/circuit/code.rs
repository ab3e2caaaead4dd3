//! Gates to a flat list of operations, and the machine that runs those.
//!
//! Only the gates that the outputs need are kept. A slot is used again as soon as its last reader
//! has run, so that the wires in use stay in the cache. Operations of one kind are put together,
//! because a jump to each kind in turn costs more than the operation.

use super::bits::{Bits, Wide};
use crate::lang::drive::ground::{Gate, Net, Wire};
use std::ops::Range;
use std::sync::Arc;

/// The most inputs of one operation.
const WIDEST: usize = 4;
/// Gates are reordered among this many. More would make longer runs, but keep more slots in use.
const WINDOW: usize = 256;
/// The bytes that are taken to stay near a core.
const CACHE: usize = 512 << 10;
/// The slot that stays false, and the one that takes the inputs which nothing reads.
const FALSE: u32 = 0;
const UNREAD: u32 = 1;

/// `AllNK` tests N slots, of which the last K are negated. `MostK` is named likewise.
#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
enum Kind {
    All20, All21, All22, All30, All31, All32, All33, All40, All41, All42, All43, All44,
    Odd, Most0, Most1,
}

#[derive(Clone, Copy)]
struct Op {
    to: u32,
    from: [u32; WIDEST],
}

/// Operations in a row, by kind. With feedback, they run until that stays as it is.
struct Block {
    runs: Vec<(Kind, Range<usize>)>,
    feedback: Vec<(u32, Wire)>,
}

pub(super) struct Code {
    ops: Vec<Op>,
    stages: Vec<Vec<Block>>,
    /// For each input and output gate, its slot.
    slots: Vec<u32>,
    size: usize,
}

struct Compiler<'a> {
    net: &'a Net,
    code: Code,
    /// How many readers each gate has yet to serve. Inputs and outputs never run out of them.
    readers: Vec<u32>,
    /// Whether a gate is done as a part of its only reader.
    merged: Vec<bool>,
    free: Vec<u32>,
}

impl Code {
    /// Each stage computes its outputs, from the inputs and from what earlier stages computed.
    pub fn new(net: &Net, outputs: &[Vec<Wire>]) -> Self {
        let count = net.gates.len();
        let mut cycle_of = vec![None; count];
        net.cycles.iter().for_each(|cycle| cycle_of[cycle.clone()].fill(Some(cycle)));
        let (mut stage_of, mut readers) = (vec![usize::MAX; count], vec![0_u32; count]);
        for (stage, outputs) in outputs.iter().enumerate() {
            let mut waiting = outputs.clone();
            while let Some(gate) = waiting.pop().map(Wire::gate) {
                readers[gate] += 1;
                if stage_of[gate] == usize::MAX {
                    stage_of[gate] = stage;
                    waiting.extend(net.gates[gate].reads());
                }
            }
        }
        let slots = (0..count).map(|gate| if gate == 0 { FALSE } else { UNREAD }).collect();
        let code = Self { ops: Vec::new(), stages: Vec::new(), slots, size: 2 };
        let mut compiler =
            Compiler { net, code, readers, merged: vec![false; count], free: Vec::new() };
        for gate in (0..count).filter(|&gate| stage_of[gate] != usize::MAX) {
            match &net.gates[gate] {
                Gate::All(wires) => {
                    for read in
                        wires.iter().filter(|wire| !wire.is_negated()).map(|wire| wire.gate())
                    {
                        compiler.merged[read] = compiler.readers[read] == 1
                            && matches!(net.gates[read], Gate::All(_))
                            && (stage_of[read], cycle_of[read]) == (stage_of[gate], cycle_of[gate]);
                    }
                }
                Gate::Input | Gate::Feedback(_) => {
                    compiler.code.slots[gate] = if gate == 0 { FALSE } else { compiler.slot() };
                    compiler.readers[gate] += 1;
                }
                _ => {}
            }
        }
        for stage in 0..outputs.len() {
            let gates =
                (0..count).filter(|&gate| stage_of[gate] == stage && !compiler.merged[gate]);
            let gates: Vec<_> = gates.collect();
            let runs = gates.chunk_by(|&a, &b| cycle_of[a] == cycle_of[b]);
            let blocks = runs.map(|gates| compiler.block(gates)).collect();
            compiler.code.stages.push(blocks);
        }
        compiler.code
    }

    /// The number of its operations.
    pub fn size(&self) -> usize {
        self.ops.len()
    }

    /// How many operations on all lanes it is as slow as. Once its wires outgrow the cache, that is more than it has.
    pub fn wide_size(&self) -> u64 {
        self.size() as u64 * if self.machine_bytes::<Wide>() > CACHE { 3 } else { 1 }
    }

    /// The bytes of a machine that runs it.
    pub fn machine_bytes<B>(&self) -> usize {
        self.size * size_of::<B>()
    }

    /// Whether an input has any effect.
    pub fn reads(&self, input: Wire) -> bool {
        self.slots[input.gate()] != UNREAD
    }
}

impl Compiler<'_> {
    fn slot(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.code.size += 1;
            self.code.size as u32 - 1
        })
    }

    fn release(&mut self, gate: usize) {
        self.readers[gate] -= 1;
        self.free.extend((self.readers[gate] == 0).then_some(self.code.slots[gate]));
    }

    /// What a gate reads, with the inputs of the gates that are merged into it.
    fn reads(&self, gate: usize) -> Vec<Wire> {
        let (mut waiting, mut reads) = (self.net.gates[gate].reads().to_vec(), Vec::new());
        while let Some(wire) = waiting.pop() {
            match self.merged[wire.gate()] {
                true => waiting.extend(self.net.gates[wire.gate()].reads()),
                false => reads.push(wire),
            }
        }
        reads
    }

    fn block(&mut self, gates: &[usize]) -> Block {
        let (mut runs, mut feedback) = (Vec::new(), Vec::new());
        for &gate in gates {
            if let Gate::Feedback(wire) = self.net.gates[gate] {
                feedback.push((self.code.slots[gate], wire));
            }
        }
        // What a cycle reads from outside is read again in each round.
        let all_reads =
            gates.iter().filter(|_| !feedback.is_empty()).flat_map(|&gate| self.reads(gate));
        let outer = |read: &usize| gates.binary_search(read).is_err();
        let held: Vec<_> = all_reads.map(Wire::gate).filter(outer).collect();
        held.iter().for_each(|&gate| self.readers[gate] += 1);
        // A value that outlasts the cycle is written in each round, so it may share its slot only
        // with what comes before it there. Freeing slots in order sees to that.
        for window in gates.chunks(WINDOW) {
            self.ordered(window).into_iter().for_each(|gate| self.gate(gate, &mut runs));
        }
        held.into_iter().for_each(|gate| self.release(gate));
        Block { runs, feedback }
    }

    /// Some gates with each after those that it reads, and otherwise with like ones together.
    fn ordered(&self, gates: &[usize]) -> Vec<usize> {
        let mut keys: Vec<(usize, [usize; 2], usize)> = Vec::new();
        for &gate in gates {
            let reads = self.reads(gate);
            let before = |wire: &Wire| gates[..keys.len()].binary_search(&wire.gate()).ok();
            let depth = reads.iter().filter_map(before).map(|at| keys[at].0 + 1).max();
            let negated = reads.iter().filter(|wire| wire.is_negated()).count();
            let shape = match self.net.gates[gate] {
                Gate::All(_) => reads.len() + 1,
                ref other => usize::from(matches!(other, Gate::Odd(_))),
            };
            keys.push((depth.unwrap_or(0), [shape, negated], gate));
        }
        keys.sort_unstable();
        keys.into_iter().map(|key| key.2).collect()
    }

    fn gate(&mut self, gate: usize, runs: &mut Vec<(Kind, Range<usize>)>) {
        use Kind::*;
        if matches!(self.net.gates[gate], Gate::Input | Gate::Feedback(_)) {
            return;
        }
        let (mut reads, mut partial) = (self.reads(gate), None);
        while !reads.is_empty() {
            let taken = reads
                .split_off(reads.len().saturating_sub(WIDEST - usize::from(partial.is_some())));
            let slots = taken.iter().map(|wire| (wire.is_negated(), self.code.slots[wire.gate()]));
            let mut inputs: Vec<_> = slots.chain(partial.map(|slot| (false, slot))).collect();
            inputs.sort_unstable();
            let negated = inputs.iter().filter(|input| input.0).count();
            let kind = match (&self.net.gates[gate], inputs.len()) {
                (Gate::Odd(_), _) => Odd,
                (Gate::Most(_), _) => [Most0, Most1][negated],
                (_, 2) => [All20, All21, All22][negated],
                (_, 3) => [All30, All31, All32, All33][negated],
                _ => [All40, All41, All42, All43, All44][negated],
            };
            taken.iter().for_each(|wire| self.release(wire.gate()));
            let to = partial.unwrap_or_else(|| self.slot());
            let from = std::array::from_fn(|at| inputs.get(at).map_or(FALSE, |input| input.1));
            let at = self.code.ops.len();
            self.code.ops.push(Op { to, from });
            match runs.last_mut().filter(|run| run.0 == kind) {
                Some(run) => run.1.end += 1,
                None => runs.push((kind, at..at + 1)),
            }
            (partial, self.code.slots[gate]) = (Some(to), to);
        }
    }
}

/// Code with values for its wires.
#[derive(Clone)]
pub(super) struct Machine<B> {
    code: Arc<Code>,
    slots: Vec<B>,
}

impl<B: Bits> Machine<B> {
    pub fn new(code: &Arc<Code>) -> Self {
        Self { slots: vec![B::splat(false); code.size], code: code.clone() }
    }

    /// An input, or an output of a stage that has run.
    #[inline(always)]
    pub fn get(&self, wire: Wire) -> B {
        self.slots[self.code.slots[wire.gate()] as usize] ^ B::splat(wire.is_negated())
    }

    #[inline(always)]
    pub fn set(&mut self, input: Wire, bits: B) {
        *self.input(input) = bits;
    }

    #[inline(always)]
    pub fn input(&mut self, input: Wire) -> &mut B {
        &mut self.slots[self.code.slots[input.gate()] as usize]
    }

    /// Runs a stage, after those before it.
    #[inline(always)]
    pub fn run(&mut self, stage: usize) {
        let (code, slots) = (&*self.code, &mut self.slots[..]);
        for Block { runs, feedback } in &code.stages[stage] {
            for &(slot, _) in feedback {
                slots[slot as usize] = B::splat(false);
            }
            loop {
                for (kind, ops) in runs {
                    run(*kind, &code.ops[ops.clone()], slots);
                }
                let mut changed = B::splat(false);
                for &(slot, wire) in feedback {
                    let new = slots[code.slots[wire.gate()] as usize] ^ B::splat(wire.is_negated());
                    changed = changed | (new ^ std::mem::replace(&mut slots[slot as usize], new));
                }
                if !changed.any() {
                    break;
                }
            }
        }
    }
}

#[inline(always)]
fn run<B: Bits>(kind: Kind, ops: &[Op], slots: &mut [B]) {
    macro_rules! each {
        (|$($input:ident),*| $bits:expr) => {
            for op in ops {
                let [$($input,)* ..] = op.from;
                $(let $input = slots[$input as usize];)*
                slots[op.to as usize] = $bits;
            }
        };
    }
    match kind {
        Kind::All20 => each!(|a, b| a & b),
        Kind::All21 => each!(|a, b| a & !b),
        Kind::All22 => each!(|a, b| !(a | b)),
        Kind::All30 => each!(|a, b, c| a & b & c),
        Kind::All31 => each!(|a, b, c| a & b & !c),
        Kind::All32 => each!(|a, b, c| a & !(b | c)),
        Kind::All33 => each!(|a, b, c| !(a | b | c)),
        Kind::All40 => each!(|a, b, c, d| a & b & c & d),
        Kind::All41 => each!(|a, b, c, d| a & b & c & !d),
        Kind::All42 => each!(|a, b, c, d| a & b & !(c | d)),
        Kind::All43 => each!(|a, b, c, d| a & !(b | c | d)),
        Kind::All44 => each!(|a, b, c, d| !(a | b | c | d)),
        Kind::Odd => each!(|a, b, c| a ^ b ^ c),
        Kind::Most0 => each!(|a, b, c| a & b | (a | b) & c),
        Kind::Most1 => each!(|a, b, c| a & b | (a | b) & !c),
    }
}
