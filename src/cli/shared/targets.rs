//! Which files a command may write: none that it read, and none whose name promises another format.

use super::context::Context;
use crate::table::Book;
use crate::{Diagnostic, Error, ErrorKind, Result};
use std::path::Path;

/// Extensions of formats that are not text. Whatever `--format` says, such a name would be false.
const BINARY: &str = "7z accdb arrow avro bmp br bson bz2 cbor db dbf doc docx dta duckdb feather \
    gif gz h5 hdf5 ipc jpeg jpg lz4 mat mdb msgpack npy npz numbers odp ods odt orc parq parquet \
    pdf pickle pkl png ppt pptx pq rar rdata rds sas7bdat sav sqlite sqlite3 tar tgz webp xls xlsb \
    xlsm xlsx xltx xz zip zst";

/// Extensions of text formats. One format may be another too, as JSON is YAML.
const TEXT: &str = "csv dl dot facts fods geojson htm html ini js json json5 jsonl lp lua markdown \
    md ndjson pl pro prolog psv py ron rtf sql svg tab tex toml tsv xhtml xml yaml yml";

impl Context {
    /// Refuses the files among `targets` that this run has read, under whatever name.
    ///
    /// [`Context::write_to`] asks this itself. A command that writes several files asks first for
    /// all of them, so that it writes none.
    pub fn spare_inputs(&self, targets: &[impl AsRef<Path>]) -> Result<()> {
        let facts = Book::file(Path::new(&self.facts));
        // Rules read the facts only when they first need them, which may be later or never.
        if (facts.is_file() || facts.is_dir())
            && targets.iter().any(|target| target.as_ref().is_file())
            && self.facts_read.get().is_none()
        {
            self.unreported_facts(&self.facts).ok();
        }
        Error::all(targets.iter().map(|target| self.spare_input(target.as_ref()))).map(drop)
    }

    /// Refuses a name whose extension belongs to another format than the one being written.
    /// `own` are that format's extensions, and `help` says what the command can write.
    pub fn check_extension(&self, target: &Path, own: &[&str], help: &str) -> Result<()> {
        let extension = target.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_among = |list: &str| list.split(' ').any(|known| known == extension);
        let is_foreign = is_among(BINARY) || (is_among(TEXT) && self.format.is_none());
        if !is_foreign || own.contains(&&*extension) {
            return Ok(());
        }
        let message = format!("`{}` would not be a .{extension} file", target.display());
        Err(Diagnostic::error(message).kind(ErrorKind::Usage).help(help).into())
    }

    fn spare_input(&self, target: &Path) -> Result<()> {
        let Some(name) = self.reads.name_of(target) else { return Ok(()) };
        let alias =
            if name == target { String::new() } else { format!(" as `{}`", name.display()) };
        let message =
            format!("will not write over `{}`, which this command reads{alias}", target.display());
        Err(Diagnostic::error(message).kind(ErrorKind::Usage).help("write to another place").into())
    }
}
