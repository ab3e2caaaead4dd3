//! Gathers one routine's instructions, with labels in place of their numbers until the end.

use crate::compiled::code::{Label, Op, Routine, Slot, TableId};

pub(super) enum Item {
    Place(Label),
    Op(Op, Option<u32>),
}

#[derive(Default)]
pub(super) struct Emitter {
    items: Vec<Item>,
    cold: Vec<Item>,
    labels: Label,
    /// The routine's locals, and how many of them are taken.
    pub locals: Vec<Slot>,
    pub in_use: usize,
    /// Whether it may be running already when it is called.
    pub is_reentered: bool,
    /// The clause in hand.
    pub origin: Option<u32>,
    /// Where the routine fails, and where the stratum in hand gives way to the bulk engine.
    pub failure: Label,
    pub bail: Label,
    /// About how often the instruction in hand runs for each time that its stratum does.
    pub turns: f64,
    /// Whether the stratum in hand has no way out, so that its loops do not burn.
    pub cannot_bail: bool,
    /// Whether anything in the stratum in hand burns.
    pub needs_fuel: bool,
    /// Whether a sum whose result is known gives an operand its value.
    pub solves: bool,
    /// The tables that have to be empty when the rule in hand starts.
    pub scratch: Vec<TableId>,
}

impl Emitter {
    pub fn new() -> Self {
        // Label 0 is the failure.
        Self { labels: 1, turns: 1.0, ..Self::default() }
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels - 1
    }

    pub fn place(&mut self, label: Label) {
        self.items.push(Item::Place(label));
    }

    /// A new label for the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub fn push(&mut self, op: Op) {
        self.items.push(Item::Op(op, self.origin));
    }

    pub fn jump(&mut self, label: Label) {
        self.push(Op::Jump(label));
    }

    pub fn jump_if_same(&mut self, a: Slot, b: Slot, then: Label) {
        self.push(Op::Branch { a, b, wanted: true, then });
    }

    pub fn jump_unless_same(&mut self, a: Slot, b: Slot, then: Label) {
        self.push(Op::Branch { a, b, wanted: false, then });
    }

    pub fn burn(&mut self) {
        self.needs_fuel = true;
        self.push(Op::Burn(self.bail));
    }

    /// What a loop that starts here does about fuel.
    pub fn fuel_of_loop(&mut self) -> Option<Label> {
        self.needs_fuel = true;
        (!self.cannot_bail).then_some(self.bail)
    }

    pub fn clear(&mut self, table: TableId) {
        let empty = self.label();
        self.push(Op::Clear { table, empty });
        self.place(empty);
    }

    /// Starts a run of instructions that will go elsewhere, and gives those so far.
    pub fn set_aside(&mut self) -> Vec<Item> {
        std::mem::take(&mut self.items)
    }

    /// Moves that run among the cold instructions.
    pub fn resume(&mut self, before: Vec<Item>) {
        self.cold.append(&mut std::mem::replace(&mut self.items, before));
    }

    /// Gives that run, to be [`append`](Self::append)ed later.
    pub fn withdraw(&mut self, before: Vec<Item>) -> Vec<Item> {
        std::mem::replace(&mut self.items, before)
    }

    pub fn append(&mut self, mut items: Vec<Item>) {
        self.items.append(&mut items);
    }

    pub fn finish(mut self) -> Routine {
        self.push(Op::Return(true));
        let first_cold = self.here();
        self.items.append(&mut self.cold);
        self.place(self.failure);
        self.push(Op::Return(false));

        // From the back, so that a jump to what follows is seen to be needless.
        let (mut from_end, mut ops) = (vec![0; self.labels as usize], Vec::new());
        for item in self.items.into_iter().rev() {
            match item {
                Item::Place(label) => from_end[label as usize] = ops.len() as Label,
                Item::Op(Op::Jump(label), _) if from_end[label as usize] == ops.len() as Label => {}
                Item::Op(op, origin) => ops.push((op, origin)),
            }
        }
        let number = |label: Label| ops.len() as Label - from_end[label as usize];
        let jump = |at: &Label| match ops[ops.len() - 1 - *at as usize].0 {
            Op::Jump(label) => Some(number(label)),
            _ => None,
        };
        let placed =
            (0..self.labels).map(|label| (from_end[label as usize] > 0).then(|| number(label)));
        let targets =
            Vec::from_iter(placed.map(|at| std::iter::successors(at, jump).take(8).last()));
        let cold = number(first_cold) as usize;
        let (mut ops, origins): (Vec<Op>, _) = ops.into_iter().rev().unzip();
        for op in &mut ops {
            op.each_label(|label| *label = targets[*label as usize].expect("each label is placed"));
        }
        let saved = if self.is_reentered { self.locals } else { Vec::new() };
        Routine { ops, cold, origins, saved, tier: Default::default() }
    }
}
