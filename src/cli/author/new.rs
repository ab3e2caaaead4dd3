//! `new`.

use crate::cli::shared::{Context, Format, quoted};
use crate::{Diagnostic, Error, Result};
use std::io::Write;
use std::path::Path;

const FILES: [(&str, &str); 3] = [
    ("game.dl", include_str!("template/game.dl")),
    ("weapon.csv", include_str!("template/weapon.csv")),
    ("test.dl", include_str!("template/test.dl")),
];

pub fn run(folder: &Path, context: &Context) -> Result<()> {
    context.format(&[Format::Text])?;
    let paths = FILES.map(|(name, _)| folder.join(name));
    if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        let error = Diagnostic::error(format!("`{}` is there already", path.display()));
        return Err(error.help("give the project another name").into());
    }
    std::fs::create_dir_all(folder)
        .map_err(|e| Error::io(format!("cannot make {}", folder.display()), e))?;
    for (path, (_, text)) in paths.iter().zip(FILES) {
        context.write_to(Some(path), |out| Ok(out.write_all(text.as_bytes())?))?;
    }
    let [game, table, test, folder] = [&*paths[0], &paths[1], &paths[2], folder].map(quoted);
    context.print(|out| {
        writeln!(out, "Wrote {game}, {table} and {test}. Next:")?;
        writeln!(out, "  ludolog game play {game} --player search:500")?;
        writeln!(out, "  ludolog game simulate {game} --moves --watch")?;
        Ok(writeln!(out, "  ludolog test {folder}")?)
    })
}
