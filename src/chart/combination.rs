//! Multisets of types, and their text: `water*2+steel`.

use super::MAX_SIZE;
use crate::facts::{Chart, TypeId};
use crate::{Diagnostic, Error, Result};
use std::cmp::{Ordering, Reverse};
use std::fmt::{self, Display};

/// One or more types of a chart, of which any may repeat.
///
/// Combinations sort by their members in the order of the chart, with larger counts first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Combination {
    members: Vec<(TypeId, u32)>,
}

impl Combination {
    /// The combination of these types, each so many times. It must have 1 to 100,000 members.
    pub fn new(members: impl IntoIterator<Item = (TypeId, u32)>) -> Result<Self> {
        let mut members: Vec<_> = members.into_iter().filter(|member| member.1 > 0).collect();
        match members.iter().map(|member| u64::from(member.1)).sum::<u64>() {
            0 => return Err(Error::input("a combination needs at least one type")),
            size if size > MAX_SIZE.into() => return Err(too_large()),
            _ => members.sort_unstable(),
        }
        let groups = members.chunk_by(|a, b| a.0 == b.0);
        let members = groups.map(|group| (group[0].0, group.iter().map(|member| member.1).sum()));
        Ok(Self { members: members.collect() })
    }

    /// Reads names joined by `+`, each with an optional count: `water*2+steel`.
    pub fn parse(chart: &Chart, text: &str) -> Result<Self> {
        if let Some(id) = chart.get_type(text) {
            return Self::new([(id, 1)]);
        }
        let member = |part: &str| -> Result<(TypeId, u32)> {
            let counted = part.rsplit_once('*').filter(|_| chart.get_type(part).is_none());
            let (name, count) = counted.unwrap_or((part, "1"));
            let count = count.trim().parse::<u128>().map_err(|_| {
                let error = Diagnostic::error(format!("`{count}` is not a count, in `{part}`"));
                error.help("write the type first: `water*2`")
            })?;
            Ok((chart.find_type(name.trim())?, count.try_into().unwrap_or(u32::MAX)))
        };
        let (mut members, mut mistakes) = (Vec::new(), Vec::new());
        for part in text.split('+').map(str::trim) {
            match member(part) {
                Ok(member) => members.push(member),
                Err(error) => mistakes.extend(error.into_diagnostics()),
            }
        }
        Error::check(mistakes)?;
        Self::new(members)
    }

    /// The combination with so many of each type of the chart, in a valid total.
    pub(super) fn from_counts(counts: &[u32]) -> Self {
        let members = counts.iter().enumerate().filter(|(_, count)| **count > 0);
        Self { members: members.map(|(index, &count)| (TypeId::new(index), count)).collect() }
    }

    /// Each type with its count, in the chart's order.
    pub fn members(&self) -> &[(TypeId, u32)] {
        &self.members
    }

    /// The number of members, counting repeats.
    pub fn size(&self) -> u32 {
        self.members.iter().map(|member| member.1).sum()
    }

    /// The text that [`parse`](Self::parse) reads.
    pub fn display(&self, chart: &Chart) -> impl Display {
        fmt::from_fn(move |f| {
            for (index, &(id, count)) in self.members.iter().enumerate() {
                write!(f, "{}{}", if index == 0 { "" } else { "+" }, chart.name(id))?;
                if count > 1 {
                    write!(f, "*{count}")?;
                }
            }
            Ok(())
        })
    }
}

impl Ord for Combination {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |&(id, count): &(TypeId, u32)| (id, Reverse(count));
        self.members.iter().map(key).cmp(other.members.iter().map(key))
    }
}

impl PartialOrd for Combination {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(super) fn too_large() -> Error {
    Error::limit(format!("this needs more than the limit of {MAX_SIZE} members in a combination"))
}
