//! What an editor asks.

use crate::world::files;
use crate::{Result, tape};
use js_sys::Uint8Array;
use ludolog::bridge::Loader;
use ludolog::editor::{self, Point};
use ludolog::{Error, InputPath, SharedFiles, Source};
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn format(name: &str, text: &str) -> Result<String> {
    Ok(editor::format(Source::new(name, text))?)
}

#[wasm_bindgen]
pub struct Analysis(editor::Analysis);

#[wasm_bindgen]
impl Analysis {
    #[wasm_bindgen(constructor)]
    pub fn new(names: Vec<String>, paths: Vec<String>, contents: Vec<Uint8Array>) -> Result<Self> {
        let files = SharedFiles::from(files(paths, contents));
        let sources = Error::all(
            names.into_iter().map(|name| Source::read(InputPath::from(name).within(files.clone()))),
        )?;
        Ok(Self(editor::Analysis::new(Loader::default(), sources)))
    }

    pub fn problems(&self) -> JsValue {
        tape::json(&json!(self.0.problems()))
    }

    pub fn completions(&self, file: &str, line: u32, character: u32) -> JsValue {
        tape::json(&json!(self.0.completions(file, Point { line, character })))
    }

    pub fn hover(&self, file: &str, line: u32, character: u32) -> JsValue {
        tape::json(&json!(
            self.0.name_at(file, Point { line, character }).map(|name| self.0.hover(&name))
        ))
    }

    pub fn definitions(&self, file: &str, line: u32, character: u32) -> JsValue {
        let name = self.0.name_at(file, Point { line, character });
        tape::json(&json!(name.map_or(Vec::new(), |name| self.0.definitions(&name))))
    }
}
