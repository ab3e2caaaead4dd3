//! Where files come from. The host decides, and the disk is the default.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// The largest input file, in bytes.
pub(crate) const MAX_BYTES: u64 = 1 << 30;

/// All that rules, tables and rosters can read. Only [`read`](Self::read) has to be written.
pub trait Files: Send + Sync {
    /// The bytes of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// As [`read`](Self::read), for a file that is only looked into to see whether it is wanted.
    /// If it is, it is then read.
    fn peek(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read(path)
    }

    /// What is at a path.
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        self.peek(path).map(|bytes| Entry::File(bytes.len() as u64))
    }

    /// The names in a folder, in any order.
    fn list(&self, _folder: &Path) -> io::Result<Vec<OsString>> {
        Err(io::ErrorKind::NotFound.into())
    }

    /// The path that a file in `folder` means by `name`. By default `.` and `..` are worked out.
    fn resolve(&self, folder: &Path, name: &str) -> PathBuf {
        plain(&folder.join(name))
    }

    /// What all the paths to one file share, so that it is included once.
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.entry(path).map(|_| plain(path))
    }
}

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A file of so many bytes.
    File(u64),
    /// A folder.
    Folder,
    /// A pipe or a device, which might never end. It is read only where the user names it.
    Stream,
}

/// The file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = std::fs::File::open(path)?;
        let size = file.metadata()?.len();
        if size > MAX_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize)?;
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        Ok(match path.metadata()? {
            found if found.is_file() => Entry::File(found.len()),
            found if found.is_dir() => Entry::Folder,
            _ => Entry::Stream,
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    /// A `..` stays after a link, since only the system can tell where it leads from there.
    fn resolve(&self, folder: &Path, name: &str) -> PathBuf {
        let path = folder.join(name);
        if !name.split(std::path::is_separator).any(|part| part == "." || part == "..") {
            return path;
        }
        let path = tidied(&path, |before| before.symlink_metadata().is_ok_and(|it| it.is_dir()));
        if path.as_os_str().is_empty() { ".".into() } else { path }
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}

/// Texts or bytes by their paths, for a game with packed assets or for rules that must not reach
/// the disk. A folder is there if a file lies in it.
#[derive(Clone, Debug, Default)]
pub struct InMemory(BTreeMap<PathBuf, Vec<u8>>);

impl<P: AsRef<Path>, B: Into<Vec<u8>>> FromIterator<(P, B)> for InMemory {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        Self(files.into_iter().map(|(path, bytes)| (plain(path.as_ref()), bytes.into())).collect())
    }
}

impl Files for InMemory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&plain(path)).cloned().ok_or_else(missing)
    }

    fn entry(&self, path: &Path) -> io::Result<Entry> {
        match self.0.get(&plain(path)) {
            Some(bytes) => Ok(Entry::File(bytes.len() as u64)),
            None => self.list(path).map(|_| Entry::Folder),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let folder = plain(folder);
        let names = self.0.keys().filter_map(|path| {
            match path.strip_prefix(&folder).ok()?.components().next()? {
                Component::Normal(name) => Some(name.to_owned()),
                _ => None,
            }
        });
        let names = Vec::from_iter(BTreeSet::from_iter(names));
        if names.is_empty() { Err(missing()) } else { Ok(names) }
    }
}

fn missing() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "there is no such file")
}

/// A path without `.`, and without each `..` that follows a name.
fn plain(path: &Path) -> PathBuf {
    tidied(path, |_| true)
}

/// As [`plain`], but a `..` goes only if `undoes` takes the path before it.
fn tidied(path: &Path, undoes: impl Fn(&Path) -> bool) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() && undoes(&tidy) => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// Some [`Files`], to be handed on. Cloning is cheap, and the default is the [`Disk`].
#[derive(Clone, Default)]
pub struct SharedFiles(Option<Arc<dyn Files>>);

impl<F: Files + 'static> From<F> for SharedFiles {
    fn from(files: F) -> Self {
        Arc::new(files).into()
    }
}

/// For a host that keeps its own hold on them.
impl<F: Files + 'static> From<Arc<F>> for SharedFiles {
    fn from(files: Arc<F>) -> Self {
        Self(Some(files))
    }
}

impl std::ops::Deref for SharedFiles {
    type Target = dyn Files;

    fn deref(&self) -> &Self::Target {
        self.0.as_deref().unwrap_or(&Disk)
    }
}

impl std::fmt::Debug for SharedFiles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.0.is_some() { "Files" } else { "Disk" })
    }
}

// Every error holds its source, and so these. Nothing here writes to them.
impl std::panic::UnwindSafe for SharedFiles {}
impl std::panic::RefUnwindSafe for SharedFiles {}
