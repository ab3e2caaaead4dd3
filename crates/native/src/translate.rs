//! One routine as one function. Its locals become variables, and its constants part of the code.

use crate::host::{self, BAILS, Callback, FAILS};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, FuncRef, Function, InstBuilder, MemFlagsData, SigRef, Value,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use ludolog_rules::internal::compiled::{Code, FUEL, Label, Op, Slot, Use};
use std::collections::HashMap;

pub(crate) struct Translator<'a> {
    pub code: &'a Code,
    pub b: FunctionBuilder<'a>,
    context: Value,
    /// The address of cell 0.
    cells: Variable,
    locals: HashMap<Slot, Variable>,
    /// The block of each instruction that is jumped to.
    blocks: Vec<Option<Block>>,
    callback: SigRef,
    callees: HashMap<u32, FuncRef>,
    is_cold: bool,
}

pub(crate) fn routine(
    code: &Code,
    number: u32,
    functions: &[Option<FuncId>],
    module: &mut JITModule,
    function: &mut Function,
    scratch: &mut FunctionBuilderContext,
) {
    let routine = &code.routines[number as usize];
    let mut callees = HashMap::new();
    // For each instruction, the last that jumps to it.
    let mut last_jump = vec![None; routine.ops.len()];
    for (at, op) in routine.ops.iter().enumerate() {
        op.clone().each_label(|label| last_jump[*label as usize] = Some(at));
        if let Op::Call { routine, .. } = *op {
            let id = functions[routine as usize].expect("all that is called is declared");
            callees.entry(routine).or_insert_with(|| {
                // The allocator may put two routines further apart than a relative call reaches.
                let callee = module.declare_func_in_func(id, function);
                function.dfg.ext_funcs[callee].colocated = false;
                callee
            });
        }
    }
    let mut signature = module.make_signature();
    signature.params.extend([I64, I32, I32].map(AbiParam::new));
    signature.returns.push(AbiParam::new(I32));

    let mut b = FunctionBuilder::new(function, scratch);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    b.seal_block(entry);
    let blocks = last_jump.iter().map(|last| last.map(|_| b.create_block())).collect();
    let (context, cells, callback) =
        (b.block_params(entry)[0], b.declare_var(I64), b.import_signature(signature));
    let mut me = Translator {
        code,
        b,
        context,
        cells,
        locals: HashMap::new(),
        blocks,
        callback,
        callees,
        is_cold: false,
    };
    me.find_cells();
    let mut falls_through = true;
    for (at, op) in routine.ops.iter().enumerate() {
        me.is_cold = at >= routine.cold;
        if let Some(block) = me.blocks[at].or_else(|| (!falls_through).then(|| me.b.create_block()))
        {
            if falls_through {
                me.b.ins().jump(block, &[]);
            }
            me.enter(block);
            if last_jump[at].is_none_or(|last| last < at) {
                me.b.seal_block(block);
            }
        }
        me.op(op, [number, at as u32]);
        falls_through = !matches!(op, Op::Jump(_) | Op::Return(_));
    }
    me.b.seal_all_blocks();
    me.b.finalize(module.target_config());
}

