//! `fmt`. A file keeps its encoding, its byte-order mark and its kind of line ending.

use crate::cli::shared::{Context, Format};
use crate::output::counted;
use crate::{Diagnostic, Error, Result, Source, editor};
use std::io::Write;
use std::path::{Path, PathBuf};

pub fn run(paths: &[PathBuf], check: bool, context: &Context) -> Result<()> {
    context.format(&[Format::Text])?;
    let files = Error::all(paths.iter().map(|path| context.rule_files(path)))?.concat();
    let changed = Error::all(files.iter().map(|file| {
        let differs =
            if file == "-" { pipe(check, context) } else { rewrite(file, check, context) }?;
        if differs && check {
            context.print(|out| Ok(writeln!(out, "{}", file.display())?))?;
        }
        Ok(differs)
    }))?;
    match changed.into_iter().filter(|differs| *differs && check).count() {
        0 => Ok(()),
        count => {
            let error = Diagnostic::error(format!("{} would change", counted(count, "file")));
            Err(error.help("run `ludolog fmt` without `--check`").into())
        }
    }
}

fn pipe(check: bool, context: &Context) -> Result<bool> {
    let source = context.read_or_stdin(Path::new("-"))?;
    let text = editor::format(source.clone())?;
    if !check {
        context.print(|out| Ok(out.write_all(text.as_bytes())?))?;
    }
    Ok(text != source.text())
}

/// Says whether the file is not as it should be.
fn rewrite(file: &Path, check: bool, context: &Context) -> Result<bool> {
    // It is read past the context, which would keep it from being written.
    let bytes = context.encoding.of(file).bytes()?;
    let source = Source::decode(file.display().to_string(), bytes.clone(), context.encoding)?;
    let text = editor::format(source.clone())?;
    let differs = text != source.text();
    if differs && !check {
        let encoding = context.encoding.unless_marked(&bytes);
        let text = super::saved::saved_like(&encoding.verbatim(&bytes), &text);
        let bytes = encoding.encode(&text);
        // Some encodings can read characters that they cannot write.
        if encoding.verbatim(&bytes) != text {
            let message = format!("`{}` cannot be written back as {encoding}", file.display());
            return Err(Diagnostic::error(message).help("save it as UTF-8").into());
        }
        context.write_to(Some(file), |out| Ok(out.write_all(&bytes)?))?;
    }
    Ok(differs)
}
