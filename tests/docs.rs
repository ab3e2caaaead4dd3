//! Runs the manual: every command of a `console` block must print what the page shows.
//!
//! Each page has a scratch folder that holds `examples/`, `facts/` and the page's `file=NAME`
//! blocks. Standard error is shown with standard output, and a line `...` stands for any lines.
//! A `console slow` block runs only in an optimised build.
//! `BLESS=1` rewrites the outputs that differ; `PAGE=language` runs only the pages so named.

#![cfg(all(unix, feature = "cli", feature = "parquet"))]

mod common;

use common::{Scratch, repo, shell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(repo("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = docs.chain(["README.md", "CHANGELOG.md"].map(repo)).collect();
    pages.retain(|page| page.is_file() && page.extension().is_some_and(|ending| ending == "md"));
    pages.sort();
    pages
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { _ = std::fs::copy(from, to).unwrap() }
    }
}

fn matches(shown: &[&str], actual: &[&str]) -> bool {
    match shown.split_first() {
        None => actual.is_empty(),
        Some((&"...", rest)) => (0..=actual.len()).any(|skip| matches(rest, &actual[skip..])),
        Some((line, rest)) => {
            actual.first().is_some_and(|first| first.trim_end() == line.trim_end())
                && matches(rest, &actual[1..])
        }
    }
}

/// The actual output, with as many lines kept around a `...` as the page had.
fn abridged<'a>(shown: &[&str], actual: &[&'a str]) -> Vec<&'a str> {
    let is_gap = |line: &&str| *line == "...";
    match (shown.iter().position(is_gap), shown.iter().rev().position(is_gap)) {
        (Some(head), Some(tail)) if head + tail < actual.len() => {
            [&actual[..head], &["..."], &actual[actual.len() - tail..]].concat()
        }
        _ => actual.to_vec(),
    }
}

/// One page on its way through the test.
struct Reading {
    scratch: Scratch,
    /// The page as it should be.
    lines: Vec<String>,
    differences: Vec<String>,
    commands: usize,
    last_code: i32,
}

impl Reading {
    fn of(text: &str) -> Self {
        let scratch = Scratch::new();
        for folder in ["examples", "facts"] {
            copy_folder(&repo(folder), Path::new(&scratch.path(folder)));
        }
        let mut page =
            Self { scratch, lines: vec![], differences: vec![], commands: 0, last_code: 0 };
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            page.lines.push(line.to_owned());
            let Some(info) = line.strip_prefix("```") else { continue };
            let block: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
            if let Some(name) = info.split(' ').find_map(|word| word.strip_prefix("file=")) {
                page.scratch.file(name, block.join("\n") + "\n");
            }
            if info == "console" || info == "console slow" && !cfg!(debug_assertions) {
                block.chunk_by(|_, next| !next.starts_with("$ ")).for_each(|run| page.run(run));
            } else {
                page.lines.extend(block.into_iter().map(str::to_owned));
            }
            page.lines.push("```".to_owned());
        }
        page
    }

    /// Runs a command, which may go on after a `\`, and compares the lines that follow it.
    fn run(&mut self, lines: &[&str]) {
        let length = 1 + lines.iter().take_while(|line| line.ends_with('\\')).count();
        let (written, shown) = lines.split_at(length);
        let (shown, blanks) =
            shown.split_at(shown.iter().rposition(|line| !line.is_empty()).map_or(0, |at| at + 1));
        let command = written.join("\n");
        let script = command.strip_prefix("$ ").expect("a console block starts with `$ `");
        let run = shell(&self.scratch.path(""), &format!("(exit {}); {script}", self.last_code));
        self.last_code = run.code.unwrap_or_else(|| panic!("{command} was killed"));
        self.commands += 1;
        let actual: Vec<_> = run.stdout.trim_end().lines().collect();
        let hides_failure = self.last_code != 0 && !shown.iter().any(|line| line.contains("error"));
        let output = if matches(shown, &actual) && !hides_failure {
            shown.to_vec()
        } else {
            self.differences.push(format!("{command}\n{}", run.stdout));
            abridged(shown, &actual)
        };
        self.lines.extend([written, &output, blanks].concat().into_iter().map(str::to_owned));
    }
}

#[test]
fn every_command_prints_what_its_page_shows() {
    let (wanted, mut commands, mut report) = (std::env::var("PAGE").unwrap_or_default(), 0, vec![]);
    for path in
        pages().iter().filter(|p| p.file_name().unwrap().to_str().unwrap().contains(&wanted))
    {
        let page = Reading::of(&std::fs::read_to_string(path).unwrap());
        commands += page.commands;
        if std::env::var_os("BLESS").is_none() {
            report.extend(page.differences.iter().map(|d| format!("{}: {d}", path.display())));
        } else if !page.differences.is_empty() {
            std::fs::write(path, page.lines.join("\n") + "\n").unwrap();
        }
    }
    assert!(commands > 0, "no command was found");
    assert!(report.is_empty(), "these print something else:\n\n{}", report.join("\n"));
}

