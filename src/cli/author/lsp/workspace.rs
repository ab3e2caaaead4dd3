//! The editor's files, saved or not, and the programs that they make.
//!
//! An open file is checked as a program of its own. If that finds fault with it and other files
//! include it, it is checked as a part of whichever of those finds the least.

use super::buffers::{Buffers, real};
use super::uri;
use crate::bridge::Loader;
use crate::cli::shared::Context;
use crate::editor::{Analysis, Name, Problem};
use crate::{Disk, Files, Source};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// So many of the files that include another are tried for each check of that.
const MOST_INCLUDERS: usize = 4;

struct Document {
    uri: String,
    real: PathBuf,
    text: Arc<str>,
    version: Option<i64>,
    is_rules: bool,
    /// The files that include it, tests aside. They are looked for anew after a save, or an edit of an include.
    includers: Option<Vec<String>>,
    /// Its program, unless one of the files that were read for that has changed.
    checked: Option<(Analysis, Arc<Buffers>)>,
}

/// The lines that may include a file.
fn includes(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| line.contains("include") || line.contains("use_module"))
}

pub struct Workspace<'a> {
    context: &'a Context,
    folders: BTreeSet<PathBuf>,
    documents: BTreeMap<String, Document>,
}

impl<'a> Workspace<'a> {
    pub fn new(folders: impl Iterator<Item = String>, context: &'a Context) -> Self {
        Self { context, folders: folders.map(PathBuf::from).collect(), documents: BTreeMap::new() }
    }

    /// Whether no rules are open.
    pub fn is_empty(&self) -> bool {
        self.documents.values().all(|it| !it.is_rules)
    }

    /// It is empty until its first change.
    pub fn open(&mut self, uri: &str, is_ludolog: bool) {
        let file = uri::file(uri);
        let ending = Path::new(&file).extension().unwrap_or_default().to_ascii_lowercase();
        let is_rules = is_ludolog || ["dl", "kif", "gdl", "hrf"].iter().any(|it| ending == *it);
        let (real, (text, version, includers, checked)) = (real(file.as_ref()), Default::default());
        let document =
            Document { uri: uri.into(), real, text, version, is_rules, includers, checked };
        self.documents.insert(file, document);
    }

    pub fn change(&mut self, uri: &str, text: &str, version: Option<i64>) {
        let Some(own) = self.documents.get_mut(&uri::file(uri)) else { return };
        let includes_differ = !includes(&own.text).eq(includes(text));
        (own.text, own.version, own.checked) = (text.into(), version, None);
        let real = own.real.clone();
        for document in self.documents.values_mut() {
            let is_stale = includes_differ && document.includers.take().is_some();
            document.checked.take_if(|(_, buffers)| is_stale || buffers.has_read(&real));
        }
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.remove(&uri::file(uri));
        self.forget();
    }

    /// For when the disk has changed.
    pub fn forget(&mut self) {
        self.documents.values_mut().for_each(|it| (it.includers, it.checked) = (None, None));
    }

    pub fn uri(&self, file: &str) -> String {
        self.documents.get(file).map_or_else(|| uri::of(file), |it| it.uri.clone())
    }

    pub fn text(&self, file: &str) -> Option<&str> {
        Some(&self.documents.get(file)?.text)
    }

    pub fn version(&self, file: &str) -> Option<i64> {
        self.documents.get(file)?.version
    }

    pub fn analysis(&self, file: &str) -> Option<&Analysis> {
        Some(&self.documents.get(file)?.checked.as_ref()?.0)
    }

    fn buffers(&self) -> Arc<Buffers> {
        let open = self.documents.values().map(|it| (it.real.clone(), it.text.clone()));
        Arc::new(Buffers::new(open.collect()))
    }

    fn source(&self, file: &str, buffers: &Arc<Buffers>) -> Option<Source> {
        let read = Source::read(self.context.encoding.of(file).within(buffers.clone())).ok();
        read.or_else(|| Some(Source::new(file, self.text(file)?).within(buffers.clone().into())))
    }

    fn analyse(&self, file: &str, buffers: &Arc<Buffers>) -> Analysis {
        Analysis::new(Loader::default(), self.source(file, buffers))
    }

