//! Battles: the library against a plain loop, and the program against SWI-Prolog.

#[path = "../../tests/battle/cases.rs"]
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod in_process;
mod plain;
mod processes;
#[path = "../../tests/battle/prolog.rs"]
mod prolog;

use common::{Options, table, version};
use in_process::Contest;
use ludolog::facts::Facts;

fn main() {
    if std::env::args().nth(1).as_deref() == Some(processes::PEAK_MEMORY) {
        return processes::print_peak_memory(std::env::args().skip(2));
    }
    let options = Options::from_args();
    let swipl = version("swipl", &["--version"]);
    let files = swipl.as_ref().map(|_| processes::Files::new());
    let levels = if options.small { 50..=50 } else { 1..=100 };
    let classic = Contest::new("classic", Facts::classic(), levels.clone());
    let national = Contest::new("national", Facts::national(), levels);
    let mut rows = Vec::new();
    for contest in [&national, &classic] {
        let job = |name: &str| format!("{name}, `{}`", contest.name);
        if options.wants("fights") {
            rows.push(contest.fights().row(&job("Full fights"), "Plain loop"));
        }
        // A million fights take SWI-Prolog some seconds.
        let is_wanted = options.wants("prolog") && !(options.small && contest.name == "national");
        if let Some(files) = files.as_ref().filter(|_| is_wanted) {
            rows.push(files.fights(contest, &options).row(&job("Full fights"), "SWI-Prolog"));
        }
        if options.wants("rank") {
            rows.push(contest.rank().row(&job("`rank`"), "Plain loop"));
        }
        if options.wants("best") {
            rows.push(contest.best().row(&job("`best_pokemon`"), "Plain loop"));
        }
    }
    let mut page = table(&["Job", "Peer", "Peer, ns", "ludolog, ns", "Ratio"], &rows);
    if options.wants("threads") {
        page += &format!("\n{}", national.threads());
    }
    if let Some(files) = files.filter(|_| options.wants("start-up")) {
        page += &format!("\n{}", files.start_up(&options));
    }
    if options.wants("dump") {
        page += &format!("\n{}", processes::dumps(&options));
    }
    let swipl = swipl.unwrap_or("SWI-Prolog is not installed, so its rows are missing".into());
    let instructions = format!("{:?}", fearless_simd::Level::new());
    let instructions = instructions.split('(').next().unwrap_or_default().to_uppercase();
    page += &format!("\nVector instructions: {instructions}. {swipl}.\n");
    options.publish("battles", &page);
}
