//! The table of all that has been handed out. A number is never used twice.

use ludolog::{Error, Result};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

/// Names something that the library holds for the caller. 0 is none.
pub type LudologHandle = u64;

type Object = Arc<dyn Any + Send + Sync>;

/// The latest handle, and those that are open.
static TABLE: Mutex<(u64, FxHashMap<u64, Object>)> =
    Mutex::new((0, FxHashMap::with_hasher(FxBuildHasher)));

fn table() -> MutexGuard<'static, (u64, FxHashMap<u64, Object>)> {
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn open(object: impl Any + Send + Sync) -> LudologHandle {
    let (object, mut table) = (Arc::new(object), table());
    table.0 += 1;
    let handle = table.0;
    table.1.insert(handle, object);
    handle
}

/// What a handle names. It lives on while it is used, even if another thread closes it.
pub fn get<T: Any + Send + Sync>(handle: LudologHandle, what: &str) -> Result<Arc<T>> {
    let object = table().1.get(&handle).cloned();
    let object =
        object.ok_or_else(|| Error::input(format!("`{what}` is closed, or was never open")))?;
    object.downcast().map_err(|_| Error::input(format!("`{what}` is a handle of another kind")))
}

/// The use of something that takes one call at a time.
pub fn borrow<'a, T>(lock: &'a Mutex<T>, what: &str) -> Result<MutexGuard<'a, T>> {
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Error::input(format!("`{what}` is in use by another call")),
        TryLockError::Poisoned(_) => {
            Error::input(format!("`{what}` was left broken by a fault in ludolog"))
        }
    })
}

/// Releases any handle, and says whether it was open. Closing 0 does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_close(handle: LudologHandle) -> bool {
    // A predicate's `release` may call back, so the table is unlocked first.
    let object = table().1.remove(&handle);
    object.map(|object| catch_unwind(AssertUnwindSafe(|| drop(object)))).is_some()
}

/// How many handles are open, to find one that was forgotten.
#[unsafe(no_mangle)]
pub extern "C" fn ludolog_open_handles() -> usize {
    table().1.len()
}
