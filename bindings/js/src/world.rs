//! Programs and worlds.

use crate::{Cause, MAX_MEMORY, Result, expect_room, tape};
use js_sys::{Array, Float64Array, Function, Uint8Array};
use ludolog::host::{self, Options, Part, Rows, Rules, WORDS};
use ludolog::lang::{self, Predicate};
use ludolog::{Diagnostic, Error, InMemory, Source, Value};
use serde_json::json;
use wasm_bindgen::prelude::*;

pub fn files(paths: Vec<String>, contents: Vec<Uint8Array>) -> InMemory {
    paths.into_iter().zip(contents.iter().map(Uint8Array::to_vec)).collect()
}

pub fn warnings(all: Vec<Diagnostic>) -> JsValue {
    let each = all.into_iter().map(|it| it.reword(WORDS)).map(|it| {
        let mut warning = json!(it);
        warning["text"] = it.to_string().into();
        warning
    });
    tape::json(&each.collect())
}

/// `ask` is given the inputs, each in a list that is empty if it is open, and the width of an
/// answer. It gives the two parts of a tape of lists, or throws a message and its cause.
fn predicate(signature: &str, ask: Function) -> Predicate {
    let name = signature.to_owned();
    host::predicate(signature, move |inputs, answers| {
        let inputs = Vec::from_iter(inputs.iter().map(|input| Value::list(input.cloned())));
        let found = ask.call2(&JsValue::UNDEFINED, &tape::list(&inputs), &answers.width().into());
        let found = Array::from(&found.map_err(|thrown| {
            let thrown = Array::from(&thrown);
            let message = thrown.get(0).as_string().unwrap_or_default();
            Error::caused_by(format!("`{name}` threw {message}"), Cause(thrown.get(1)))
        })?);
        let texts = Array::from(&found.get(1)).iter().filter_map(|text| text.as_string()).collect();
        let rows = tape::read(&Float64Array::from(found.get(0)).to_vec(), texts)?;
        rows.iter().try_for_each(|row| answers.give(row.as_list().unwrap_or_default().to_vec()))
    })
}

#[wasm_bindgen]
pub struct Program(Rules);

#[wasm_bindgen]
impl Program {
    /// With a `text` there is one name, and otherwise each is a file.
    #[wasm_bindgen(constructor)]
    pub fn new(
        names: Vec<String>,
        text: Option<String>,
        paths: Vec<String>,
        contents: Vec<Uint8Array>,
        signatures: Vec<String>,
        functions: Vec<Function>,
    ) -> Result<Self> {
        expect_room()?;
        let sources = names.into_iter().map(|name| (name, text.clone())).collect();
        let predicates =
            signatures.iter().zip(functions).map(|(it, ask)| predicate(it, ask)).collect();
        Ok(Self(Rules::compile(sources, Some(files(paths, contents)), predicates)?))
    }

    pub fn relations(&self) -> JsValue {
        let all = self.0.program().relations().map(|it| {
            json!({
                "name": it.name(), "arity": it.arity(), "columns": Vec::from_iter(it.columns()),
                "timed": it.is_timed(), "state": it.is_state(),
            })
        });
        tape::json(&all.collect())
    }
}

#[wasm_bindgen]
pub struct World {
    pub(crate) world: lang::World,
    pub(crate) rules: Rules,
}

fn rows(names: Vec<String>, count: usize, numbers: &[f64], texts: Vec<String>) -> Result<Rows> {
    let values = tape::read(numbers, texts)?;
    Ok(Rows { names, are_keys: true, count, width: values.len() / count.max(1), values })
}

#[wasm_bindgen]
impl World {
    #[wasm_bindgen(constructor)]
    pub fn new(program: &Program, saved: Option<String>, settings: &str) -> Result<Self> {
        expect_room()?;
        let rules = program.0.clone();
        let mut world = match saved {
            Some(saved) => lang::World::restore(rules.program(), Source::new("<save>", saved))?,
            None => lang::World::new(rules.program()),
        };
        world.settings_mut().max_memory = MAX_MEMORY;
        Options::parse(settings)?.apply(world.settings_mut())?;
        Ok(Self { world, rules })
    }

    pub fn configure(&mut self, settings: &str) -> Result<()> {
        Ok(Options::parse(settings)?.apply(self.world.settings_mut())?)
    }

    pub fn set_program(&mut self, program: &Program) -> Result<()> {
        self.world.set_program(program.0.program())?;
        self.rules = program.0.clone();
        Ok(())
    }

    pub fn extend(
        &mut self,
        relation: &str,
        names: Vec<String>,
        count: usize,
        numbers: &[f64],
        texts: Vec<String>,
    ) -> Result<()> {
        expect_room()?;
        Ok(rows(names, count, numbers, texts)?.add_to(&mut self.world, relation)?)
    }

    pub fn remove(
        &mut self,
        relation: &str,
        names: Vec<String>,
        count: usize,
        numbers: &[f64],
        texts: Vec<String>,
    ) -> Result<bool> {
        let row = rows(names, count, numbers, texts)?;
        Ok(self.world.remove(relation, row.only(&self.world, relation)?)?)
    }

    pub fn holds(
        &mut self,
        relation: &str,
        names: Vec<String>,
        count: usize,
        numbers: &[f64],
        texts: Vec<String>,
    ) -> Result<bool> {
        expect_room()?;
        let row = rows(names, count, numbers, texts)?;
        Ok(self.world.holds(relation, row.only(&self.world, relation)?)?)
    }

    pub fn facts_of(
        &mut self,
        relation: &str,
        numbers: &[f64],
        texts: Vec<String>,
    ) -> Result<JsValue> {
        expect_room()?;
        Ok(tape::rows(&self.world.facts_of(relation, tape::read(numbers, texts)?)?.into(), false))
    }

    pub fn clear(&mut self, relation: &str) -> Result<()> {
        Ok(self.world.clear(relation)?)
    }

    pub fn step(&mut self) -> Result<f64> {
        expect_room()?;
        Ok(self.world.step()? as f64)
    }

    pub fn tick(&self) -> Option<f64> {
        self.world.tick().map(|tick| tick as f64)
    }

    pub fn read(&mut self, relation: &str, part: usize, sorted: bool) -> Result<JsValue> {
        expect_room()?;
        let part = [Part::All, Part::Appeared, Part::Vanished][part];
        Ok(tape::rows(&Rows::read(&mut self.world, relation, part, sorted)?, false))
    }

    pub fn query(&mut self, goal: &str) -> Result<JsValue> {
        expect_room()?;
        Ok(tape::rows(&self.world.query(Source::new("<goal>", goal))?.into(), true))
    }

    pub fn why(&mut self, goal: &str) -> Result<JsValue> {
        expect_room()?;
        let why = self.world.why(Source::new("<goal>", goal))?;
        let mut all = json!(why);
        all["text"] = why.to_string().into();
        Ok(tape::json(&all))
    }

    pub fn copy(&self) -> Self {
        Self { world: self.world.clone(), rules: self.rules.clone() }
    }

    pub fn checksum(&mut self) -> u64 {
        self.world.checksum()
    }

    pub fn save(&self) -> String {
        self.world.save()
    }

    pub fn warnings(&mut self) -> JsValue {
        warnings(self.world.take_warnings())
    }
}
