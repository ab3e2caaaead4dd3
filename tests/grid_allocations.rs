//! A game's later ticks allocate nothing. This test is alone because it replaces the allocator.

#![allow(unsafe_code, reason = "counting allocations takes a global allocator")]

use ludolog::grid::{Chase, Field, Pos};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes unchanged to the system's allocator, and the counter allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises about `layout` are the ones that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn later_ticks_allocate_nothing_even_when_more_is_in_sight() {
    let mut chase = Chase::new(Field::new(40, 40).unwrap());
    let mut enemies: Vec<_> = (0..600).map(|n| Pos::new(n % 40, 20 + n / 40)).collect();
    assert!(chase.tick(Pos::new(0, 0), Some(1), &enemies).unwrap().is_empty());
    let (before, mut moved) = (ALLOCATIONS.get(), 0);
    for tick in 0..15 {
        chase.field_mut().set_obstacle(Pos::new(tick, 2), true).unwrap();
        for step in chase.tick(Pos::new(tick, 0), None, &enemies).unwrap() {
            enemies[step.enemy] = step.to;
            moved += 1;
        }
    }
    assert!(before > 0 && moved > 1000);
    assert_eq!(ALLOCATIONS.get(), before);
}