    /// Each rule file that may have to do with one, with the files that it consists of.
    fn programs(&self, near: &str) -> Vec<(Source, Vec<String>)> {
        let beside = Path::new(near)
            .parent()
            .filter(|it| !self.folders.iter().any(|own| it.starts_with(own)));
        let found = match beside {
            // Its folder may be the user's home, so only its neighbours count.
            Some(folder) => Vec::from_iter(
                Disk.list(folder).into_iter().flatten().map(|name| folder.join(name)),
            ),
            None => self.folders.iter().flat_map(|it| Context::readable_rule_files(it)).collect(),
        };
        let found = found
            .iter()
            .filter(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("dl")));
        let open = self.documents.iter().filter(|it| it.1.is_rules).map(|it| it.0.clone());
        let (files, buffers) = (
            BTreeSet::from_iter(found.map(|it| it.display().to_string()).chain(open)),
            self.buffers(),
        );
        let sources = files.iter().filter_map(|file| self.source(file, &buffers));
        let sources = sources.filter(|it| includes(it.text()).next().is_some());
        sources.map(|it| (it.clone(), Analysis::files(&Loader::default(), [it]))).collect()
    }

    fn includers(&self, file: &str) -> Vec<String> {
        let is_one = |(source, files): &(Source, Vec<String>)| {
            source.name() != file
                && files.iter().any(|it| it == file)
                && !source.text().contains(":- expect")
        };
        let mut all = Vec::from_iter(self.programs(file).into_iter().filter(is_one));
        all.sort_by_key(|(_, files)| std::cmp::Reverse(files.len()));
        all.iter().take(MOST_INCLUDERS).map(|it| it.0.name().to_owned()).collect()
    }

    /// Checks the open rules that need it, and names them.
    pub fn check(&mut self) -> Vec<String> {
        let due = self.documents.iter().filter(|(_, it)| it.is_rules && it.checked.is_none());
        let due = Vec::from_iter(due.map(|(file, _)| file.clone()));
        for file in &due {
            let (buffers, mut includers) = (self.buffers(), self.documents[file].includers.clone());
            let mut best = self.analyse(file, &buffers);
            // An includer that has an error elsewhere gives no warnings, and so is no better.
            let faults = |it: &Analysis| {
                let errors = it.problems().iter().filter(|it| !it.is_warning).count();
                (errors, it.problems().iter().filter(|it| it.place.file == *file).count())
            };
            if faults(&best) > (0, 0) {
                for includer in includers.get_or_insert_with(|| self.includers(file)) {
                    best = std::cmp::min_by_key(best, self.analyse(includer, &buffers), faults);
                }
            }
            let document = self.documents.get_mut(file).expect("it is open");
            (document.includers, document.checked) = (includers, Some((best, buffers)));
        }
        due
    }

    /// By file: those of every program, but an open file has only the warnings of its own.
    pub fn problems(&self) -> BTreeMap<String, BTreeSet<Problem>> {
        let mut all = BTreeMap::<_, BTreeSet<_>>::new();
        for (file, analysis) in
            self.documents.keys().filter_map(|it| Some((it, self.analysis(it)?)))
        {
            all.entry(file.clone()).or_default();
            for problem in analysis.problems() {
                let place = &problem.place.file;
                if place == file || !problem.is_warning || self.analysis(place).is_none() {
                    all.entry(place.clone()).or_default().insert(problem.clone());
                }
            }
        }
        all
    }

    /// The other programs that share a file in which a name is written, and so share the name.
    pub fn sharing(&self, file: &str, name: &Name) -> Vec<Analysis> {
        let files_of =
            |it: &Analysis| Vec::from_iter(it.references(name).into_iter().map(|place| place.file));
        let mut files = BTreeSet::from_iter(self.analysis(file).into_iter().flat_map(files_of));
        let (mut rest, mut found, buffers) = (Vec::new(), Vec::new(), self.buffers());
        if !matches!(name, Name::Variable(..)) {
            rest = self.programs(file);
        }
        while let Some(at) =
            rest.iter().position(|(_, own)| own.iter().any(|it| files.contains(it)))
        {
            let analysis = self.analyse(rest.swap_remove(at).0.name(), &buffers);
            files.extend(files_of(&analysis));
            found.push(analysis);
        }
        found
    }
}
