//! Finds the rule files of a project.

use super::context::Context;
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// Folders that tools fill, and that hold nobody's rules.
const SKIPPED: [&str; 2] = ["target", "node_modules"];

/// All that is in and below a folder, in the order of the names.
fn walk(folder: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || SKIPPED.contains(&&*name))
    };
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.filter_entry(is_wanted).map(|entry| Ok(entry?.into_path()))
}

fn is_rules(file: &Path) -> bool {
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case("dl")) && file.is_file()
}

impl Context {
    /// A file, or the `.dl` files below a folder in the order of their names.
    pub fn rule_files(&self, path: &Path) -> Result<Vec<PathBuf>> {
        if !path.is_dir() {
            return Ok(vec![path.to_owned()]);
        }
        // In a pass of its own, so that a file which the search just misses counts as a change.
        if self.changed.is_some() {
            walk(path).flatten().filter(|it| it.is_dir()).for_each(|it| self.reads.stamp(&it));
        }
        let failed = |error: walkdir::Error| {
            let what = format!("cannot read `{}`", error.path().unwrap_or(path).display());
            Error::io(what, error.into())
        };
        let all = walk(path).collect::<Result<Vec<PathBuf>, _>>().map_err(failed)?;
        let found = all.iter().filter(|it| is_rules(it));
        Ok(found.map(|file| file.strip_prefix(".").unwrap_or(file).to_owned()).collect())
    }

    /// The `.dl` files below a folder, but for those in folders that cannot be read.
    pub fn readable_rule_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
        walk(folder).flatten().filter(|it| is_rules(it))
    }
}
