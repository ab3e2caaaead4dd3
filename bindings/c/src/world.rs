//! Worlds.

use crate::errors::{LudologError, giving, guard, spending};
use crate::handles::{self, LudologHandle, borrow};
use crate::program::LudologProgram;
use crate::raw::LudologString;
use crate::values::{LudologRows, LudologText, LudologValue};
use ludolog::host::{Options, Part, Rows, Rules, WORDS};
use ludolog::lang::{Cancel, World};
use ludolog::{Diagnostic, Error, Result, Source};
use std::mem::MaybeUninit;
use std::sync::Mutex;

/// A program with facts, and with the ticks that it has played.
pub type LudologWorld = LudologHandle;

/// Every fact; for a timed relation, those of the latest tick.
pub const LUDOLOG_FACTS: u32 = 0;
/// Those that hold in the latest tick but not in the one before.
pub const LUDOLOG_APPEARED: u32 = 1;
/// Those that held in the tick before the latest but no longer do.
pub const LUDOLOG_VANISHED: u32 = 2;
/// Added to one of those, it spares the sorting. The order can then differ between equal worlds.
pub const LUDOLOG_UNSORTED: u32 = 4;

pub struct Held {
    pub switch: Cancel,
    state: Mutex<(World, Rules)>,
}

pub fn hold(world: World, rules: Rules) -> LudologWorld {
    let switch = world.settings().cancel.clone().unwrap_or_default();
    handles::open(Held { switch, state: Mutex::new((world, rules)) })
}

pub fn options(json: &LudologString) -> Result<Options> {
    Options::parse(json.optional("options")?.unwrap_or_default())
}

pub fn warnings(all: Vec<Diagnostic>) -> LudologText {
    String::from_iter(all.into_iter().map(|it| format!("{}\n", it.reword(WORDS)))).into()
}

pub fn with<T>(
    world: LudologWorld,
    work: impl FnOnce(&mut World, &mut Rules) -> Result<T>,
) -> Result<T> {
    let held = handles::get::<Held>(world, "world")?;
    let (world, rules) = &mut *borrow(&held.state, "world")?;
    spending(Some(&held.switch), work(world, rules))
}

fn start(
    program: LudologProgram,
    settings: &LudologString,
    make: impl FnOnce(&Rules) -> Result<World>,
) -> Result<LudologWorld> {
    let rules = handles::get::<Rules>(program, "program")?;
    let mut world = make(&rules)?;
    options(settings)?.apply(world.settings_mut())?;
    world.settings_mut().cancel = Some(Cancel::default());
    Ok(hold(world, Rules::clone(&rules)))
}

/// A world before its first tick. `settings` is null or a JSON object: `{"seed": 7, "max_work": 1000000}`.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_new(
    program: LudologProgram,
    settings: LudologString,
    out: Option<&mut MaybeUninit<LudologWorld>>,
) -> LudologError {
    giving(out, || start(program, &settings, |rules| Ok(World::new(rules.program()))))
}

/// Opens what `ludolog_world_save` wrote, under the same rules or newer ones.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_restore(
    program: LudologProgram,
    saved: LudologString,
    settings: LudologString,
    out: Option<&mut MaybeUninit<LudologWorld>>,
) -> LudologError {
    giving(out, || {
        start(program, &settings, |rules| {
            World::restore(rules.program(), Source::new("<save>", saved.get("saved")?))
        })
    })
}

/// A snapshot. It shares all storage, so it costs next to nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_copy(
    world: LudologWorld,
    out: Option<&mut MaybeUninit<LudologWorld>>,
) -> LudologError {
    giving(out, || with(world, |world, rules| Ok(hold(world.clone(), rules.clone()))))
}

/// Changes some settings.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_configure(
    world: LudologWorld,
    settings: LudologString,
) -> LudologError {
    guard(|| with(world, |world, _| options(&settings)?.apply(world.settings_mut())))
}

/// Keeps the state, and follows other rules from the next tick.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_set_program(
    world: LudologWorld,
    program: LudologProgram,
) -> LudologError {
    guard(|| {
        let new = handles::get::<Rules>(program, "program")?;
        with(world, |world, rules| {
            world.set_program(new.program()).map(|()| rules.clone_from(&new))
        })
    })
}

/// Adds `count` rows of `width` values. For a timed relation they are events of the next tick.
/// If one is faulty, none is added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludolog_world_insert(
    world: LudologWorld,
    relation: LudologString,
    values: *const LudologValue,
    count: usize,
    width: usize,
) -> LudologError {
    guard(|| {
        // SAFETY: the caller's pointers are valid for the call.
        let values = unsafe { LudologValue::all(values, count.saturating_mul(width), "values") }?;
        // Rows without columns are all the same.
        let rows = Rows {
            names: Vec::new(),
            are_keys: false,
            count: if width == 0 { count.min(1) } else { count },
            width,
            values,
        };
        with(world, |world, _| rows.add_to(world, relation.get("relation")?))
    })
}

