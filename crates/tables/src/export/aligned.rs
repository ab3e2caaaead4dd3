//! Aligned columns for people. The first rows set the widths, so that the rest can stream.

use super::{Cell, Column, Kind, spell};

/// How many rows are held back to measure the columns.
const MEASURED: usize = 2_000;

/// A longer cell sticks out rather than widen its whole column.
const WIDEST: usize = 100;

pub(super) struct Aligned {
    layout: Vec<Layout>,
    /// The spelled cells of the rows not yet written, end to end, and where each ends.
    held: Vec<u8>,
    ends: Vec<usize>,
    measured: bool,
}

struct Layout {
    width: usize,
    flush_right: bool,
}

impl Aligned {
    pub(super) fn new(columns: &[Column]) -> Self {
        let layout = |c: &Column| Layout {
            width: 0,
            flush_right: matches!(c.kind, Kind::Int | Kind::Float),
        };
        let layout = columns.iter().map(layout).collect();
        let mut aligned = Self { layout, held: Vec::new(), ends: Vec::new(), measured: false };
        columns.iter().for_each(|column| aligned.hold(Cell::Symbol(&column.name)));
        aligned
    }

    pub(super) fn row(&mut self, cells: &[Cell], out: &mut Vec<u8>) {
        if cells.is_empty() {
            return out.extend_from_slice(b"true\n");
        }
        cells.iter().for_each(|&cell| self.hold(cell));
        if self.measured || self.ends.len() > MEASURED * cells.len() {
            self.release(out);
        }
    }

    pub(super) fn finish(mut self, out: &mut Vec<u8>) {
        self.release(out);
    }

    fn hold(&mut self, cell: Cell) {
        let (start, column) = (self.held.len(), self.ends.len() % self.layout.len());
        spell::text(&mut self.held, cell);
        self.ends.push(self.held.len());
        let widest = &mut self.layout[column].width;
        *widest = width(&self.held[start..]).min(WIDEST).max(*widest);
    }

    fn release(&mut self, out: &mut Vec<u8>) {
        let mut start = 0;
        for (&end, (column, layout)) in self.ends.iter().zip(self.layout.iter().enumerate().cycle())
        {
            let (cell, last) = (&self.held[start..end], column + 1 == self.layout.len());
            let padding = layout.width.saturating_sub(width(cell));
            let (before, after) = if layout.flush_right { (padding, 0) } else { (0, padding) };
            out.resize(out.len() + before, b' ');
            out.extend_from_slice(cell);
            match last {
                true => out.push(b'\n'),
                false => out.resize(out.len() + after + 2, b' '),
            }
            start = end;
        }
        self.held.clear();
        self.ends.clear();
        self.measured = true;
    }
}

/// The number of characters in UTF-8.
fn width(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}
