//! The disk, with a note of each file that is read, so that a command writes over none of them.

use crate::{Disk, Entry, Error, Files, Result};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What all the names of one file share.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = PathBuf;

/// A pipe or a terminal has none: writing to it destroys nothing.
#[cfg(unix)]
fn identity(path: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()))
}

/// Hard links go unseen here. Replacing one leaves the file whole under its other names.
#[cfg(not(unix))]
fn identity(path: &Path) -> Option<Identity> {
    path.canonicalize().ok().filter(|path| path.is_file())
}

/// The files that have been read, each with the name that it was read under.
#[derive(Default)]
pub struct Reads(Mutex<Vec<(Identity, PathBuf)>>);

impl Reads {
    fn noted(&self) -> MutexGuard<'_, Vec<(Identity, PathBuf)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, path: &Path) {
        if let Some(identity) = identity(path) {
            self.noted().push((identity, path.to_owned()));
        }
    }

    /// Notes a file that may be read later or never, and fails if it could not be.
    pub fn reserve(&self, path: &Path) -> Result<()> {
        let failed = |error| Error::io(format_args!("cannot read `{}`", path.display()), error);
        std::fs::File::open(path).map_err(failed)?;
        self.note(path);
        Ok(())
    }

    /// The name under which the file at `path` was read, if it was.
    pub fn name_of(&self, path: &Path) -> Option<PathBuf> {
        let wanted = identity(path)?;
        self.noted().iter().find(|(identity, _)| *identity == wanted).map(|(_, name)| name.clone())
    }
}

impl Files for Reads {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.note(path);
        Disk.read(path)
    }

    fn peek(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read(path)
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        Disk.entry(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        Disk.list(folder)
    }

    fn resolve(&self, folder: &Path, name: &str) -> PathBuf {
        Disk.resolve(folder, name)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.identity(path)
    }
}