/// Removes a fact that was given, or one of a state by its key, and says whether it was there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludolog_world_remove(
    world: LudologWorld,
    relation: LudologString,
    values: *const LudologValue,
    width: usize,
    out: Option<&mut MaybeUninit<bool>>,
) -> LudologError {
    giving(out, || {
        // SAFETY: the caller's pointers are valid for the call.
        let row = unsafe { LudologValue::all(values, width, "values") }?;
        with(world, |world, _| world.remove(relation.get("relation")?, row))
    })
}

/// Removes all that `ludolog_world_remove` can.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_clear(
    world: LudologWorld,
    relation: LudologString,
) -> LudologError {
    guard(|| with(world, |world, _| world.clear(relation.get("relation")?)))
}

/// Plays a tick. A step that fails leaves the world as it was.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_step(world: LudologWorld) -> LudologError {
    guard(|| with(world, |world, _| world.step().map(drop)))
}

/// The latest tick, or -1 before the first.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_tick(
    world: LudologWorld,
    out: Option<&mut MaybeUninit<i64>>,
) -> LudologError {
    giving(out, || with(world, |world, _| Ok(world.tick().map_or(-1, u64::cast_signed))))
}

/// Tests one fact.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludolog_world_holds(
    world: LudologWorld,
    relation: LudologString,
    values: *const LudologValue,
    width: usize,
    out: Option<&mut MaybeUninit<bool>>,
) -> LudologError {
    giving(out, || {
        // SAFETY: the caller's pointers are valid for the call.
        let row = unsafe { LudologValue::all(values, width, "values") }?;
        with(world, |world, _| world.holds(relation.get("relation")?, row))
    })
}

/// Reads `LUDOLOG_FACTS`, `LUDOLOG_APPEARED` or `LUDOLOG_VANISHED` of a relation.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_read(
    world: LudologWorld,
    relation: LudologString,
    part: u32,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || {
        let which = match part & !LUDOLOG_UNSORTED {
            LUDOLOG_FACTS => Part::All,
            LUDOLOG_APPEARED => Part::Appeared,
            LUDOLOG_VANISHED => Part::Vanished,
            _ => return Err(Error::input(format!("{part} is no part of a relation"))),
        };
        with(world, |world, _| {
            Rows::read(world, relation.get("relation")?, which, part & LUDOLOG_UNSORTED == 0)
        })
        .map(Into::into)
    })
}

/// The other columns of the facts that begin with a key of `width` values. It is an index lookup.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludolog_world_facts_of(
    world: LudologWorld,
    relation: LudologString,
    key: *const LudologValue,
    width: usize,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || {
        // SAFETY: the caller's pointers are valid for the call.
        let key = unsafe { LudologValue::all(key, width, "key") }?;
        with(world, |world, _| world.facts_of(relation.get("relation")?, key).map(Rows::from))
            .map(Into::into)
    })
}

/// The answers to any rule body. The columns are its variables, in order of appearance.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_query(
    world: LudologWorld,
    goal: LudologString,
    out: Option<&mut MaybeUninit<LudologRows>>,
) -> LudologError {
    giving(out, || {
        with(world, |world, _| {
            world.query(Source::new("<goal>", goal.get("goal")?)).map(Rows::from)
        })
        .map(Into::into)
    })
}

/// A proof of a goal, or the reasons that it does not hold.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_why(
    world: LudologWorld,
    goal: LudologString,
    out: Option<&mut MaybeUninit<LudologText>>,
) -> LudologError {
    giving(out, || {
        with(world, |world, _| {
            Ok(world.why(Source::new("<goal>", goal.get("goal")?))?.to_string().into())
        })
    })
}

/// A number that equal states share, on every platform and in every language.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_checksum(
    world: LudologWorld,
    out: Option<&mut MaybeUninit<u64>>,
) -> LudologError {
    giving(out, || with(world, |world, _| Ok(world.checksum())))
}

/// Its state as text, without its rules.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_save(
    world: LudologWorld,
    out: Option<&mut MaybeUninit<LudologText>>,
) -> LudologError {
    giving(out, || with(world, |world, _| Ok(world.save().into())))
}

/// The warnings since the last call. The text is empty if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_world_warnings(
    world: LudologWorld,
    out: Option<&mut MaybeUninit<LudologText>>,
) -> LudologError {
    giving(out, || with(world, |world, _| Ok(warnings(world.take_warnings()))))
}
