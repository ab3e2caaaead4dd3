//! Reads the PBS files of Pokémon Essentials as the game's compiler does, in old and new versions.

mod sections;
mod species;
mod trainers;
mod types;

use super::folder::Folder;
use super::optional;
use crate::facts::draft::Draft;
use crate::facts::place::{At, Name};
use crate::facts::problems::{LeftOut, Problems};
use crate::facts::{Facts, validate};
use crate::{Result, Source};
use rustc_hash::FxHashSet;
use sections::{Section, sections};
use std::path::Path;

/// Whether `text` is like a `pokemon.txt`.
pub(super) fn recognises(text: &str) -> bool {
    let mut keys = text.lines().filter_map(|line| Some(line.split_once('=')?.0.trim()));
    keys.any(|key| key.eq_ignore_ascii_case("BaseStats"))
}

/// What a file defines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Species,
    Types,
    Trainers,
}

type File = (Subject, Source);

impl Subject {
    /// The subject of a file that the game adds to a main one, by its name in lower case.
    fn added_by(name: &str) -> Option<Self> {
        match name.strip_suffix(".txt")?.split_once('_')? {
            ("pokemon", rest) => {
                let own_format = matches!(rest.split('_').next(), Some("forms" | "metrics"));
                (!own_format).then_some(Self::Species)
            }
            ("types", _) => Some(Self::Types),
            ("trainers", _) => Some(Self::Trainers),
            _ => None,
        }
    }

    fn names(self, source: &Source) -> Vec<Name<'_>> {
        let ignored = &mut Problems::default();
        match self {
            Self::Trainers => {
                trainers::parse(source, ignored).into_iter().map(|t| t.draft.name).collect()
            }
            _ => sections(source, ignored).iter().map(Section::name).collect(),
        }
    }
}

/// Reads a `pokemon.txt` that has no folder.
pub(super) fn read(pokemon: &Source) -> Draft<'_> {
    draft(&[(Subject::Species, pokemon)], Problems::default())
}

/// Reads a `pokemon.txt` with the other files of its folder.
pub(super) fn load(folder: &Folder, pokemon: &Source) -> Result<Facts> {
    let mut main = vec![(Subject::Species, pokemon.clone())];
    main.extend(folder.read("types.txt")?.map(|source| (Subject::Types, source)));
    main.extend(folder.read("trainers.txt")?.map(|source| (Subject::Trainers, source)));
    let (added, problems) = additions(folder, &main);
    optional::settle(added, &problems, |added, problems| {
        let files = main.iter().chain(added).map(|(subject, source)| (*subject, source));
        validate::facts(draft(&Vec::from_iter(files), problems))
    })
}

/// The files that version 21 adds to the main ones, and warnings about those that are passed over.
fn additions(folder: &Folder, main: &[File]) -> (Vec<File>, Problems) {
    let pokemon = &main[0].1;
    let own = Path::new(pokemon.name()).file_name().unwrap_or_default();
    let is_old = sections(pokemon, &mut Problems::default()).iter().any(Section::is_numbered);
    let is_added = |subject: &Subject| match subject {
        _ if is_old => false,
        Subject::Species => own.eq_ignore_ascii_case("pokemon.txt"),
        Subject::Types => folder.has("types.txt"),
        Subject::Trainers => true,
    };
    let keys = |(subject, source): &File| {
        Vec::from_iter(subject.names(source).into_iter().map(|n| (*subject, n.value.into_owned())))
    };
    let mut defined: FxHashSet<_> = main.iter().flat_map(keys).collect();
    let (mut added, mut problems) = (Vec::new(), Problems::default());
    for name in folder.names().filter(|&name| own != name) {
        let lower = name.to_lowercase();
        let Some(subject) = Subject::added_by(&lower).filter(is_added) else {
            let starts = ["pokemon_", "pokemonforms", "types_", "trainers_"];
            let related = starts.iter().any(|start| lower.starts_with(start));
            if related && lower.ends_with(".txt") && !lower.contains("metrics") {
                problems.leave_out(LeftOut::Files, &At::nowhere(name));
            }
            continue;
        };
        let path = folder.at.path.join(name);
        let Some(source) = optional::read(folder.file(name), &mut problems) else { continue };
        let names = subject.names(&source);
        let known = names.iter().find(|n| defined.contains(&(subject, n.value.to_string())));
        if let Some(known) = known {
            let (path, name) = (path.display(), &known.value);
            let message = format!("left out `{path}` as a copy: it defines `{name}` again");
            let help = "to add this file, remove from it what the other files define";
            problems.warn(known.warning(message).help(help));
            continue;
        }
        let file = (subject, source.clone());
        defined.extend(keys(&file));
        added.push(file);
    }
    (added, problems)
}

fn draft<'s>(files: &[(Subject, &'s Source)], problems: Problems) -> Draft<'s> {
    let of = |wanted| files.iter().filter(move |file| file.0 == wanted).map(|file| file.1);
    let mut draft = Draft { origin: of(Subject::Species).next(), problems, ..Draft::default() };
    let [species, types] = [Subject::Species, Subject::Types].map(|subject| {
        Vec::from_iter(of(subject).flat_map(|source| sections(source, &mut draft.problems)))
    });
    species::read(&species, &mut draft);
    if let Some(origin) = of(Subject::Types).next() {
        draft.chart = Some(types::chart(origin, &types, &draft.species, &mut draft.problems));
    }
    let trainers = of(Subject::Trainers).flat_map(|s| trainers::parse(s, &mut draft.problems));
    trainers::add(trainers.collect(), &mut draft);
    draft
}
