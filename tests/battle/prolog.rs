//! Runs the Prolog version of the battle predicates, which is in `benches/battles`.

use std::path::Path;
use std::process::Command;

/// The stored relations of a fact source, as one Prolog file's text.
pub fn facts(source: &str) -> String {
    let stored = "pokemon_stats pokemon_evolution pokemon_types type_chart_attack pokemon_trainer";
    let dumps = stored.split(' ').map(|name| {
        let mut dump = Command::new(env!("CARGO_BIN_EXE_ludolog"));
        let output = dump.args(["dump", name, "--format", "prolog", "--facts", source]).output();
        let output = output.expect("the program starts");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).expect("Prolog is text")
    });
    dumps.collect()
}

/// `swipl -O`, set to load these files, prove `goal` and halt.
pub fn swipl(goal: &str, files: &[&Path]) -> Command {
    let mut command = Command::new("swipl");
    command.args(["-O", "-q", "-f", "none", "--on-error=status", "-g", goal, "-t", "halt"]);
    command.args(files);
    command
}

/// [`swipl`] with the predicates and their driver loaded beside a file of facts.
pub fn with_predicates(goal: &str, facts: &Path) -> Command {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/battles");
    swipl(goal, &[facts, &folder.join("battle.pl"), &folder.join("driver.pl")])
}
