//! The disk, with the editor's text in place of each open file.

use crate::{Disk, Entry, Files, InMemory};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// It goes by real paths, so a link leads to the editor's text too.
pub struct Buffers {
    open: BTreeMap<PathBuf, Arc<str>>,
    read: Mutex<BTreeSet<PathBuf>>,
}

/// A path without links, also for a file that has not been saved yet.
pub fn real(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.to_owned())
}

impl Buffers {
    /// `open` has the text for each real path.
    pub fn new(open: BTreeMap<PathBuf, Arc<str>>) -> Self {
        Self { open, read: Mutex::default() }
    }

    pub fn has_read(&self, real: &Path) -> bool {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).contains(real)
    }

    fn text(&self, path: &Path) -> Option<&str> {
        let path = real(path);
        let text = self.open.get(&path).map(|it| &**it);
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path);
        text
    }
}

impl Files for Buffers {
    /// An open file gets a byte-order mark, which overrides `--encoding`. One of its own becomes a
    /// blank, and its line ends stay as many, so that places are counted as the editor counts them.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Some(text) = self.text(path) else { return Disk.read(path) };
        let (blank, text) = match text.strip_prefix('\u{feff}') {
            Some(rest) if path.extension().is_some_and(|it| it == "dl") => (" ", rest),
            _ => ("", text),
        };
        Ok(format!("\u{feff}{blank}{}", text.replace("\r\r\n", "\n\n")).into_bytes())
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        self.text(path).map_or_else(|| Disk.entry(path), |it| Ok(Entry::File(it.len() as u64)))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        Disk.list(folder)
    }

    /// The editor knows a file by its path without `..`, but from a link that leads elsewhere.
    fn resolve(&self, folder: &Path, name: &str) -> PathBuf {
        let (plain, whole) = (InMemory::default().resolve(folder, name), folder.join(name));
        if plain == whole || real(&plain) == real(&whole) { plain } else { real(&whole) }
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.entry(path).map(|_| real(path))
    }
}
