//! Games, positions and opponents.

use crate::world::{World, warnings};
use crate::{Result, Thrown, expect_room, tape};
use js_sys::Function;
use ludolog::Value;
use ludolog::game;
use ludolog::host::{self, Options, Rows, Rules};
use serde_json::json;
use wasm_bindgen::prelude::*;

/// Who does what, from values that are one and the other in turn.
fn pairs(values: &[Value]) -> host::Done {
    values.as_chunks().0.iter().map(|[who, what]| (who.clone(), what.clone())).collect()
}

#[wasm_bindgen]
pub struct Game(game::Game, Rules);

#[wasm_bindgen]
impl Game {
    #[wasm_bindgen(constructor)]
    pub fn new(world: &World) -> Result<Self> {
        expect_room()?;
        Ok(Self(world.rules.game(&world.world)?, world.rules.clone()))
    }

    pub fn hidden(&self) -> bool {
        self.0.is_hidden()
    }

    pub fn playtest(
        &self,
        verb: &str,
        options: &str,
        report: bool,
        progress: Option<Function>,
    ) -> Result<JsValue> {
        expect_room()?;
        let game = match progress {
            // The outer half keeps whatever that throws.
            Some(tell) => self.0.clone().with_progress(move |done| {
                _ = tell.call1(&JsValue::UNDEFINED, &(done as f64).into())
            }),
            None => self.0.clone(),
        };
        let found = host::playtest(&game, verb.parse()?, Options::parse(options)?, report)?;
        let mut all = json!({ "text": found.text, "html": found.html });
        all["result"] = found.json;
        match found.ended {
            Some(error) => Err(Thrown(error, tape::json(&all))),
            None => Ok(tape::json(&all)),
        }
    }

    pub fn prepare_search(&self, search: Option<String>) -> Result<bool> {
        expect_room()?;
        Ok(self.0.prepare_search(&host::search(search.as_deref())?))
    }

    pub fn start(&self) -> Result<Position> {
        Ok(Position(self.0.start()?))
    }

    /// The tape has a list for each tick.
    pub fn replay(&self, numbers: &[f64], texts: Vec<String>) -> Result<World> {
        expect_room()?;
        let ticks =
            tape::read(numbers, texts)?.iter().filter_map(Value::as_list).map(pairs).collect();
        Ok(World { world: host::replay(&self.0, ticks)?, rules: self.1.clone() })
    }

    pub fn warnings(&self) -> JsValue {
        warnings(self.0.take_warnings())
    }
}

#[wasm_bindgen]
pub struct Position(game::Position);

#[wasm_bindgen]
impl Position {
    pub fn tick(&self) -> f64 {
        self.0.tick() as f64
    }

    pub fn over(&self) -> bool {
        self.0.is_over()
    }

    pub fn settling(&self) -> bool {
        self.0.is_settling()
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    pub fn choices(&self) -> JsValue {
        tape::rows(&self.0.choices().into(), false)
    }

    pub fn moves(&self, numbers: &[f64], texts: Vec<String>) -> Result<JsValue> {
        Ok(tape::list(self.0.moves(tape::one(numbers, texts)?)))
    }

    pub fn after(&self, numbers: &[f64], texts: Vec<String>) -> Result<Self> {
        expect_room()?;
        Ok(Self(host::after(&self.0, pairs(&tape::read(numbers, texts)?))?))
    }

    pub fn choose(
        &self,
        numbers: &[f64],
        texts: Vec<String>,
        kind: &str,
        seed: u64,
    ) -> Result<JsValue> {
        expect_room()?;
        Ok(tape::list(&[self.0.choose(tape::one(numbers, texts)?, kind.parse()?, seed)?]))
    }

    pub fn opponent(
        &self,
        numbers: &[f64],
        texts: Vec<String>,
        search: Option<String>,
        seed: u64,
    ) -> Result<Opponent> {
        expect_room()?;
        let search = host::search(search.as_deref())?;
        Ok(Opponent(self.0.opponent_with(tape::one(numbers, texts)?, seed, search)?))
    }

    pub fn scores(&self) -> Result<JsValue> {
        Ok(tape::rows(
            &self.0.scores()?.into_iter().map(|(who, score)| [who, score.into()]).collect(),
            false,
        ))
    }

    /// The tape has a player, or nothing.
    pub fn board(&self, numbers: &[f64], texts: Vec<String>) -> Result<JsValue> {
        let cells = tape::read(numbers, texts)?
            .pop()
            .map_or_else(|| self.0.board(), |who| self.0.board_for(who))?;
        Ok(tape::rows(&Rows::from_iter(cells), false))
    }

    pub fn view(&self, numbers: &[f64], texts: Vec<String>) -> Result<JsValue> {
        Ok(tape::rows(&self.0.view(tape::one(numbers, texts)?)?.into(), false))
    }

    pub fn facts(&self) -> JsValue {
        tape::list(&self.0.facts())
    }
}

#[wasm_bindgen]
pub struct Opponent(game::Opponent);

#[wasm_bindgen]
impl Opponent {
    pub fn think(&mut self, seconds: f64) -> Result<()> {
        expect_room()?;
        Ok(self.0.think(host::seconds(seconds)?)?)
    }

    pub fn think_for_trials(&mut self, trials: u64) -> Result<()> {
        expect_room()?;
        Ok(self.0.think_for_trials(trials)?)
    }

    pub fn best(&self) -> JsValue {
        tape::list(std::slice::from_ref(self.0.best()))
    }

    pub fn move_to(&mut self, position: &Position) -> Result<()> {
        Ok(self.0.move_to(&position.0)?)
    }

    pub fn trials(&self) -> f64 {
        self.0.trials() as f64
    }

    pub fn sure(&self) -> bool {
        self.0.is_sure()
    }

    pub fn blind(&self) -> bool {
        self.0.is_blind()
    }
}
