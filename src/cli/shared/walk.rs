//! Finds the rule files of a project.

use super::context::Context;
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// Folders that tools fill, and that hold nobody's rules.
const SKIPPED: [&str; 2] = ["target", "node_modules"];

impl Context {
    /// A file, or the `.dl` files below a folder in the order of their names.
    pub fn rule_files(&self, path: &Path) -> Result<Vec<PathBuf>> {
        if !path.is_dir() {
            return Ok(vec![path.to_owned()]);
        }
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || SKIPPED.contains(&&*name))
        };
        let mut found = Vec::new();
        for entry in
            walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_wanted)
        {
            let failed = |error| Error::io(format!("cannot read `{}`", path.display()), error);
            let file = entry.map_err(|error| failed(error.into()))?.into_path();
            if file.is_dir() {
                self.reads.stamp(&file);
            } else if file.extension().is_some_and(|it| it.eq_ignore_ascii_case("dl"))
                && file.is_file()
            {
                found.push(file.strip_prefix(".").unwrap_or(&file).to_owned());
            }
        }
        Ok(found)
    }
}
