//! Declares the relations that tables and grids supply, and makes the facts of the grids.

use super::checked::Listed;
use super::declare::within_arity;
use crate::catalog::Catalog;
use crate::inputs::{Grid, Inputs};
use crate::store::{Values, View};
use crate::{Diagnostic, Error, Result, levels};

/// Says that the tables and grids supply their relations.
pub(super) fn declare(inputs: &Inputs, catalog: &mut Catalog) -> Vec<Diagnostic> {
    let tables = inputs.tables.iter().map(|(table, source, span)| {
        let arity = table.arity().map(within_arity).transpose();
        arity.map(|arity| catalog.supply(table.name(), arity)).map_err(|e| e.at(source, *span))
    });
    let mistakes = tables.filter_map(Result::err).collect();
    inputs.grids.iter().for_each(|grid| catalog.supply(&grid.relation, Some(4)));
    mistakes
}

/// The facts of the grids.
pub(super) fn tiles(
    inputs: &Inputs,
    catalog: &Catalog,
    values: &mut Values,
) -> Result<Vec<Listed>> {
    Error::all(inputs.grids.iter().map(|grid| facts(grid, catalog, values)))
}

fn facts(grid: &Grid, catalog: &Catalog, values: &mut Values) -> Result<Listed> {
    let id = catalog.find(&grid.relation, 4).expect("it was declared");
    let (relation, (source, span)) = (&catalog.relations[id], &grid.directive);
    if relation.is_timed() {
        let error = source.error(*span, format!("a grid has no ticks, and `{relation}` has"));
        let fix =
            "give the grid a name of its own, and start the state from it in a rule for `[0]`";
        return Err(error.help(fix).into());
    }
    let (mut words, mut spans) = (Vec::new(), Vec::new());
    levels::read(&grid.text, |levels::Tile { level, x, y, text, span }| {
        let takes =
            |view| relation.columns.get(3).is_none_or(|it| it.kind.admit(view, values).is_some());
        // A digit is a character like any other, unless its column takes only numbers.
        let digit = text.parse().ok().filter(|_| !takes(View::Symbol(text))).map(View::Int);
        let place = [level, x, y].map(|number| View::Int(number as i64));
        for (at, view) in place.into_iter().chain([digit.unwrap_or(View::Symbol(text))]).enumerate()
        {
            let word = values.intern(view)?;
            words.push(match relation.columns.get(at) {
                None => word,
                Some(column) => column
                    .admit(word, values)?
                    .ok_or_else(|| grid.text.error(span, column.refusal(values.export(word))))?,
            });
        }
        spans.push(span);
        Ok(())
    })?;
    Ok(Listed { relation: id, source: grid.text.clone(), words, spans })
}
