//! The instructions that compare and calculate.

use crate::translate::Translator;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use ludolog_rules::internal::compiled::{FLOAT, Label, Operation, Slot, Test};
use ludolog_rules::internal::drive::Word;

/// What a small integer's word is greater than the integer by.
const BIAS: u32 = Word::ZERO.0;

impl Translator<'_> {
    /// Jumps unless the words in some slots, and perhaps one more, are all small integers.
    pub fn expect_small(&mut self, slots: [Slot; 2], mut all: Option<Value>, slow: Block) {
        for slot in slots {
            if self.constant(slot).is_none_or(|word| Word(word).as_small().is_none()) {
                let word = self.get(slot);
                all = Some(all.map_or(word, |others| self.b.ins().bor(others, word)));
            }
        }
        if let Some(all) = all {
            let is_other = self.is(all, IntCC::SignedLessThan, 0);
            self.jump_if(is_other, slow);
        }
    }

    /// The integer in a slot. For any other word it means nothing.
    fn integer(&mut self, slot: Slot) -> Value {
        if let Some(word) = self.constant(slot) {
            return self.number(word.wrapping_sub(BIAS));
        }
        let word = self.get(slot);
        self.plus(word, BIAS.wrapping_neg())
    }

    /// The word of an operation's result.
    pub fn operation(&mut self, operation: Operation, [a, b]: [Slot; 2], slow: Label) -> Value {
        if let Operation::Add | Operation::Subtract = operation {
            // A result that is not small has its top bit set, as any other word has.
            let (word, int) = (self.get(a), self.integer(b));
            let result = match operation {
                Operation::Add => self.b.ins().iadd(word, int),
                _ => self.b.ins().isub(word, int),
            };
            self.expect_small([a, b], Some(result), self.block(slow));
            return result;
        }
        self.expect_small([a, b], None, self.block(slow));
        let (x, y, slow) = (self.integer(a), self.integer(b), self.block(slow));
        let result = match operation {
            Operation::Min => self.b.ins().smin(x, y),
            Operation::Max => self.b.ins().smax(x, y),
            Operation::BitAnd => self.b.ins().band(x, y),
            Operation::BitOr => self.b.ins().bor(x, y),
            Operation::BitXor => self.b.ins().bxor(x, y),
            Operation::Modulo => {
                self.jump_if_zero(y, slow);
                // A remainder has the dividend's sign, and this the divisor's.
                let (rest, signs) = (self.b.ins().srem(x, y), self.b.ins().bxor(x, y));
                let (differ, is_some) =
                    (self.is(signs, IntCC::SignedLessThan, 0), self.is(rest, IntCC::NotEqual, 0));
                let (wraps, wrapped) =
                    (self.b.ins().band(differ, is_some), self.b.ins().iadd(rest, y));
                self.b.ins().select(wraps, wrapped, rest)
            }
            _ => {
                let wide = if operation == Operation::Quotient {
                    self.jump_if_zero(y, slow);
                    let quotient = self.b.ins().sdiv(x, y);
                    self.b.ins().sextend(I64, quotient)
                } else {
                    let [x, y] = [x, y].map(|int| self.b.ins().sextend(I64, int));
                    self.b.ins().imul(x, y)
                };
                let [bias, beyond] =
                    [1, 2].map(|times| self.b.ins().iconst(I64, times * i64::from(BIAS)));
                let word = self.b.ins().iadd(wide, bias);
                self.jump_when(word, IntCC::UnsignedGreaterThanOrEqual, beyond, slow);
                return self.b.ins().ireduce(I32, word);
            }
        };
        self.plus(result, BIAS)
    }

    /// Tests two small integers.
    pub fn compare(&mut self, test: Test, slots: [Slot; 2], fail: Label) {
        let opposite = match test {
            Test::Less => IntCC::UnsignedGreaterThanOrEqual,
            Test::AtMost => IntCC::UnsignedGreaterThan,
            Test::Equal => IntCC::NotEqual,
            Test::Unequal => IntCC::Equal,
        };
        let [a, b] = slots.map(|slot| self.get(slot));
        self.jump_when(a, opposite, b, self.block(fail));
    }

    pub fn compare_real(&mut self, test: Test, slots: [Slot; 2], fail: Label, slow: Label) {
        let [mixed, holds] = [(); 2].map(|()| self.b.create_block());
        self.expect_small(slots, None, mixed);
        self.compare(test, slots, fail);
        self.b.ins().jump(holds, &[]);
        self.b.seal_block(mixed);
        self.enter(mixed);
        let opposite = match test {
            Test::Less => FloatCC::GreaterThanOrEqual,
            Test::AtMost => FloatCC::GreaterThan,
            Test::Equal => FloatCC::NotEqual,
            Test::Unequal => FloatCC::Equal,
        };
        let [a, b] = slots.map(|slot| self.real(slot, self.block(slow)));
        let (fails, fail) = (self.b.ins().fcmp(opposite, a, b), self.block(fail));
        self.b.ins().brif(fails, fail, &[], holds, &[]);
        self.b.seal_block(holds);
        self.enter(holds);
    }

    /// The number of a small integer or of a float.
    fn real(&mut self, slot: Slot, other: Block) -> Value {
        let ([entry, done], word) = ([(); 2].map(|()| self.b.create_block()), self.get(slot));
        let (real, is_entry) =
            (self.b.append_block_param(done, F64), self.is(word, IntCC::SignedLessThan, 0));
        self.jump_if(is_entry, entry);
        let int = self.integer(slot);
        let converted = self.b.ins().fcvt_from_sint(F64, int);
        self.b.ins().jump(done, &[converted.into()]);
        self.b.seal_block(entry);
        self.enter(entry);
        let row = self.parts(word, FLOAT, other);
        let address = self.address(Some(row));
        let float = self.b.ins().load(F64, MemFlagsData::new().with_notrap(), address, 4);
        self.b.ins().jump(done, &[float.into()]);
        self.b.seal_block(done);
        self.enter(done);
        real
    }
}
