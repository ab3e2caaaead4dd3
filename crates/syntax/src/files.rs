//! Where the files come from that rules name. The host decides, and the disk is the default.

use crate::{Encoding, Error, Result, Source};
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

/// What `include`, `input`, `facts` and `grid` read. Rules reach no other file.
///
/// Each path starts from the folder of the source that names it, and comes with that one's encoding.
pub trait Files: Send + Sync {
    /// A file's text. Give it the path as its name, so that the files which it names are found.
    fn read(&self, path: &Path, encoding: Encoding) -> Result<Source>;

    /// What all the paths to one file share, so that it is included once; `None` for no file.
    fn identity(&self, path: &Path) -> Option<PathBuf> {
        Some(plain(path))
    }

    /// Whether the paths are those of the file system. Only there may tables and rosters be
    /// folders, and tables be workbooks or JSON.
    fn is_disk(&self) -> bool {
        false
    }
}

/// The file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path, encoding: Encoding) -> Result<Source> {
        Source::read(encoding.of(path))
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    fn is_disk(&self) -> bool {
        true
    }
}

/// Texts by their paths, for a game with packed assets or for rules that must not reach the disk.
#[derive(Clone, Debug, Default)]
pub struct InMemory(BTreeMap<PathBuf, String>);

impl<P: AsRef<Path>, T: Into<String>> FromIterator<(P, T)> for InMemory {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        Self(files.into_iter().map(|(path, text)| (plain(path.as_ref()), text.into())).collect())
    }
}

impl Files for InMemory {
    fn read(&self, path: &Path, _: Encoding) -> Result<Source> {
        let name = plain(path).display().to_string();
        match self.0.get(Path::new(&name)) {
            Some(text) => Ok(Source::new(name, text)),
            None => {
                Err(Error::io(format!("cannot read `{name}`"), std::io::ErrorKind::NotFound.into()))
            }
        }
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        Some(plain(path)).filter(|path| self.0.contains_key(path))
    }
}

/// A path without `.`, and without each `..` that follows a name.
fn plain(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}

/// The path that a source means by `name`.
#[doc(hidden)]
pub fn beside(source: &Source, name: &str) -> PathBuf {
    Path::new(source.name()).parent().unwrap_or(Path::new("")).join(name)
}
