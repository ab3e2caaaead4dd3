//! Lays objects out as a table, with a column for each path of keys.
//!
//! The objects are walked twice: for the columns, and then for the cells.

use super::super::{Budget, Lists};
use super::node::Node;
use crate::table::{is_own_name, snake_case};
use crate::term::{CellKind, Cells, Layout, Span};
use crate::{Diagnostic, ErrorKind, Source};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// How deep objects and lists may be nested.
const MOST_DEPTH: usize = 128;

/// The longest list whose numbers get a column each.
const MOST_SPREAD: usize = 100;

/// Keys whose object holds the fields of the one around it, and is no thing of its own.
const WRAPPERS: [&str; 10] = [
    "attributes",
    "base",
    "data",
    "details",
    "fields",
    "general",
    "info",
    "meta",
    "profile",
    "properties",
];

/// One row.
pub(super) struct Object<'s> {
    /// Its id, if it stands under one.
    pub key: Option<Node<'s>>,
    pub node: Node<'s>,
}

/// A key at its place among the keys. The first stands for the object itself.
#[derive(Default)]
struct Path<'s> {
    key: Cow<'s, str>,
    parent: usize,
    /// Where it first stands.
    span: Span,
    children: FxHashMap<Cow<'s, str>, usize>,
    /// Whether it is a place in a list.
    is_index: bool,
    /// Whether it is a name, which an object gives in several languages.
    is_name: bool,
    language: Option<Cow<'s, str>>,
    /// Whether it has had a `null` or an empty list, another value, and a string.
    has_nothing: bool,
    has_value: bool,
    has_text: bool,
}

struct Paths<'s> {
    source: &'s Source,
    lists: Lists,
    all: Vec<Path<'s>>,
}

pub(super) fn cells<'s>(
    source: &'s Source,
    objects: &[Object<'s>],
    lists: Lists,
    budget: &mut Budget,
) -> Result<Cells, Diagnostic> {
    let (mut paths, mut leaves) = (Paths { source, lists, all: vec![Path::default()] }, Vec::new());
    let (mut filled, mut order) = (0, Vec::new());
    for object in objects {
        leaves.clear();
        paths.leaves(0, object.node, MOST_DEPTH, &mut leaves)?;
        for &(at, value) in &leaves {
            let path = &mut paths.all[at];
            if !(path.has_nothing || path.has_value) {
                order.push(at);
            }
            let is_nothing =
                value.is_null() || (value.is_array() && value.items().next().is_none());
            path.has_nothing |= is_nothing;
            path.has_value |= !is_nothing;
            path.has_text |= value.is_string();
        }
        filled += leaves.len();
    }
    // A `null` where others have an object stands for that object.
    order.retain(|&at| paths.all[at].has_value || paths.all[at].children.is_empty());
    let mut ids = objects.iter().filter_map(|object| object.key);
    let has_text_ids = ids.any(|id| id.text.contains(char::is_alphabetic));
    let mut header = paths.headings(&order, has_text_ids);
    if let Some(key) = objects.first().and_then(|object| object.key) {
        header.insert(0, (heading_of_ids(&header, has_text_ids).to_owned(), key.span()));
    }
    let mut columns = vec![None; paths.all.len()];
    (header.len() - order.len()..).zip(order).for_each(|(column, at)| columns[at] = Some(column));

    let mut cells = Cells::new(header.len(), Layout::Text(source.name().to_owned()));
    let Some((_, last)) = header.last() else { return Ok(cells) };
    Budget::check_empty(objects.len() * header.len(), filled)
        .map_err(|error| error.at(source, *last))?;
    cells.start_row(header[0].1);
    for (column, (heading, span)) in header.iter().enumerate() {
        budget.take(1, heading.len())?;
        cells.push(column, CellKind::Text, heading, *span);
    }
    for object in objects {
        leaves.clear();
        paths.leaves(0, object.node, MOST_DEPTH, &mut leaves)?;
        let values = leaves.iter().filter(|(_, value)| !value.is_null());
        let values = values.filter_map(|&(at, value)| Some((columns[at]?, value)));
        for (index, (column, value)) in
            object.key.map(|key| (0, key)).into_iter().chain(values).enumerate()
        {
            if index == 0 {
                cells.start_row(object.node.span());
            }
            let text = spelled(value, MOST_DEPTH);
            budget.take(1, text.len())?;
            cells.push(column, kind(value), &text, value.span());
        }
    }
    Ok(cells)
}

impl<'s> Paths<'s> {
    /// The path below `parent` by this key.
    fn child(&mut self, parent: usize, key: Cow<'s, str>, span: Span) -> usize {
        if let Some(&known) = self.all[parent].children.get(&key) {
            return known;
        }
        let (at, is_name) = (self.all.len(), snake_case(&key) == "name");
        self.all[parent].children.insert(key.clone(), at);
        self.all.push(Path { key, parent, span, is_name, ..Path::default() });
        at
    }

