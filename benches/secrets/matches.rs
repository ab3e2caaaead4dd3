//! Matches against OpenSpiel's `ISMCTSBot`. It has a number of simulations, and we have its time.

use crate::common::{self, cpu_time, figure};
use crate::games::{self, Pair, SPIEL};
use crate::rival::Rival;
use ludolog::game::{Choice, Effort, Game, Opponent, Player, Position, Search};
use ludolog::{Result, Value};
use std::collections::BTreeMap;
use std::time::Duration;

struct Match {
    pair: Pair,
    game: Game,
    search: Search,
    rival: Rival,
    /// The processor seconds and the choices of each side, ours first, and our blind ones.
    thought: [(f64, u32); 2],
    blind: u32,
    trials: u64,
}

impl Match {
    /// What the rival has taken for a choice so far.
    fn time(&self) -> Duration {
        Duration::from_secs_f64(self.thought[1].0 / f64::from(self.thought[1].1.max(1)))
    }

    fn ours(
        &mut self,
        position: &Position,
        who: &Value,
        seed: u64,
        all: &mut BTreeMap<Value, Opponent>,
    ) -> Result<Value> {
        let (before, time, search) = (cpu_time(), self.time(), self.search);
        let own = match all.remove(who) {
            Some(mut known) => known.move_to(position).map(|()| known)?,
            None => position.opponent_with(who.clone(), seed, search)?,
        };
        let own = all.entry(who.clone()).or_insert(own);
        own.think(time.saturating_sub(cpu_time() - before))?;
        self.thought[0] =
            (self.thought[0].0 + (cpu_time() - before).as_secs_f64(), self.thought[0].1 + 1);
        self.trials += own.trials();
        self.blind += u32::from(own.is_blind());
        Ok(own.best().clone())
    }

    fn theirs(&mut self, options: &[Value]) -> Value {
        let answer = self.rival.ask("think");
        let (action, seconds) = answer.split_once(' ').expect("a move and a time");
        self.thought[1] =
            (self.thought[1].0 + seconds.parse::<f64>().expect("a time"), self.thought[1].1 + 1);
        let made = options.iter().find(|it| action.parse() == Ok((self.pair.action)(it)));
        made.expect("its move is legal here").clone()
    }

    /// Our mean score less the rival's, in the deal of a seed. We have every other seat from `first` on.
    fn play(&mut self, seed: u64, first: usize) -> Result<f64> {
        let (players, mut position, mut opponents) =
            (self.pair.players, self.game.start()?, BTreeMap::new());
        let seat = |who: &Value| players.iter().position(|it| who.as_symbol() == Some(it));
        self.rival.tell("new");
        while let [Choice { who, options, .. }] = position.choices() {
            let made = match seat(who) {
                Some(at) if options.len() > 1 && at % 2 == first => {
                    self.ours(&position, who, seed, &mut opponents)?
                }
                Some(_) if options.len() > 1 => self.theirs(options),
                _ => position.choose(who.clone(), Player::Random, seed)?,
            };
            self.rival.tell(&(self.pair.action)(&made).to_string());
            position = position.after([(who.clone(), made)])?;
        }
        let mut scores = vec![0.0; players.len()];
        position
            .scores()?
            .iter()
            .for_each(|(who, score)| scores[seat(who).expect("it plays")] = *score);
        let theirs: Vec<f64> = serde_json::from_str(&self.rival.ask("result")).expect("the scores");
        assert_eq!(scores, theirs, "both have one result");
        let signed = scores
            .iter()
            .enumerate()
            .map(|(at, score)| if at % 2 == first { *score } else { -score });
        Ok(2.0 * signed.sum::<f64>() / players.len() as f64)
    }
}

pub fn table(options: &common::Options) -> Result<String> {
    let mut rows = Vec::new();
    // A search that has a depth makes trials even in a game that it could solve.
    let cases = [
        ("leduc", games::leduc(), None, 10_000),
        ("trials", games::leduc(), Some(1_000), 3_000),
        ("hearts", games::hearts(), None, 150),
    ];
    for (_, pair, depth, deals) in cases.into_iter().filter(|case| options.wants(case.0)) {
        let (simulations, deals) = if options.small { (20, 2) } else { (1_000, deals) };
        let Some(rival) = Rival::start(&[SPIEL, "play", pair.theirs, &simulations.to_string()])
        else {
            rows.push([pair.name.into(), "not installed".into()].into());
            continue;
        };
        let (game, thought) = (Game::compile(&*pair.rules)?, Default::default());
        let mut own =
            Match { pair, game, search: Search::default(), rival, thought, blind: 0, trials: 0 };
        // The first deal only shows how long the rival takes.
        own.play(deals, 1)?;
        (own.search.effort, own.search.depth) = (Effort::Time(own.time()), depth);
        let (preparing, _) = common::best_cpu(1, || own.game.prepare_search(&own.search));
        (own.thought[0], own.blind, own.trials) = Default::default();
        let leads = (0..deals).map(|seed| Ok((own.play(seed, 0)? + own.play(seed, 1)?) / 2.0));
        let (leads, count) = (leads.collect::<Result<Vec<_>>>()?, deals as f64);
        let mean = leads.iter().sum::<f64>() / count;
        let variance = leads.iter().map(|lead| (lead - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let name = own.pair.name.to_owned() + depth.map_or("", |_| ", by trials alone");
        let mut row = vec![name, (2 * deals).to_string()];
        row.push(format!("{mean:.2} ± {:.2}", 1.96 * (variance / count).sqrt()));
        row.extend(own.thought.map(|(seconds, moves)| figure(1e3 * seconds / f64::from(moves))));
        row.push(figure(own.trials as f64 / f64::from(own.thought[0].1)));
        row.push(format!("{} of {}", own.blind, own.thought[0].1));
        row.push(figure(1e3 * preparing));
        rows.push(row);
    }
    Ok(common::table(
        &[
            "Game",
            "Plays",
            "Our lead a play",
            "Our ms a move",
            "Theirs",
            "Our trials a move",
            "Our blind moves",
            "Preparing, ms",
        ],
        &rows,
    ))
}
