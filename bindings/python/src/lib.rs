//! ludolog for Python. It converts values and errors, and leaves all else to [`ludolog::host`].

mod arrow;
mod balance;
mod calls;
mod game;
mod position;
mod program;
mod terms;
mod values;
mod world;

/// The part of `ludolog` that is compiled.
#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        balance::Matchups,
        balance::write,
        game::Game,
        position::{Opponent, Position},
        program::Program,
        values::{Term, parse, show},
        world::World,
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python names it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
