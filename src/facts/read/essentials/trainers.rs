//! Reads `trainers.txt`, in sections or in the layout before version 18. A file may mix the two.
//!
//! The older layout has a line for the class, one for the name and version, one for the size of
//! the team and the items, and then one for each member.

use super::sections::{Line, lines, parts, place};
use crate::Source;
use crate::facts::draft::{Draft, TrainerDraft};
use crate::facts::place::{Name, Number};
use crate::facts::problems::{LeftOut, Problems};
use crate::facts::read::sheet::whole;
use rustc_hash::{FxHashMap, FxHashSet};

/// Where a member's form stands among its fields, in the older layout.
const FORM_FIELD: usize = 9;

pub(super) struct Trainer<'s> {
    /// The class, name and version as written, by which the game knows the trainer.
    id: Vec<&'s str>,
    is_section: bool,
    pub draft: TrainerDraft<'s>,
}

impl<'s> Trainer<'s> {
    /// `[CAMPER,Jeff,1]` is `camper_jeff_1`.
    fn new(source: &'s Source, heading: &[&'s str], is_section: bool) -> Self {
        let fields = heading.iter().flat_map(|text| text.split(','));
        let mut id: Vec<_> = fields.map(|field| field.trim().trim_matches('"')).collect();
        if id.get(2).is_some_and(|version| ["0", ""].contains(version)) {
            id.truncate(2);
        }
        let words = id.iter().flat_map(|field| field.split_whitespace());
        let words: Vec<_> = words.filter(|&word| word != "&").collect();
        let name = place(source, heading[0]).with(words.join("_").to_lowercase().into());
        Self { id, is_section, draft: TrainerDraft { name, team: Vec::new() } }
    }
}

/// The trainers of one file, with any repeats.
pub(super) fn parse<'s>(source: &'s Source, problems: &mut Problems) -> Vec<Trainer<'s>> {
    let lines: Vec<_> = lines(source).collect();
    let (mut rest, mut trainers) = (&lines[..], Vec::new());
    while let [(line, text), after @ ..] = rest {
        rest = after;
        let section = trainers.last_mut().filter(|last: &&mut Trainer| last.is_section);
        match (*line, after, section) {
            (Line::Title(title), ..) => trainers.push(Trainer::new(source, &[title], true)),
            (Line::Entry(key, value), _, Some(trainer)) => {
                if key.eq_ignore_ascii_case("Pokemon") {
                    trainer.draft.team.push(member(&parts(source, value), problems));
                } else if key.eq_ignore_ascii_case("Form") {
                    note_form(&parts(source, value)[0], problems);
                }
            }
            (Line::Other, [(_, name), (_, size), after @ ..], _)
                if !text.contains([',', ' ']) && number_at(size, 0).is_some() =>
            {
                let mut trainer = Trainer::new(source, &[text, name], false);
                trainer.draft.team = old_team(source, size, after, problems);
                rest = &after[trainer.draft.team.len()..];
                trainers.push(trainer);
            }
            // A slip in one of these lines would change a team.
            (.., Some(_))
                if text.starts_with('[') || text.ends_with(']') || text.starts_with("Pokemon ") =>
            {
                problems.add(place(source, text).error("expected `Key = value` or `[CLASS,Name]`"))
            }
            // From version 20 the game passes over such lines, such as the rest of a long text.
            (.., Some(_)) => problems.leave_out(LeftOut::Lines, &place(source, text)),
            (.., None) => problems.add(place(source, text).error("expected a trainer").help(
                "start one with `[CLASS,Name]`, or with lines for its class, name and team size",
            )),
        }
    }
    trainers
}

fn number_at(line: &str, field: usize) -> Option<usize> {
    line.split(',').nth(field)?.trim().parse().ok()
}

/// The members at the start of `lines`, which the line `size` counts.
fn old_team<'s>(
    source: &'s Source,
    size: &'s str,
    lines: &[(Line, &'s str)],
    problems: &mut Problems,
) -> Vec<(Name<'s>, Number<'s>)> {
    // A class has no comma, so a wrong size costs only its own trainer.
    let members = lines.iter().take_while(|(line, text)| {
        !matches!(line, Line::Title(_)) && text.trim_end_matches(',').contains(',')
    });
    let team = Vec::from_iter(members.map(|(_, text)| {
        let fields = parts(source, text);
        fields.get(FORM_FIELD).inspect(|form| note_form(form, problems));
        member(&fields, problems)
    }));
    if let Some(stated) = number_at(size, 0).filter(|&stated| stated != team.len()) {
        let message = format!("this team's size is {stated}, but it lists {}", team.len());
        problems.add(place(source, size).error(message).help("a member is `SPECIES,Level`"));
    }
    team
}

fn member<'s>(fields: &[Name<'s>], problems: &mut Problems) -> (Name<'s>, Number<'s>) {
    let level = fields.get(1).cloned().unwrap_or_else(|| fields[0].with("".into()));
    (fields[0].clone(), whole(&level, "the level", problems))
}

fn note_form(form: &Name, problems: &mut Problems) {
    if !["", "0"].contains(&&*form.value) {
        problems.leave_out(LeftOut::Forms, form);
    }
}

/// Adds the trainers that the game would use, once the species are known.
pub(super) fn add<'s>(trainers: Vec<Trainer<'s>>, draft: &mut Draft<'s>) {
    let Draft { problems, species, trainers: kept, .. } = draft;
    let mut positions = FxHashMap::default();
    for Trainer { id, is_section, draft: mut trainer } in trainers {
        let position = *positions.entry(id).or_insert(kept.len());
        let Some(earlier) = kept.get_mut(position) else {
            kept.push(trainer);
            continue;
        };
        // Of two with one id, old versions find the first, and newer ones store the last.
        if is_section {
            std::mem::swap(earlier, &mut trainer);
        }
        problems.leave_out(LeftOut::Repeats, &trainer.name);
    }
    let species: FxHashSet<_> = species.iter().map(|species| &*species.name.value).collect();
    for (member, _) in kept.iter_mut().flat_map(|trainer| &mut trainer.team) {
        // The game knows form 1 of `RAICHU` as `RAICHU_1`.
        if let Some((base, form)) = member.value.rsplit_once('_')
            && form.parse::<u32>().is_ok()
            && species.contains(base)
            && !species.contains(&*member.value)
        {
            problems.leave_out(LeftOut::Forms, member);
            member.value = base.to_owned().into();
        }
    }
    keep_apart(kept, problems);
}

/// Numbers the trainers whose ids differ only in what a name drops, such as `Jo 1` and `Jo,1`.
fn keep_apart(trainers: &mut [TrainerDraft], problems: &mut Problems) {
    let mut counts = FxHashMap::default();
    for TrainerDraft { name, .. } in trainers {
        let count = counts.entry(name.value.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            // No other name has a space.
            let own = format!("{} ({count})", name.value);
            let message = format!("an earlier trainer is `{}`, so this one is `{own}`", name.value);
            problems.warn(name.warning(message));
            name.value = own.into();
        }
    }
}
