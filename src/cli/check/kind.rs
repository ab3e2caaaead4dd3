//! Tells what a file holds, from its name and its text.

use crate::cli::shared::Context;
use clap::ValueEnum;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Rules,
    Facts,
    Roster,
    Chart,
    Room,
    Maze,
    Lp,
}

impl Kind {
    pub(super) fn of(path: &Path, context: &Context) -> Self {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match &*extension {
            "dl" | "kif" | "gdl" | "hrf" => Self::Rules,
            "lp" => Self::Lp,
            // A pipe can be read only once, and a folder or a bundled name has no text.
            _ if !path.is_file() => Self::Facts,
            _ => match context.read(path) {
                Ok(source) if crate::lang::gdl::is_gdl(&source) => Self::Rules,
                Ok(source) => Self::of_text(&extension, source.text()),
                Err(_) => Self::Facts,
            },
        }
    }

    fn of_text(extension: &str, text: &str) -> Self {
        let words =
            || text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|w| !w.is_empty());
        let has = |word: &str| words().any(|found| found.eq_ignore_ascii_case(word));
        let states = |name| text.lines().any(|line| line.trim_start().starts_with(name));
        let is_prolog = ["pl", "pro", "prolog"].contains(&extension)
            || (extension != "ron" && text.lines().any(|line| line.trim_end().ends_with(").")));
        let has_rules =
            text.lines().any(|line| line.trim_start().find(":-").is_some_and(|at| at > 0));
        let is_table = ["csv", "tsv"].contains(&extension);
        let floors = words().filter(|word| ["f", "w"].contains(word)).count();
        match () {
            () if is_prolog && states("pokemon_stats(") && states("type_chart_attack(") => {
                Self::Facts
            }
            () if is_prolog && has_rules => Self::Rules,
            () if has("grid_size") => Self::Room,
            () if is_prolog && states("pokemon_stats(") => Self::Facts,
            () if is_prolog && states("type_chart_attack(") => Self::Chart,
            () if floors > 1 && 4 * floors > words().count() => Self::Maze,
            () if is_prolog => Self::Rules,
            () if !is_table && extension != "ron" && text.contains('@') && !text.contains('=') => {
                Self::Room
            }
            () if extension == "ron" && has("chart") && !has("species") => Self::Chart,
            () if is_table && !["hp", "health", "name", "species"].into_iter().any(has) => {
                Self::Chart
            }
            () => Self::Facts,
        }
    }
}
