//! Finds the tables in a folder.

use super::relation::{Format, Header, Table, name_and_format, share_identifiers};
use super::{Book, snake_case};
use crate::{Diagnostic, Error, InputPath, Result, Source, Tabular};
use std::path::Path;

/// Reads each `NAME.csv`, `NAME.tsv` and `NAME.facts` in a folder, in the order of their names.
///
/// In place of a folder it takes one such table, a workbook, whose sheet `Hit Table` is `hit_table`, or JSON:
/// an array of objects is the relation of the file's name, and an object has one for each array.
///
/// # Errors
/// Names every table that cannot be read. A folder without any is an error too.
pub fn read_folder(folder: impl Into<InputPath>, header: Header) -> Result<Vec<Table>> {
    let input = folder.into();
    let (folder, read) = (&*input.path, |file: &InputPath| Source::read(file.clone()));
    if let Some(book) = Book::read(&input)? {
        return tables_of(&book, header);
    }
    if !input.is_folder() && name_and_format(folder).is_some() {
        return Ok(vec![Table::parse(read(&input)?, header)?]);
    }
    let failed = |error| Error::io(format!("cannot read the folder `{}`", folder.display()), error);
    let mut names = input.files.list(folder).map_err(failed)?;
    names.sort();
    // Editors and file managers leave lock files and metadata under such names.
    let is_litter = |name: &str| name.starts_with(['.', '~']);
    let mut paths = Vec::from_iter(names.iter().map(|name| input.join(name)));
    paths.retain(|file| {
        name_and_format(&file.path).is_some_and(|(name, _)| !is_litter(name)) && !file.is_folder()
    });
    if paths.is_empty() {
        let error = Diagnostic::error(format!("`{}` holds no tables", folder.display()));
        return Err(error.help("name each file NAME.tsv, NAME.facts or NAME.csv").into());
    }
    let mut tables = Error::all(paths.iter().map(|path| Table::parse(read(path)?, header)))?;
    share_identifiers(&mut tables);
    Ok(tables)
}

/// Reads what rules name with `:- input`. Hand it to `ProgramBuilder::inputs`.
///
/// A path is whatever [`read_folder`] takes.
pub fn read_inputs(inputs: &[(InputPath, bool)]) -> Vec<Result<Vec<Box<dyn Tabular>>>> {
    let (mut tables, mut counts) = (Vec::new(), Vec::new());
    for (input, has_header) in inputs {
        let header = if *has_header { Header::Present } else { Header::Absent };
        counts.push(read_folder(input.clone(), header).map(|found| {
            let count = found.len();
            tables.extend(found);
            count
        }));
    }
    share_identifiers(&mut tables);
    let mut tables = tables.into_iter().map(|table| Box::new(table) as Box<dyn Tabular>);
    counts.into_iter().map(|count| Ok(tables.by_ref().take(count?).collect())).collect()
}

fn tables_of(book: &Book, header: Header) -> Result<Vec<Table>> {
    let stem = Path::new(&book.place).file_stem().unwrap_or_default().to_string_lossy();
    let sheets = book.chosen.map_or(&book.sheets[..], |at| &book.sheets[at..=at]);
    let mut tables = Error::all(sheets.iter().map(|(name, source)| {
        // A name such as `📊` has no letters to keep.
        let names = [snake_case(name), name.clone(), stem.to_string()];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        let header = if source.has_header() { Header::Present } else { header };
        Table::named(name, source.clone(), Format::Csv, header)
    }))?;
    share_identifiers(&mut tables);
    Ok(tables)
}