    /// Adds the values in an object that are no objects, each with its path.
    fn leaves(
        &mut self,
        parent: usize,
        object: Node<'s>,
        depth: usize,
        found: &mut Vec<(usize, Node<'s>)>,
    ) -> Result<(), Diagnostic> {
        if depth == 0 {
            let message = format!("this is nested deeper than the limit of {MOST_DEPTH}");
            return Err(self.source.error(object.span(), message).kind(ErrorKind::Limit));
        }
        for (written, value) in object.fields() {
            let (key, above) = (written.spelled(), &mut self.all[parent]);
            // A name is the name in the first language.
            if above.is_name
                && value.is_string()
                && *above.language.get_or_insert_with(|| key.clone()) == key
            {
                found.push((parent, value));
                continue;
            }
            let at = self.child(parent, key, written.span());
            if value.is_object() {
                self.leaves(at, value, depth - 1, found)?;
            } else if self.is_spread(at, value) {
                for (number, item) in (1..).zip(value.items()) {
                    let index = self.child(at, format!("{number}").into(), item.span());
                    self.all[index].is_index = true;
                    found.push((index, item));
                }
            } else {
                found.push((at, value));
            }
        }
        Ok(())
    }

    /// The levels of a team, or of an evolution's branches, stay the list that goes with the names.
    fn is_spread(&self, at: usize, list: Node) -> bool {
        let is_of_levels = || {
            let key = self.all[at].key.to_lowercase();
            key.starts_with("evo") || ["level", "levels", "lvl", "lv"].contains(&&*key)
        };
        self.lists == Lists::Spread
            && list.items().any(|item| item.spelled().parse().is_ok_and(f64::is_finite))
            && list.items().all(|item| !item.is_array() && !item.is_object())
            && list.items().nth(MOST_SPREAD).is_none()
            && !is_of_levels()
    }

    /// The keys that lead to a path.
    fn keys(&self, at: usize) -> Vec<&str> {
        let upward = std::iter::successors(Some(at), |&at| Some(self.all[at].parent));
        let mut keys = Vec::from_iter(upward.take_while(|&at| at > 0).map(|at| &*self.all[at].key));
        keys.reverse();
        keys
    }

    /// A nested key stands alone, unless that makes it a repeat or it names something else than the
    /// row, as `weapon.name` does.
    fn headings(&self, columns: &[usize], has_text_ids: bool) -> Vec<(String, Span)> {
        let short = |at: usize| match &self.all[at] {
            path if path.is_index => format!("{} {}", self.all[path.parent].key, path.key),
            path => path.key.to_string(),
        };
        let mut uses = FxHashMap::<_, usize>::default();
        columns.iter().for_each(|&at| *uses.entry(short(at)).or_default() += 1);
        let is_own = |at: usize| {
            let keys = self.keys(at);
            keys[..keys.len() - 1].iter().all(|key| WRAPPERS.contains(&&*key.to_lowercase()))
        };
        let has_own_text =
            has_text_ids || columns.iter().any(|&at| self.all[at].has_text && is_own(at));
        let heading = |at: usize| match short(at) {
            _ if self.all[at].is_name && has_own_text && !is_own(at) => self.keys(at).join("."),
            short if uses[&short] == 1 => short,
            _ => self.keys(at).join(" "),
        };
        columns.iter().map(|&at| (heading(at), self.all[at].span)).collect()
    }
}

/// The ids that objects stand under are their names, unless they have others. Any name is better
/// than a number.
fn heading_of_ids(header: &[(String, Span)], are_text: bool) -> &'static str {
    let taken: FxHashSet<_> = header.iter().map(|(heading, _)| snake_case(heading)).collect();
    let is_name = |heading: &str| match are_text {
        true => !heading.contains('.') && is_own_name(heading),
        false => snake_case(heading).ends_with("name"),
    };
    if !header.iter().any(|(heading, _)| is_name(heading)) {
        return "name";
    }
    ["id", "key"].into_iter().find(|&heading| !taken.contains(heading)).unwrap_or("json_key")
}

/// Digits too many for an integer stay text, so that none is lost.
fn kind(value: Node) -> CellKind {
    let float = || value.text.parse().ok().filter(|float: &f64| float.is_finite());
    let number = match value.is_number() {
        true if value.text.contains(['.', 'e', 'E']) => float().map(CellKind::Float),
        true => value.text.parse().ok().map(CellKind::Int),
        false => None,
    };
    number.unwrap_or(CellKind::Text)
}

/// A list is written as a sheet has it: `fire/flying`. An object in it loses its layout.
fn spelled(value: Node<'_>, depth: usize) -> Cow<'_, str> {
    if value.is_array() && depth > 0 {
        return Vec::from_iter(value.items().map(|item| spelled(item, depth - 1))).join("/").into();
    }
    let object = value.is_object().then(|| value.text.parse::<serde_json::Value>().ok());
    object.flatten().map_or_else(|| value.spelled(), |object| object.to_string().into())
}
