//! Many matches side by side: a column for each register that differs among them.

use crate::eval::arithmetic::Operand;
use crate::rule::Reg;
use crate::store::{Leaves, Values, Word};
use std::borrow::Cow;

/// The values of one register. Numbers that were computed have no words until one is needed.
#[derive(Clone)]
pub(super) enum Column {
    Words(Vec<Word>),
    Ints(Vec<i64>),
    Floats(Vec<f64>),
    Mixed(Vec<Operand>),
}

fn picked<T: Copy>(items: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| items[row as usize]).collect()
}

impl Column {
    /// The narrowest column that holds these values.
    pub fn of(operands: Vec<Operand>) -> Self {
        if operands.iter().all(|operand| matches!(operand, Operand::Float(_))) {
            return Self::Floats(operands.iter().map(|it| it.float().unwrap_or(0.0)).collect());
        }
        let int = |it: &Operand| if let Operand::Int(int) = it { Some(*int) } else { None };
        let ints: Option<_> = operands.iter().map(int).collect();
        ints.map_or(Self::Mixed(operands), Self::Ints)
    }

    #[inline(always)]
    pub fn get(&self, row: usize, values: &Values) -> Operand {
        match self {
            Self::Words(words) => Operand::of(words[row], values),
            Self::Ints(ints) => Operand::Int(ints[row]),
            Self::Floats(floats) => Operand::Float(floats[row]),
            Self::Mixed(operands) => operands[row],
        }
    }

    /// Whether it has computed numbers, all of one kind.
    pub fn is_numbers(&self) -> bool {
        matches!(self, Self::Ints(_) | Self::Floats(_))
    }

    /// The numbers of such a column, in its own memory if that can be had.
    pub fn floats(column: Cow<'_, Self>) -> Cow<'_, [f64]> {
        match column {
            Cow::Borrowed(Self::Floats(floats)) => floats.into(),
            column => match column.into_owned() {
                Self::Floats(floats) => floats.into(),
                Self::Ints(ints) => Vec::from_iter(ints.into_iter().map(|int| int as f64)).into(),
                _ => unreachable!("it has numbers"),
            },
        }
    }

    pub fn picked(&self, rows: &[u32]) -> Self {
        match self {
            Self::Words(words) => Self::Words(picked(words, rows)),
            Self::Ints(ints) => Self::Ints(picked(ints, rows)),
            Self::Floats(floats) => Self::Floats(picked(floats, rows)),
            Self::Mixed(operands) => Self::Mixed(picked(operands, rows)),
        }
    }
}

/// What is not here is the same for every match, and is in the machine.
#[derive(Clone, Default)]
pub(super) struct Matches<'a> {
    pub len: usize,
    pub columns: Vec<(Reg, Column)>,
    /// What each read found.
    pub found: Vec<(usize, Vec<Leaves<'a>>)>,
    /// In a call, the caller's match that each comes from.
    pub origins: Vec<u32>,
}

impl<'a> Matches<'a> {
    pub fn column(&self, reg: Reg) -> Option<&Column> {
        self.columns.iter().find(|(own, _)| *own == reg).map(|(_, column)| column)
    }

    /// Whether some of these registers differ among the matches.
    pub fn has_any(&self, regs: &[Reg]) -> bool {
        self.columns.iter().any(|(reg, _)| regs.contains(reg))
    }

    pub fn leaves(&self, read: usize) -> Option<&[Leaves<'a>]> {
        self.found.iter().find(|(own, _)| *own == read).map(|(_, leaves)| &leaves[..])
    }

    /// These of the matches, which may repeat.
    pub fn picked(&self, rows: &[u32]) -> Self {
        Self {
            len: rows.len(),
            columns: self.columns.iter().map(|(reg, column)| (*reg, column.picked(rows))).collect(),
            found: self.found.iter().map(|(read, leaves)| (*read, picked(leaves, rows))).collect(),
            origins: if self.origins.is_empty() { Vec::new() } else { picked(&self.origins, rows) },
        }
    }

    /// Keeps the matches that have a `true`.
    pub fn retain(&mut self, keep: &[bool]) {
        let (mut rows, mut kept) = (vec![0; self.len], 0);
        for (row, &keep) in (0..).zip(keep) {
            rows[kept] = row;
            kept += usize::from(keep);
        }
        if kept < self.len {
            *self = self.picked(&rows[..kept]);
        }
    }
}
