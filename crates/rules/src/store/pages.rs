//! A vector whose clones share their items, in pages that are copied when they are written.

use std::sync::Arc;

const PAGE: usize = if cfg!(test) { 4 } else { 256 };

#[derive(Clone)]
pub(super) struct Pages<T> {
    /// The places past `len` hold the default.
    pages: Arc<Vec<Arc<[T; PAGE]>>>,
    len: usize,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self { pages: Arc::default(), len: 0 }
    }
}

impl<T: Clone + Default> Pages<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Writes an item, which may be the one after the last.
    pub fn set(&mut self, at: usize, item: T) {
        let pages = Arc::make_mut(&mut self.pages);
        if at / PAGE == pages.len() {
            pages.push(Arc::new(std::array::from_fn(|_| T::default())));
        }
        Arc::make_mut(&mut pages[at / PAGE])[at % PAGE] = item;
        self.len = self.len.max(at + 1);
    }

    /// Drops the items from `len` on, which hold the default.
    pub fn truncate(&mut self, len: usize) {
        Arc::make_mut(&mut self.pages).truncate(len.div_ceil(PAGE));
        self.len = len;
    }
}

impl<T> std::ops::Index<usize> for Pages<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: usize) -> &T {
        &self.pages[at / PAGE][at % PAGE]
    }
}
