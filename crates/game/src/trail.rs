//! A list that grows at its end, and shares all before that with the lists that it came from.

use std::sync::Arc;

pub(super) struct Trail<T>(Option<Arc<Link<T>>>);

struct Link<T> {
    last: T,
    before: Trail<T>,
}

impl<T> Trail<T> {
    pub const EMPTY: Self = Self(None);

    pub fn with(&self, last: T) -> Self {
        Self(Some(Arc::new(Link { last, before: self.clone() })))
    }

    pub fn last(&self) -> Option<&T> {
        self.0.as_ref().map(|link| &link.last)
    }

    /// Each item from the last back, with the trail before it.
    pub fn back(&self) -> impl Iterator<Item = (&T, &Self)> {
        let links = std::iter::successors(self.0.as_deref(), |link| link.before.0.as_deref());
        links.map(|link| (&link.last, &link.before))
    }

    /// Whether the two are one and the same.
    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

impl<T> Clone for Trail<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Link by link, since a long trail would overflow the stack.
impl<T> Drop for Trail<T> {
    fn drop(&mut self) {
        while let Some(mut link) = self.0.take().and_then(Arc::into_inner) {
            self.0 = link.before.0.take();
        }
    }
}
