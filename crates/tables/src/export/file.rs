//! Writes a file beside its target and renames it into place.
//!
//! Invariant: the target is the old file or the whole new one. On Linux the new one has no name
//! until it is whole, so even a killed process leaves nothing behind.

use crate::{Error, Result};
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// A file that appears only when it is complete. Dropping it instead leaves the old one as it was.
///
/// Pipes and devices are written directly, a symbolic link is followed, and a replaced file keeps
/// its permissions. Writes are buffered.
///
/// ```
/// use std::io::Write;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("notes.txt");
/// let mut file = ludolog_tables::export::OutputFile::create(&path)?;
/// writeln!(file, "all or nothing")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert!(path.exists());
/// # Ok::<(), ludolog_tables::Error>(())
/// ```
#[derive(Debug)]
pub struct OutputFile {
    /// As the user wrote it, for messages.
    path: PathBuf,
    file: BufWriter<File>,
    plan: Plan,
}

#[derive(Debug)]
enum Plan {
    Direct,
    /// The file has a temporary name only where it cannot go without.
    Replace {
        target: PathBuf,
        temporary: Option<Unfinished>,
    },
}

impl OutputFile {
    /// Starts the file that will become `path`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, plan) = open(path, unnamed::create).map_err(|error| failed(path, error))?;
        Ok(Self { path: path.to_owned(), file: BufWriter::new(file), plan })
    }

    /// Puts the finished file in place.
    pub fn commit(self) -> Result<()> {
        let file = self.file.into_inner().map_err(io::IntoInnerError::into_error);
        file.and_then(|file| self.plan.finish(&file)).map_err(|error| failed(&self.path, error))
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write `{}`: {error}", self.path.display()))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.named(error))
    }
}

fn failed(path: &Path, error: io::Error) -> Error {
    Error::io(format_args!("cannot write `{}`", path.display()), error)
}

fn open(path: &Path, create_unnamed: fn(&Path) -> Option<File>) -> io::Result<(File, Plan)> {
    let target = follow_links(path)?;
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        if let Some(file) = is_stream(&target).then(|| standard_stream(old)).flatten() {
            return Ok((file, Plan::Direct));
        }
        // This also refuses a folder, and a file that is protected.
        let file = OpenOptions::new().append(true).open(path)?;
        if is_stream(&target) || !old.is_file() {
            return Ok((file, Plan::Direct));
        }
    }
    let (file, temporary) = match create_unnamed(folder_of(&target)) {
        Some(file) => (file, None),
        None => {
            Unfinished::beside(&target, |name| File::create_new(name)).map(|(f, n)| (f, Some(n)))?
        }
    };
    if let Some(old) = old {
        // Some file systems have no permissions to keep.
        file.set_permissions(old.permissions()).ok();
    }
    Ok((file, Plan::Replace { target, temporary }))
}

impl Plan {
    fn finish(self, file: &File) -> io::Result<()> {
        let Self::Replace { target, temporary } = self else { return Ok(()) };
        // A full disk may show only now.
        file.sync_data()?;
        let link = || Ok(Unfinished::beside(&target, |name| unnamed::link(file, name))?.1);
        temporary.map_or_else(link, io::Result::Ok).and_then(|whole| fs::rename(&whole.0, &target))
    }
}

/// Whether a path names one of a process's open files, as `/dev/stdout` leads to. That may be a
/// regular file, which belongs to whoever redirected us.
fn is_stream(path: &Path) -> bool {
    let folder = folder_of(path).canonicalize().unwrap_or_default();
    folder.starts_with("/proc") || folder == Path::new("/dev/fd")
}

/// Our standard output or error, if it leads to this file. Opened anew, the file would have a
/// position of its own, and whoever redirected us would go on to write over our part.
#[cfg(unix)]
fn standard_stream(wanted: &fs::Metadata) -> Option<File> {
    use std::os::{fd::AsFd, unix::fs::MetadataExt};
    let is_wanted = |own: fs::Metadata| (own.dev(), own.ino()) == (wanted.dev(), wanted.ino());
    let streams = [io::stdout().as_fd(), io::stderr().as_fd()].map(|it| it.try_clone_to_owned());
    streams.into_iter().flatten().map(File::from).find(|file| file.metadata().is_ok_and(is_wanted))
}

#[cfg(not(unix))]
fn standard_stream(_: &fs::Metadata) -> Option<File> {
    None
}

/// Where a chain of symbolic links ends or reaches a stream, whether or not anything is there.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Some(next) = fs::read_link(&path).ok().filter(|_| !is_stream(&path)) else {
            return Ok(path);
        };
        path = folder_of(&path).join(next);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary name, which is removed when this is dropped or the program is interrupted.
#[derive(Debug)]
struct Unfinished(TempPath);

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static NAMES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Unfinished {
    fn beside<T>(target: &Path, make: impl Fn(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let mut names = unfinished();
        let made = tempfile::Builder::new().prefix(".ludolog-").make_in(folder_of(target), make)?;
        let (made, name) = made.into_parts();
        names.push(name.to_path_buf());
        Ok((made, Self(name)))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        unfinished().retain(|name| *name != *self.0);
    }
}

/// For a process that is about to exit without unwinding.
#[doc(hidden)]
pub fn remove_unfinished_files() {
    for name in unfinished().iter() {
        fs::remove_file(name).ok();
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::os::fd::AsRawFd;
    use std::{fs::File, io, path::Path};

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    pub(super) fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from(0o666)).ok()?.into();
        Path::new(&handle(&file)).exists().then_some(file)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::{fs::File, io, path::Path};

    pub(super) fn create(_: &Path) -> Option<File> {
        None
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_or_without_a_name_only_a_commit_changes_the_folder() {
        for create_unnamed in [unnamed::create, |_: &Path| None] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("out");
            fs::write(&path, "old").unwrap();
            for (commit, expected) in [(false, "old"), (true, "new")] {
                let (mut file, plan) = open(&path, create_unnamed).unwrap();
                file.write_all(b"new").unwrap();
                assert_eq!(fs::read_to_string(&path).unwrap(), "old");
                if commit {
                    plan.finish(&file).unwrap()
                } else {
                    drop(plan)
                }
                assert_eq!(fs::read_to_string(&path).unwrap(), expected);
                assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
            }
        }
    }
}
