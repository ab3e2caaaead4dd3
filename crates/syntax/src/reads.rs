//! Remembers which files the command line has read, so that it writes over none of them.
//!
//! Nothing is remembered before [`start`], so a program that uses the library keeps no such list.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// What all the names of one file share.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = PathBuf;

static READ: OnceLock<Mutex<Vec<(Identity, PathBuf)>>> = OnceLock::new();

fn list() -> Option<MutexGuard<'static, Vec<(Identity, PathBuf)>>> {
    Some(READ.get()?.lock().unwrap_or_else(PoisonError::into_inner))
}

/// A pipe or a terminal has none: writing to it destroys nothing.
#[cfg(unix)]
fn identity(_: &Path, file: &Metadata) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    file.is_file().then(|| (file.dev(), file.ino()))
}

/// Hard links go unseen here. Replacing one leaves the file whole under its other names.
#[cfg(not(unix))]
fn identity(path: &Path, file: &Metadata) -> Option<Identity> {
    path.canonicalize().ok().filter(|_| file.is_file())
}

/// Starts remembering, for the rest of the process.
pub fn start() {
    READ.get_or_init(Mutex::default);
}

/// Notes a file that has been opened for reading.
pub(super) fn note(path: &Path, file: &Metadata) {
    if let Some(mut list) = list() {
        list.extend(identity(path, file).map(|identity| (identity, path.to_owned())));
    }
}

/// The name under which the file at `path` was read, if it was.
pub fn name_of(path: &Path) -> Option<PathBuf> {
    let wanted = identity(path, &path.metadata().ok()?)?;
    list()?.iter().find(|(identity, _)| *identity == wanted).map(|(_, name)| name.clone())
}
