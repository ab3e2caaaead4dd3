//! The first page of help, which groups the commands by job.

const GROUPS: [(&str, &[&str]); 6] = [
    ("Your own game", &["new", "game", "check", "test", "fmt", "lsp"]),
    ("Ask rules", &["run", "query", "why", "repl", "dump"]),
    (
        "Balance a roster",
        &["rank", "counters", "dominated", "equilibrium", "diff", "tune", "report"],
    ),
    ("The bundled battle", &["fight", "tournament", "best", "team", "lineup", "coverage"]),
    ("Solve", &["types", "lp", "chase", "maze"]),
    ("Files and shells", &["convert", "completions"]),
];

/// The program, with its commands under those headings.
pub fn grouped(program: clap::Command) -> clap::Command {
    let (bold, plain) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list += &format!("{bold}{heading}:{bold:#}\n");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            list += &format!("  {plain}{:12}{plain:#} {about}\n", command.get_name());
        }
        list.push('\n');
    }
    let options = format!("{bold}Options:{bold:#}\n{{options}}");
    program.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}{{after-help}}"
    ))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_is_in_one_group() {
        let program = crate::cli::Cli::command();
        let mut all = Vec::from_iter(program.get_subcommands().map(|it| it.get_name()));
        let mut grouped = super::GROUPS.map(|it| it.1).concat();
        all.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, all);
    }
}
