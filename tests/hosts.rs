//! Holds Rust to the table of scenarios, which every other language is held to as well.
//! `BLESS=1` writes its answers into the table.

#![cfg(unix)]

use ludolog::bridge::Loader;
use ludolog::game::{Game, Player, Position};
use ludolog::host::{Options, WORDS, playtest};
use ludolog::lang::{Answers, Predicate, Program, World};
use ludolog::{Error, Result, Source, Value};

fn program(file: &str) -> Result<Program> {
    let twice = Predicate::new("twice(+N, -M)", |call| {
        call.input(0).and_then(|n: i64| call.answer((n, 2 * n)))
    });
    let broken = Predicate::new("broken(+N)", |_| Err(Error::input("it is broken")));
    Loader::default().source(Source::read(file)?).predicates([twice, broken]).compile()
}

fn items(text: &str) -> Result<Vec<Value>> {
    Ok(Value::parse(text)?.as_list().unwrap().to_vec())
}

fn rows(text: &str) -> Result<Vec<Vec<Value>>> {
    Ok(items(text)?.iter().map(|row| row.as_list().unwrap().to_vec()).collect())
}

fn shown<R: IntoIterator<Item = Value>>(rows: impl IntoIterator<Item = R>) -> String {
    Value::list(rows.into_iter().map(Value::list)).to_string()
}

fn read(answers: Result<Answers<Vec<Value>>>) -> Result<String> {
    answers?.into_vec().map(shown)
}

struct Host {
    world: World,
    snapshot: Option<World>,
    position: Option<Position>,
}

impl Host {
    /// A command that has no answer of its own says `ok`.
    fn run(&mut self, command: &[&str]) -> Result<String> {
        let world = &mut self.world;
        match *command {
            ["world", file, settings] => {
                *world = World::new(&program(file)?);
                Options::parse(settings)?.apply(world.settings_mut())?;
            }
            ["rules", file] => world.set_program(&program(file)?)?,
            ["configure", settings] => Options::parse(settings)?.apply(world.settings_mut())?,
            ["insert", relation, all] => world.extend(relation, rows(all)?)?,
            ["clear", relation] => world.clear(relation)?,
            ["copy"] => self.snapshot = Some(world.clone()),
            ["rollback"] => *world = self.snapshot.clone().unwrap(),
            ["reopen"] => *world = World::restore(world.program(), world.save())?,
            ["game"] => self.position = Some(Game::new(world)?.start()?),
            _ => return self.ask(command),
        }
        Ok("ok".into())
    }

    fn ask(&mut self, command: &[&str]) -> Result<String> {
        let world = &mut self.world;
        Ok(match *command {
            ["remove", relation, row] => world.remove(relation, items(row)?)?.to_string(),
            ["holds", relation, row] => world.holds(relation, items(row)?)?.to_string(),
            ["step"] => world.step()?.to_string(),
            ["facts", relation] => read(world.facts(relation))?,
            ["appeared", relation] => read(world.appeared(relation))?,
            ["vanished", relation] => read(world.vanished(relation))?,
            ["of", relation, key] => read(world.facts_of(relation, items(key)?))?,
            ["query", goal] => read(world.query(Source::new("<goal>", goal)))?,
            ["why", goal] => {
                world.why(Source::new("<goal>", goal))?.to_string().replace('\n', " | ")
            }
            ["checksum"] => format!("{:016x}", world.checksum()),
            _ => play(self.position.as_mut().unwrap(), command)?,
        })
    }
}

fn play(position: &mut Position, command: &[&str]) -> Result<String> {
    Ok(match *command {
        ["playtest", verb, options] => {
            let found = playtest(position.game(), verb.parse()?, Options::parse(options)?, false)?;
            found.ended.map_or(Ok(found.json.to_string()), Err)?
        }
        ["moves", who] => Value::list(position.moves(Value::parse(who)?).to_vec()).to_string(),
        ["after", moves] => {
            *position = position
                .after(rows(moves)?.into_iter().map(|it| (it[0].clone(), it[1].clone())))?;
            position.tick().to_string()
        }
        ["think", who, seed, trials] => {
            let mut opponent = position.opponent(Value::parse(who)?, seed.parse().unwrap())?;
            opponent
                .think_for_trials(trials.parse().unwrap())
                .map(|()| opponent.best().to_string())?
        }
        ["playout", seed] => {
            let mut all = Vec::new();
            while !position.choices().is_empty() {
                let choose = |who: Value| {
                    Ok((who.clone(), position.choose(who, Player::Random, seed.parse().unwrap())?))
                };
                let done = position
                    .choices()
                    .iter()
                    .map(|it| choose(it.who.clone()))
                    .collect::<Result<Vec<_>>>()?;
                *position = position.after(done.clone())?;
                all.extend(done.into_iter().map(<[Value; 2]>::from));
            }
            shown(all)
        }
        ["scores"] => shown(position.scores()?.into_iter().map(|(who, score)| [who, score.into()])),
        ["board"] => shown(position.board()?),
        ["view", who] => shown(position.view(Value::parse(who)?)?.ticks.into_iter().map(|it| {
            [
                Value::Int(it.tick as i64),
                Value::list(it.did),
                Value::list(it.sees),
                Value::list(it.legal),
            ]
        })),
        _ => panic!("there is no command {command:?}"),
    })
}

#[test]
fn rust_gives_the_answers_of_the_table() {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/bindings/scenarios")).unwrap();
    let mut host =
        Host { world: World::new(&Program::compile("").unwrap()), snapshot: None, position: None };
    let (table, mut ours) = (std::fs::read_to_string("table.tsv").unwrap(), Vec::new());
    for line in table.lines() {
        let Some((command, expected)) = line.rsplit_once('\t') else {
            ours.push(line.to_owned());
            continue;
        };
        let answer = host.run(&Vec::from_iter(command.split('\t'))).unwrap_or_else(|error| {
            let message = error.clone().reword(WORDS).to_string();
            format!("error {}: {}", error.kind().name(), message.lines().next().unwrap())
        });
        let starts_so = expected.strip_suffix('…').is_some_and(|start| answer.starts_with(start));
        ours.push(format!("{command}\t{}", if starts_so { expected } else { &answer }));
    }
    if std::env::var_os("BLESS").is_some() {
        return std::fs::write("table.tsv", ours.join("\n") + "\n").unwrap();
    }
    assert!(ours.len() > 100);
    ours.iter().zip(table.lines()).for_each(|(ours, line)| assert_eq!(ours, line));
}
