//! The inner half of ludolog for JavaScript. The outer half, in `ts`, checks the types of arguments,
//! and is all that users see.

#![allow(missing_docs, reason = "the outer half has the documentation")]

mod editor;
mod game;
mod tape;
mod world;

use js_sys::Array;
use ludolog::Error;
use ludolog::host::WORDS;
use std::error::Error as _;
use wasm_bindgen::prelude::*;

/// An error as it is thrown: its message, kind, diagnostics, cause, and what was found before it.
pub struct Thrown(Error, JsValue);

type Result<T> = std::result::Result<T, Thrown>;

/// What a function of the host threw.
#[derive(Debug)]
struct Cause(JsValue);

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a function of the host threw")
    }
}

impl std::error::Error for Cause {}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self(error, JsValue::UNDEFINED)
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(error, found): Thrown) -> Self {
        let error = error.reword(WORDS);
        let cause = error.source().and_then(|it| it.downcast_ref::<Cause>()).map(|it| it.0.clone());
        let diagnostics = tape::json(&serde_json::json!(error));
        Array::of5(
            &error.to_string().into(),
            &error.kind().name().into(),
            &diagnostics,
            &cause.into(),
            &found,
        )
        .into()
    }
}

/// A panic cannot unwind here. It leaves as text, on which the outer half starts a new engine.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_val(panic.to_string().into())));
}

/// What one step or question may take of the 4 GiB that WebAssembly can address.
const MAX_MEMORY: u64 = 512 << 20;

/// Fails unless work that keeps to that limit is sure to fit. Running out would end the whole
/// engine, and this leaves every world as it is.
fn expect_room() -> ludolog::Result<()> {
    #[cfg(target_arch = "wasm32")]
    if core::arch::wasm32::memory_size::<0>() > (2 << 30) / 65_536 {
        let mut blocks = [const { Vec::<u8>::new() }; 6];
        if blocks.iter_mut().any(|block| block.try_reserve_exact(MAX_MEMORY as usize / 2).is_err())
        {
            return Err(Error::limit(
                "WebAssembly's 4 GiB of memory are nearly full; `free` some worlds or games",
            ));
        }
        std::hint::black_box(&blocks);
    }
    Ok(())
}