#[test]
fn a_wrong_output_is_noticed() {
    let differences = |shown: &str| {
        let page = format!("```text file=a\n1\n2\n3\n```\n```console\n$ {shown}\n```\n");
        Reading::of(&page).differences.len()
    };
    assert_eq!(["cat a\n1\n2\n3", "cat a\n1\n...", "cat a\n...\n3"].map(differences), [0; 3]);
    assert_eq!(["cat a\n1\n2", "cat a\n2\n...", "cat b\n..."].map(differences), [1; 3]);
}

#[test]
fn every_page_with_rust_in_it_is_a_doctest() {
    let library = std::fs::read_to_string(repo("src/lib.rs")).unwrap();
    for page in pages().iter().filter(|p| std::fs::read_to_string(p).unwrap().contains("```rust")) {
        let name = page.strip_prefix(repo("")).unwrap().display();
        assert!(library.contains(&format!("\"../{name}\"")), "add {name} to src/lib.rs");
    }
}

/// The anchors of a page's headings, as GitHub makes them.
fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap().to_lowercase();
    let headings = text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
    let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
    headings.map(|(_, heading)| heading.replace(is_dropped, "").replace(' ', "-")).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_to_every_page() {
    let mut unlisted = BTreeSet::from_iter(pages());
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        // Code has `](` too, as in `hp[n](U)`.
        let prose = text.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2));
        let prose = prose.collect::<String>();
        for link in prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = link.starts_with("https://")
                || target.exists()
                    && (anchor.is_empty() || anchors(&target).contains(&anchor.into()));
            assert!(is_there, "{} links to {link}", page.display());
            unlisted.retain(|other| !(page.ends_with("README.md") && *other == target));
        }
    }
    assert_eq!(Vec::from_iter(unlisted), [repo("README.md")]);
}

/// Each module under a folder, by its path from `here`, with the paths that it reaches by
/// `crate::` or `super::`.
fn modules(path: &Path, here: &[String]) -> BTreeMap<Vec<String>, Vec<Vec<String>>> {
    let name = path.file_stem().unwrap().to_str().unwrap();
    let mut module = here.to_vec();
    module.extend((!["mod", "main"].contains(&name)).then(|| name.to_owned()));
    if path.is_dir() {
        let entries = std::fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| modules(&entry.unwrap().path(), &module)).collect();
    }
    if path.extension().is_none_or(|ending| ending != "rs") {
        return BTreeMap::new();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let text = text.split("#[cfg(test)]").next().unwrap();
    // In a module inside the file, `super` is the file itself.
    let nests = text.lines().any(|line| line.starts_with("mod ") && line.ends_with('{'));
    let lines = text.lines().filter(|l| !(nests && l.starts_with(' ') && l.contains("super::")));
    let code: String = lines.filter(|line| !line.trim().starts_with("//")).collect();
    let mut used = Vec::new();
    // The start of the path in each open brace, and the path being read.
    let (mut open, mut written) = (Vec::<Vec<String>>::new(), Vec::new());
    for piece in code.replace("::", "§").split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')
    {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        written.extend((!word.is_empty()).then(|| word.to_owned()));
        match &piece[word.len()..] {
            "§" => continue,
            "{" => open.push(if word.is_empty() { written.clone() } else { Vec::new() }),
            "}" => _ = open.pop(),
            _ => {}
        }
        let supers = written.iter().take_while(|part| *part == "super").count();
        match written.first().map(String::as_str) {
            Some("crate") if !word.is_empty() => used.push([&module[..1], &written[1..]].concat()),
            Some("super") if !word.is_empty() && supers < written.len() => {
                used.push([&module[..module.len() - supers], &written[supers..]].concat());
            }
            _ => {}
        }
        written = open.last().cloned().unwrap_or_default();
    }
    BTreeMap::from([(module, used)])
}

/// The modules that import each other in a circle, or import those that do. A parent counts as
/// importing its children.
fn in_circles(modules: &BTreeMap<Vec<String>, Vec<Vec<String>>>) -> Vec<String> {
    let owner = |path: &[String]| modules.keys().filter(|module| path.starts_with(module)).max();
    let mut left: BTreeSet<_> = modules.keys().collect();
    while let Some(&free) = left.iter().find(|&&module| {
        let children = modules.keys().filter(|other| other.starts_with(module));
        let mut imported = modules[module].iter().filter_map(|path| owner(path)).chain(children);
        imported.all(|other| other == module || !left.contains(other))
    }) {
        left.remove(free);
    }
    left.iter().map(|module| module.join("::")).collect()
}

