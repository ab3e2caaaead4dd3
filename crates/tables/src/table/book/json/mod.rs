//! Finds the tables in JSON: objects in an array, on a line each, or under their ids.
//!
//! Invariant: no tree of the file is built, since that takes thirty times its text.

mod node;
mod table;

use super::{Budget, Lists, Sheet};
use crate::term::Span;
use crate::{Result, Source};
use node::Node;
use rustc_hash::FxHashSet;
use table::Object;

/// How many objects may wrap a table, as `{"data": {"units": [...]}}` has two.
const MOST_WRAPPERS: usize = 8;

/// A table's name, which is empty if it is the whole file, and its objects.
type Found<'s> = (String, Vec<Object<'s>>);

pub(super) fn sheets(source: &Source, has_lines: bool, lists: Lists) -> Result<Vec<Sheet>> {
    let values = node::values(source)?;
    let found = match values.clone().take(2).collect::<Vec<_>>()[..] {
        [array] if array.is_array() => vec![(String::new(), listed(source, array.items())?)],
        [only] if !has_lines => within(source, "", only, MOST_WRAPPERS)?,
        [] => Vec::new(),
        _ => vec![(String::new(), listed(source, values)?)],
    };
    if found.is_empty() {
        let error = source.error(Span::default(), "expected an array of objects");
        return Err(error.help(r#"write [{"name": "Wasp", "speed": 31}, ...]"#).into());
    }
    let mut budget = Budget::default();
    let sheet = |(name, objects): Found| {
        let cells = table::cells(source, &objects, lists, &mut budget);
        Sheet { name, cells, is_hidden: false }
    };
    Ok(found.into_iter().map(sheet).collect())
}

/// The objects among `items`. A `null` is an unused slot.
fn listed<'s>(source: &Source, items: impl Iterator<Item = Node<'s>>) -> Result<Vec<Object<'s>>> {
    let object = |node: Node<'s>| match node.is_object() {
        true => Ok(Object { key: None, node }),
        false => Err(source
            .error(node.span(), "expected an array of objects, but this is no object")
            .into()),
    };
    items.filter(|item| !item.is_null()).map(object).collect()
}

/// The tables in an object: its fields that are tables, or else the object itself.
fn within<'s>(
    source: &Source,
    name: &str,
    object: Node<'s>,
    depth: usize,
) -> Result<Vec<Found<'s>>> {
    let fields = Vec::from_iter(object.fields());
    let objects = keyed(object);
    let has_arrays = fields.iter().any(|(_, value)| value.items().any(Node::is_object));
    let holds_tables = |object: &Object| {
        let mut values = object.node.fields().map(|(_, value)| value);
        values.all(|value| value.is_object() || value.items().any(Node::is_object))
    };
    // Objects that are alike are rows, even where each holds nothing but objects.
    let is_table = are_alike(&objects) || (is_keyed(object) && !objects.iter().any(holds_tables));
    let beside_version = || !objects.iter().all(|object| is_keyed(object.node));
    if is_table && !has_arrays && (is_keyed(object) || beside_version()) {
        return Ok(vec![(name.to_owned(), objects)]);
    }
    let mut found = Vec::new();
    for &(key, value) in &fields {
        if value.items().any(Node::is_object) {
            found.push((key.spelled().into_owned(), listed(source, value.items())?));
        } else if is_keyed(value) && (!has_arrays || are_alike(&keyed(value))) {
            found.push((key.spelled().into_owned(), keyed(value)));
        }
    }
    if found.is_empty() && depth > 0 {
        for Object { key, node } in objects {
            found.extend(within(
                source,
                &key.map(Node::spelled).unwrap_or_default(),
                node,
                depth - 1,
            )?);
        }
    }
    Ok(found)
}

/// The objects in an object, under their keys.
fn keyed(object: Node<'_>) -> Vec<Object<'_>> {
    let objects = object.fields().filter(|(_, value)| value.is_object());
    objects.map(|(key, node)| Object { key: Some(key), node }).collect()
}

/// Whether an object holds objects, and nothing else.
fn is_keyed(object: Node) -> bool {
    let mut values = object.fields().map(|(_, value)| value).filter(|value| !value.is_null());
    values.next().is_some_and(Node::is_object) && values.all(Node::is_object)
}

/// Whether there are several, and most have a key in common with the first. Keys that are numbers
/// are ids, which two tables may well share.
fn are_alike(objects: &[Object]) -> bool {
    let Some((first, others)) = objects.split_first() else { return false };
    let keys = first.node.fields().map(|(key, _)| key.text);
    let keys: FxHashSet<_> = keys.filter(|key| key.contains(char::is_alphabetic)).collect();
    let shares = |other: &&Object| other.node.fields().any(|(key, _)| keys.contains(key.text));
    2 * others.iter().filter(shares).count() > others.len()
}
