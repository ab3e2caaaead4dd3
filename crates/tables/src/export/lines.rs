//! The formats that write a line for each row: fixed text with the cells in between.

use super::{Cell, Column, Format, spell};

type Spell = fn(&mut Vec<u8>, Cell);

#[derive(Clone)]
pub(super) struct Lines {
    spell: Spell,
    /// What stands before each cell, and lastly what stands after them all.
    joints: Vec<String>,
    before_first_row: &'static str,
    between_rows: &'static str,
    after_last_row: &'static str,
    /// The whole output of a relation that has no rows.
    empty: String,
    started: bool,
}

impl Lines {
    pub(super) fn new(
        format: Format,
        relation: &str,
        columns: &[Column],
        out: &mut Vec<u8>,
    ) -> Self {
        let labels = |label: fn(&str) -> String| columns.iter().map(|c| label(&c.name)).collect();
        let unlabelled = labels(|_| String::new());
        match format {
            Format::Csv | Format::Tsv => {
                let (spell, delimiter): (Spell, _) = match format {
                    Format::Csv => (spell::delimited::<b','>, ","),
                    _ => (spell::delimited::<b'\t'>, "\t"),
                };
                let mut lines = Self::plain(spell, ["", delimiter, "\n"], unlabelled);
                lines.row(&columns.iter().map(|c| Cell::Symbol(&c.name)).collect::<Vec<_>>(), out);
                lines
            }
            Format::Jsonl => Self::plain(spell::json, ["{", ",", "}\n"], labels(json_label)),
            Format::Json => {
                Self::plain(spell::json, ["{", ",", "}"], labels(json_label)).listed("\n]\n")
            }
            Format::Ron => {
                Self::plain(spell::ron, ["    (", ", ", ")"], labels(ron_label)).listed(",\n]\n")
            }
            Format::Prolog => {
                let name = spelled(spell::prolog, relation);
                let (open, close) = if columns.is_empty() { ("", ".\n") } else { ("(", ").\n") };
                // Without a declaration, asking about an empty relation is an error.
                let empty = format!(":- dynamic({name}/{}).\n", columns.len());
                Self {
                    empty,
                    ..Self::plain(spell::prolog, [&(name + open), ", ", close], unlabelled)
                }
            }
            Format::Text | Format::Parquet | Format::Xlsx => {
                unreachable!("{format} has an encoder of its own")
            }
        }
    }

    fn plain(spell: Spell, [open, comma, close]: [&str; 3], labels: Vec<String>) -> Self {
        let mut joints: Vec<String> = labels.into_iter().chain([close.to_owned()]).collect();
        let cells = joints.len() - 1;
        joints.iter_mut().take(cells).skip(1).for_each(|joint| joint.insert_str(0, comma));
        joints[0].insert_str(0, open);
        let (before_first_row, empty) = ("", String::new());
        Self {
            spell,
            joints,
            before_first_row,
            between_rows: "",
            after_last_row: "",
            empty,
            started: false,
        }
    }

    /// Makes the rows the items of one list.
    fn listed(self, after_last_row: &'static str) -> Self {
        let (before_first_row, empty) = ("[\n", "[]\n".into());
        Self { before_first_row, between_rows: ",\n", after_last_row, empty, ..self }
    }

    pub(super) fn row(&mut self, cells: &[Cell], out: &mut Vec<u8>) {
        let lead = if self.started { self.between_rows } else { self.before_first_row };
        out.extend_from_slice(lead.as_bytes());
        self.started = true;
        for (joint, &cell) in self.joints.iter().zip(cells) {
            out.extend_from_slice(joint.as_bytes());
            (self.spell)(out, cell);
        }
        out.extend_from_slice(self.joints[cells.len()].as_bytes());
    }

    /// An encoder for rows from the middle of the output.
    pub(super) fn fork(&self) -> Self {
        Self { started: true, ..self.clone() }
    }

    /// Adds rows that a fork has encoded.
    pub(super) fn append(&mut self, mut rows: &[u8], out: &mut Vec<u8>) {
        if !self.started && !rows.is_empty() {
            out.extend_from_slice(self.before_first_row.as_bytes());
            rows = &rows[self.between_rows.len()..];
            self.started = true;
        }
        out.extend_from_slice(rows);
    }

    pub(super) fn finish(self, out: &mut Vec<u8>) {
        out.extend_from_slice(
            if self.started { self.after_last_row } else { &self.empty }.as_bytes(),
        );
    }
}

fn spelled(spell: Spell, symbol: &str) -> String {
    let mut bytes = Vec::new();
    spell(&mut bytes, Cell::Symbol(symbol));
    String::from_utf8(bytes).expect("every format is UTF-8")
}

fn json_label(name: &str) -> String {
    spelled(spell::json, name) + ":"
}

/// A field's name must be an identifier.
fn ron_label(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let starts_well = name.starts_with(|c: char| !c.is_ascii_digit());
    format!("{}{name}: ", if starts_well { "" } else { "_" })
}