/// Cargo holds the crates apart. This does the same for the modules of the root crate.
#[test]
fn imports_run_one_way_as_the_architecture_says() {
    let page = std::fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let folders = |parent| {
        let paths = std::fs::read_dir(repo(parent)).unwrap().map(|entry| entry.unwrap().path());
        let names = paths.filter(|path| path.is_dir());
        BTreeSet::from_iter(names.map(|it| it.file_name().unwrap().to_str().unwrap().to_owned()))
    };
    for name in folders("crates") {
        assert!(page.contains(&format!("| `crates/{name}` |")), "{name} is not in the table");
    }
    let rows = page.lines().skip_while(|line| !line.starts_with("| `grid` |"));
    let (all, mut above) = (folders("src"), BTreeSet::new());
    for row in rows.take_while(|line| !line.is_empty()) {
        let mut names = row.split('`').skip(1).step_by(2).map(str::to_owned);
        let (module, listed) = (names.next().unwrap(), names.collect::<BTreeSet<_>>());
        let paths = modules(&repo("src").join(&module), &["src".into()]).into_values().flatten();
        let mut used: BTreeSet<_> = paths.filter_map(|path| path.get(1).cloned()).collect();
        used.retain(|name| *name != module && all.contains(name));
        assert_eq!(used, listed, "the imports of {module}");
        assert!(used.is_subset(&above), "{module} imports from below");
        above.insert(module);
    }
    assert_eq!(above, all, "the modules in the table");
}

#[test]
fn no_files_of_the_command_line_or_the_rule_benchmark_import_each_other() {
    let mut cli = modules(&repo("src/cli"), &["src".into()]);
    let mut bench = modules(&repo("benches/rules"), &[]);
    bench.extend(modules(&repo("benches/common"), &["rules".into()]));
    for found in [&cli, &bench] {
        assert!(found.len() > 5);
        assert_eq!(in_circles(found), [""; 0]);
    }
    for (module, used) in cli.iter().filter(|(module, _)| module.len() > 2) {
        for path in used.iter().filter(|path| path[1] == "cli") {
            assert!([&*module[2], "shared"].contains(&&*path[2]), "{module:?} imports {path:?}");
        }
    }
    let path = |text: &str| text.split("::").map(str::to_owned).collect::<Vec<_>>();
    cli.get_mut(&path("src::cli::shared::context")).unwrap().push(path("src::cli::lp::run"));
    assert!(in_circles(&cli).contains(&"src::cli::lp".to_owned()), "a circle is noticed");
}

/// The imports of a crate, each as one between two files or folders of the same folder. So a file
/// may use what its own `mod.rs` defines, and a name which that only hands on stands for its file.
fn between_siblings(src: &Path) -> BTreeMap<Vec<String>, Vec<Vec<String>>> {
    let found = modules(src, &[]);
    let mut lifted = BTreeMap::from_iter(found.keys().map(|module| (module.clone(), Vec::new())));
    for (module, path) in found.iter().flat_map(|(it, used)| used.iter().map(move |to| (it, to))) {
        let shared = module.iter().zip(path).take_while(|(a, b)| a == b).count();
        let (Some(own), Some(name)) = (module.get(..=shared), path.get(shared)) else { continue };
        let head =
            if shared == 1 { "lib.rs".into() } else { module[1..shared].join("/") + "/mod.rs" };
        let head = std::fs::read_to_string(src.join(head)).unwrap();
        let uses = head.split(';').filter_map(|it| it.rsplit_once("use ")?.1.split_once("::"));
        let has_name = |names: &str| {
            names.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == name)
        };
        let files = uses.filter(|(_, names)| has_name(names)).map(|(file, _)| file);
        let mut siblings = [&**name]
            .into_iter()
            .chain(files)
            .map(|it| [&module[..shared], &[it.to_owned()]].concat());
        lifted.get_mut(own).unwrap().extend(siblings.find(|it| found.contains_key(it)));
    }
    lifted
}

#[test]
fn no_files_of_the_rule_engine_or_of_games_import_each_other() {
    assert_eq!(in_circles(&between_siblings(&repo("crates/game/src"))), [""; 0]);
    let mut rules = between_siblings(&repo("crates/rules/src"));
    // What plays a game's ticks is not held to this.
    rules.retain(|module, _| !["compiled", "drive"].contains(&&*module[1]));
    assert_eq!(in_circles(&rules), [""; 0]);
    let path = |name: &str| vec!["src".to_owned(), name.to_owned()];
    assert!(rules[&path("why")].contains(&path("world")), "a name that is handed on is followed");
    rules.get_mut(&path("parse")).unwrap().push(path("world"));
    assert!(in_circles(&rules).contains(&"src::check".to_owned()), "a circle is noticed");
}

/// The Rust files under a folder.
fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|ending| ending == "rs") => vec![path.to_owned()],
        Err(_) => Vec::new(),
    }
}

#[test]
fn only_the_command_line_knows_a_flag() {
    let names_flag = |file: &PathBuf| std::fs::read_to_string(file).unwrap().contains("`--");
    let all = [sources(&repo("crates")), sources(&repo("src"))].concat();
    let (cli, library): (Vec<_>, Vec<_>) =
        all.into_iter().filter(names_flag).partition(|file| file.starts_with(repo("src/cli")));
    assert!(!cli.is_empty() && library.is_empty(), "{library:?}");
}
