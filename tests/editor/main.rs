//! What helps to write rules: the analysis, the formatter, `lsp`, `new` and `--watch`.

mod answers;
#[cfg(feature = "cli")]
mod client;
#[cfg(all(unix, feature = "cli"))]
mod commands;
#[path = "../common/mod.rs"]
mod common;
#[expect(dead_code, reason = "only the fuzzer drives it with bytes")]
#[path = "../fuzzed/editor.rs"]
mod driver;
mod edits;
mod format;
mod generate;
mod rename;
#[cfg(all(unix, feature = "cli"))]
mod server;
#[cfg(feature = "cli")]
mod watch;

use ludolog::bridge::Loader;
use ludolog::editor::{Analysis, Edit, Point};
use ludolog::{InMemory, InputPath, Source};
use std::path::Path;

/// Every `.dl` file below some folders of the repository.
fn rule_files(folders: &[&str]) -> Vec<Source> {
    fn visit(path: &Path, found: &mut Vec<Source>) {
        if path.is_dir() {
            path.read_dir().unwrap().for_each(|entry| visit(&entry.unwrap().path(), found));
        } else if path.extension().is_some_and(|it| it == "dl") {
            found.push(Source::read(path).unwrap());
        }
    }
    let mut found = Vec::new();
    folders.iter().for_each(|folder| visit(&common::repo(folder), &mut found));
    found.sort_by(|a, b| a.name().cmp(b.name()));
    found
}

/// The analysis of `main.dl` beside other files, and the point of the `‸` in its text.
fn analyse(marked: &str, others: &[(&str, &str)]) -> (Analysis, Point) {
    let text = marked.replace('‸', "");
    let files = InMemory::from_iter(others.iter().copied().chain([("main.dl", &*text)]));
    let main = Source::read(InputPath::from("main.dl").within(files)).unwrap();
    let at = driver::point(marked, marked.find('‸').unwrap_or(0));
    (Analysis::new(Loader::default(), [main]), at)
}

/// The text of a file after those of some edits that lie in it.
fn apply(file: &str, text: &str, edits: &[Edit]) -> String {
    let mut own = Vec::from_iter(edits.iter().filter(|it| it.place.file == file));
    own.sort();
    let mut new = text.to_owned();
    for Edit { place, text: part } in own.into_iter().rev() {
        new.replace_range(place.start.offset(text)..place.end.offset(text), part);
    }
    new
}
