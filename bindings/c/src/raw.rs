//! The caller's pointers, as Rust's text and slices.

use ludolog::{Error, Result};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

/// UTF-8 that ends in a zero byte.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct LudologString(*const c_char);

pub fn null(what: &str) -> Error {
    Error::input(format!("`{what}` is a null pointer"))
}

pub fn utf8<'a>(bytes: &'a [u8], what: &str) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|_| Error::input(format!("`{what}` is not UTF-8")))
}

impl LudologString {
    pub fn optional(&self, what: &str) -> Result<Option<&str>> {
        // SAFETY: only C makes one of these, as an argument that is valid for the call unless it is null.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(|text| utf8(text.to_bytes(), what)).transpose()
    }

    pub fn get(&self, what: &str) -> Result<&str> {
        self.optional(what)?.ok_or_else(|| null(what))
    }
}

/// Where a result goes, made empty. It is asked for before any work, so that a null one changes nothing.
pub fn result<T: Default>(out: Option<&mut MaybeUninit<T>>) -> Result<&mut T> {
    Ok(out.ok_or_else(|| null("out"))?.write(T::default()))
}

/// # Safety
///
/// `start` is null, or valid for `count` items while the slice lives.
pub unsafe fn slice<'a, T>(start: *const T, count: usize, what: &str) -> Result<&'a [T]> {
    if count == 0 {
        Ok(&[])
    } else if start.is_null() {
        Err(null(what))
    } else if !start.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        Err(Error::input(format!("`{what}` cannot hold {count} items")))
    } else {
        // SAFETY: it is not null, it is aligned, its size fits, and the caller vouches for the rest.
        Ok(unsafe { std::slice::from_raw_parts(start, count) })
    }
}