impl Translator<'_> {
    pub fn enter(&mut self, block: Block) {
        self.b.switch_to_block(block);
        if self.is_cold {
            self.b.set_cold_block(block);
        }
    }

    pub fn block(&self, label: Label) -> Block {
        self.blocks[label as usize].expect("it is jumped to")
    }

    pub fn number(&mut self, number: u32) -> Value {
        self.b.ins().iconst(I32, i64::from(number))
    }

    pub fn plus(&mut self, value: Value, number: u32) -> Value {
        let number = self.number(number);
        self.b.ins().iadd(value, number)
    }

    pub fn times(&mut self, value: Value, number: u32) -> Value {
        let number = self.number(number);
        self.b.ins().imul(value, number)
    }

    pub fn is(&mut self, value: Value, comparison: IntCC, number: u32) -> Value {
        let number = self.number(number);
        self.b.ins().icmp(comparison, value, number)
    }

    /// Jumps if a value is not 0, and otherwise goes on.
    pub fn jump_if(&mut self, value: Value, then: Block) {
        let otherwise = self.b.create_block();
        self.b.ins().brif(value, then, &[], otherwise, &[]);
        self.b.seal_block(otherwise);
        self.enter(otherwise);
    }

    pub fn jump_when(&mut self, a: Value, comparison: IntCC, b: Value, then: Block) {
        let holds = self.b.ins().icmp(comparison, a, b);
        self.jump_if(holds, then);
    }

    pub fn jump_if_zero(&mut self, value: Value, then: Block) {
        let is_zero = self.is(value, IntCC::Equal, 0);
        self.jump_if(is_zero, then);
    }

    fn find_cells(&mut self) {
        let cells = self.b.ins().load(I64, MemFlagsData::trusted(), self.context, 0);
        self.b.def_var(self.cells, cells);
    }

    /// The machine's address for that of a cell, or for cell 0.
    pub fn address(&mut self, cell: Option<Value>) -> Value {
        let cells = self.b.use_var(self.cells);
        let Some(cell) = cell else { return cells };
        let (wide, two) = (self.b.ins().uextend(I64, cell), self.b.ins().iconst(I64, 2));
        let bytes = self.b.ins().ishl(wide, two);
        self.b.ins().iadd(cells, bytes)
    }

    /// The cell that is so many after another, or after cell 0.
    pub fn load(&mut self, cell: Option<Value>, offset: u32) -> Value {
        let address = self.address(cell);
        self.b.ins().load(I32, MemFlagsData::trusted(), address, 4 * offset as i32)
    }

    pub fn store(&mut self, cell: Option<Value>, offset: u32, value: Value) {
        let address = self.address(cell);
        self.b.ins().store(MemFlagsData::trusted(), value, address, 4 * offset as i32);
    }

    pub fn constant(&self, slot: Slot) -> Option<u32> {
        let (purpose, content) = self.code.slots[slot as usize];
        (purpose == Use::Constant).then_some(content)
    }

    fn local(&mut self, slot: Slot) -> Option<Variable> {
        let is_local = self.code.slots[slot as usize].0 == Use::Local;
        is_local.then(|| *self.locals.entry(slot).or_insert_with(|| self.b.declare_var(I32)))
    }

    pub fn get(&mut self, slot: Slot) -> Value {
        match (self.constant(slot), self.local(slot)) {
            (Some(content), _) => self.number(content),
            (_, Some(variable)) => self.b.use_var(variable),
            _ => self.load(None, slot),
        }
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        match self.local(slot) {
            Some(variable) => self.b.def_var(variable, value),
            None => self.store(None, slot, value),
        }
    }

    pub fn call_back(&mut self, callback: Callback, arguments: [u32; 2]) -> Value {
        let address = self.b.ins().iconst(I64, callback as usize as i64);
        let [first, second] = arguments.map(|number| self.number(number));
        let call =
            self.b.ins().call_indirect(self.callback, address, &[self.context, first, second]);
        self.find_cells();
        self.b.inst_results(call)[0]
    }

    pub fn burn(&mut self, spent: Option<Label>) {
        let Some(spent) = spent else { return };
        let fuel = self.get(FUEL);
        self.jump_if_zero(fuel, self.block(spent));
        let less = self.plus(fuel, u32::MAX);
        self.set(FUEL, less);
    }

    /// `place` is the number of its routine, and its own.
    fn op(&mut self, op: &Op, place: [u32; 2]) {
        match *op {
            Op::Jump(label) => {
                let block = self.block(label);
                self.b.ins().jump(block, &[]);
            }
            Op::Copy { to, from } => {
                let value = self.get(from);
                self.set(to, value);
            }
            Op::Branch { a, b, wanted, then } => {
                let (a, b) = (self.get(a), self.get(b));
                self.jump_when(
                    a,
                    if wanted { IntCC::Equal } else { IntCC::NotEqual },
                    b,
                    self.block(then),
                );
            }
            Op::Compare { test, a, b, fail, slow } => {
                self.expect_small([a, b], None, self.block(slow));
                self.compare(test, [a, b], fail);
            }
            Op::CompareReal { test, a, b, fail, slow } => {
                self.compare_real(test, [a, b], fail, slow)
            }
            Op::Integer { operation, to, a, b, slow } => {
                let word = self.operation(operation, [a, b], slow);
                self.set(to, word);
            }
            Op::Raise { flags, bits } => {
                let (old, bits) = (self.get(flags), self.number(bits));
                let new = self.b.ins().bor(old, bits);
                self.set(flags, new);
            }
            Op::Lower { flags, bit, clear } => {
                let (old, bit) = (self.get(flags), self.number(bit));
                let raised = self.b.ins().band(old, bit);
                self.jump_if_zero(raised, self.block(clear));
                let new = self.b.ins().bxor(old, bit);
                self.set(flags, new);
            }
            Op::Burn(spent) => self.burn(Some(spent)),
            Op::Call { routine, fail } => {
                let call = self.b.ins().call(self.callees[&routine], &[self.context]);
                self.find_cells();
                self.jump_if_zero(self.b.inst_results(call)[0], self.block(fail));
            }
            Op::Serve { ref inputs, to, fail, bail, .. } => {
                self.serve(inputs, to, [fail, bail], place)
            }
            Op::Return(succeeded) => {
                let succeeded = self.number(succeeded.into());
                self.b.ins().return_(&[succeeded]);
            }
            _ => self.on_rows(op),
        }
    }

    fn serve(&mut self, inputs: &[Slot], to: Slot, [fail, bail]: [Label; 2], place: [u32; 2]) {
        for &slot in inputs {
            if let Some(variable) = self.local(slot) {
                let word = self.b.use_var(variable);
                self.store(None, slot, word);
            }
        }
        let (outcome, [other, holds]) =
            (self.call_back(host::serve, place), [(); 2].map(|()| self.b.create_block()));
        self.b.ins().brif(outcome, other, &[], holds, &[]);
        [other, holds].into_iter().for_each(|block| self.b.seal_block(block));
        self.b.switch_to_block(other);
        self.b.set_cold_block(other);
        let was_cold = std::mem::replace(&mut self.is_cold, true);
        for (code, label) in [(FAILS, fail), (BAILS, bail)] {
            let is_that = self.is(outcome, IntCC::Equal, code);
            self.jump_if(is_that, self.block(label));
        }
        self.op(&Op::Return(false), place);
        self.is_cold = was_cold;
        self.enter(holds);
        if let Some(variable) = self.local(to) {
            let word = self.load(None, to);
            self.b.def_var(variable, word);
        }
    }
}
