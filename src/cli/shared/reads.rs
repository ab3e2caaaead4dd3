//! The disk, with a note of each file that is read, so that a command writes over none of them,
//! and so that `--watch` knows when one has changed.

use crate::{Disk, Entry, Error, Files, Result};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{FileType, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, UNIX_EPOCH};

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

/// How much of a path a command has seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    /// Only what kind of thing is there. So it is with a command's own output, where that lies
    /// among its tables, and writing that must not count as a change.
    Kind,
    Content,
}

/// How a path stands.
#[derive(PartialEq)]
enum Stamp {
    Missing,
    Kind(FileType),
    /// Its size, when it was last changed, which file it is, and who may read it.
    File(u64, Option<Duration>, Option<Identity>, Permissions),
    /// The names in it, without those that editors and our own writing make in passing.
    Folder(Vec<OsString>),
}

impl Stamp {
    fn of(path: &Path, look: Look) -> Self {
        let Ok(found) = path.metadata() else { return Self::Missing };
        if look == Look::Content && found.is_file() {
            let time = found.modified().ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok());
            Self::File(found.len(), time, identity(path), found.permissions())
        } else if look == Look::Content && found.is_dir() {
            let is_passing = |name: &str| name.starts_with(['.', '#', '~']) || name.ends_with('~');
            let mut names = Disk.list(path).unwrap_or_default();
            names.retain(|name| !is_passing(&name.to_string_lossy()));
            names.sort();
            Self::Folder(names)
        } else {
            Self::Kind(found.file_type())
        }
    }
}

#[derive(Default)]
pub struct Reads {
    /// The files that have been read, each with the name that it was read under.
    files: Mutex<Vec<(Identity, PathBuf)>>,
    /// The first absolute path that one file has named another by.
    absolute: OnceLock<PathBuf>,
    /// Set by `--watch`, which alone needs the stamps.
    is_watched: OnceLock<()>,
    /// Every path that has been looked at, as it then stood.
    stamps: Mutex<BTreeMap<(PathBuf, Look), Stamp>>,
}

impl Reads {
    fn stamps(&self) -> MutexGuard<'_, BTreeMap<(PathBuf, Look), Stamp>> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes from now on how each path stands when it is first looked at.
    pub fn watch(&self) {
        self.is_watched.get_or_init(|| ());
    }

    fn look(&self, path: &Path, look: Look) {
        if self.is_watched.get().is_some() {
            self.stamps().entry((path.to_owned(), look)).or_insert_with(|| Stamp::of(path, look));
        }
    }

    /// Notes how a file or a folder stands, unless that is known.
    pub fn stamp(&self, path: &Path) {
        self.look(path, Look::Content);
    }

    pub fn have_changed(&self) -> bool {
        self.stamps().iter().any(|((path, look), stamp)| Stamp::of(path, *look) != *stamp)
    }

    fn noted(&self) -> MutexGuard<'_, Vec<(Identity, PathBuf)>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, path: &Path) {
        self.stamp(path);
        if let Some(identity) = identity(path) {
            self.noted().push((identity, path.to_owned()));
        }
    }

    /// Notes a file that may be read later or never, and fails if it could not be.
    pub fn reserve(&self, path: &Path) -> Result<()> {
        let failed = |error| Error::io(format_args!("cannot read `{}`", path.display()), error);
        self.note(path);
        std::fs::File::open(path).map(drop).map_err(failed)
    }

    /// The names of the files that have been read, in order and as often as they were.
    pub fn names(&self) -> Vec<PathBuf> {
        self.noted().iter().map(|(_, name)| name.clone()).collect()
    }

    /// An absolute path by which one file has named another, if any has.
    pub fn absolute(&self) -> Option<&Path> {
        self.absolute.get().map(PathBuf::as_path)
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
        self.look(path, Look::Kind);
        Disk.entry(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.stamp(folder);
        Disk.list(folder)
    }

    fn resolve(&self, folder: &Path, name: &str) -> PathBuf {
        if Path::new(name).has_root() {
            self.absolute.get_or_init(|| name.into());
        }
        Disk.resolve(folder, name)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.identity(path)
    }
}
