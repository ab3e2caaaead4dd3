//! The commands of the REPL, which start with a colon.

use crate::lang::Intent;
use crate::term::Span;
use crate::{Result, Source};

#[derive(Clone, Copy)]
pub(super) enum Action {
    Why,
    Step,
    Add,
    Load,
    Undo,
    Restart,
    Relations,
    Predicates,
    Help,
    Quit,
}

/// One of the commands that start with a colon.
pub(super) struct Command {
    pub action: Action,
    pub name: &'static str,
    pub argument: &'static str,
    pub help: &'static str,
}

pub(super) const COMMANDS: [Command; 10] = {
    use Action::*;
    const fn of(action: Action, [name, argument, help]: [&'static str; 3]) -> Command {
        Command { action, name, argument, help }
    }
    [
        of(Why, ["why", "GOAL", "a shortest proof, or where the goal fails"]),
        of(Step, ["step", "[N]", "plays one tick, or N, and shows what changed"]),
        of(Add, ["add", "CLAUSES", "adds rules and facts, whatever they look like"]),
        of(Load, ["load", "FILE", "adds a file of rules and facts"]),
        of(Undo, ["undo", "", "takes back the last addition, event or step"]),
        of(Restart, ["restart", "", "reads the files again and goes back before tick 0"]),
        of(Relations, ["relations", "", "lists the program's relations"]),
        of(Predicates, ["predicates", "", "lists the built-in and host predicates"]),
        of(Help, ["help", "", "shows this"]),
        of(Quit, ["quit", "", "leaves, as Ctrl-D does"]),
    ]
};

/// An entry's command and the span of its argument. A command may be cut to its first letters.
pub(super) fn command(entry: &Source) -> Result<Option<(Action, Span)>> {
    let text = entry.text().trim_end();
    let rest = text.trim_start();
    let word = rest.split(char::is_whitespace).next().unwrap_or_default();
    let start = text.len() - rest.len();
    let argument = Span::new(text.len() - rest[word.len()..].trim_start().len(), text.len());
    let name = match word.trim_end_matches('.') {
        "halt" if word == rest => "quit",
        // No goal has a second term straight after a name.
        "why" if entry.slice(argument).starts_with(char::is_alphabetic) => "why",
        word => match word.strip_prefix(':') {
            Some(name) if name.starts_with(char::is_alphabetic) => name,
            _ => return Ok(None),
        },
    };
    let error = |message: String| entry.error(Span::new(start, start + word.len()), message);
    let fitting: Vec<_> = COMMANDS.iter().filter(|known| known.name.starts_with(name)).collect();
    let error = match fitting[..] {
        [only] if only.argument.starts_with(char::is_uppercase) && rest == word => {
            error(format!("write `:{} {}`", only.name, only.argument))
        }
        [only] => return Ok(Some((only.action, argument))),
        [one, other, ..] => error(format!("this may be `:{}` or `:{}`", one.name, other.name)),
        [] => error("there is no such command".into())
            .suggest(name, COMMANDS.iter().map(|command| command.name))
            .note("`:help` lists the commands"),
    };
    Err(error.into())
}

/// Whether an entry can be acted on, or plainly goes on in the next line.
pub fn is_complete(entry: &str) -> bool {
    let source = Source::from(entry);
    if matches!(command(&source), Ok(Some((Action::Load, _)))) {
        return true;
    }
    Intent::is_complete(entry)
}

/// The names of the commands, without their colon.
pub fn command_names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|command| command.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_goes_on_while_it_is_plainly_unfinished() {
        let whole =
            ["p(X)", "p(X).", "a :- b.", "a :- b. % (", "p('(')", "p('\\'(')", "p(.", ":load a("];
        let open =
            ["p(X", "p(X),", "a :- b", "a :- % b.", "N = count : {", "a. /* b.", "a :- 'b.'"];
        assert_eq!(whole.map(is_complete), [true; 8]);
        assert_eq!(open.map(is_complete), [false; 7]);
    }
}
