//! A path to read, with all that its reader needs to know.
//!
//! Invariant: every reader of input reaches its files through an [`InputPath`], and a
//! [`Source`](crate::Source) hands its own files on to those that it names.

use crate::files::{Entry, MAX_BYTES, SharedFiles};
use crate::{Encoding, Error, Result};
use std::io;
use std::path::{Path, PathBuf};

/// A file or a folder to read. The files that it draws in have its encoding, and come from the
/// same [`Files`](crate::Files).
///
/// Any path converts to one on the disk, in UTF-8. [`Encoding::of`] and [`Self::within`] make the others.
///
/// ```
/// use ludolog_syntax::{InMemory, InputPath, Source};
///
/// let files = InMemory::from_iter([("game/rules.dl", "room(hall).")]);
/// let source = Source::read(InputPath::from("game/rules.dl").within(files))?;
/// assert_eq!(source.text(), "room(hall).");
/// # Ok::<(), ludolog_syntax::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct InputPath {
    #[doc(hidden)]
    pub path: PathBuf,
    #[doc(hidden)]
    pub encoding: Encoding,
    #[doc(hidden)]
    pub files: SharedFiles,
}

impl<P: AsRef<Path>> From<P> for InputPath {
    fn from(path: P) -> Self {
        Encoding::default().of(path)
    }
}

impl Encoding {
    /// A path whose text is in this encoding.
    pub fn of(self, path: impl AsRef<Path>) -> InputPath {
        InputPath { path: path.as_ref().to_owned(), encoding: self, files: SharedFiles::default() }
    }
}

impl InputPath {
    /// The same path among other files.
    pub fn within(self, files: impl Into<SharedFiles>) -> Self {
        Self { files: files.into(), ..self }
    }
}

#[doc(hidden)]
impl InputPath {
    /// Another path among the same files, in the same encoding.
    pub fn with_path(&self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), encoding: self.encoding, files: self.files.clone() }
    }

    /// What this folder holds under a name.
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        self.with_path(self.path.join(name))
    }

    /// The folder that holds this.
    pub fn folder(&self) -> Self {
        self.with_path(self.path.parent().unwrap_or(Path::new("")))
    }

    pub fn entry(&self) -> Option<Entry> {
        self.files.entry(&self.path).ok()
    }

    pub fn is_file(&self) -> bool {
        matches!(self.entry(), Some(Entry::File(_)))
    }

    pub fn is_folder(&self) -> bool {
        self.entry() == Some(Entry::Folder)
    }

    pub fn identity(&self) -> io::Result<PathBuf> {
        self.files.identity(&self.path)
    }

    /// The bytes of a file of at most 1 GiB.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let name = self.path.display();
        match self.files.read(&self.path) {
            Ok(bytes) if bytes.len() as u64 <= MAX_BYTES => Ok(bytes),
            Err(error) if error.kind() != io::ErrorKind::FileTooLarge => {
                Err(Error::io(format_args!("cannot read `{name}`"), error))
            }
            _ => Err(too_large(name)),
        }
    }
}

pub(crate) fn too_large(name: impl std::fmt::Display) -> Error {
    Error::limit(format!("`{name}` is over the limit of 1 GiB for an input file"))
}
