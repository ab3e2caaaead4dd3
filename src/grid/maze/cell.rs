//! What a maze is made of, and what a player carries through it.

use std::fmt;

/// One cell of a [`Maze`](super::Maze). It displays as it is spelled in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cell {
    /// `f`
    Floor,
    /// `w`
    Wall,
    /// `k` (colour 0) or `k1` to `k8`. It opens the doors of its colour and is never used up.
    Key(u8),
    /// `d` (colour 0) or `d1` to `d8`.
    Door(u8),
    /// `sk`, used up by the first small door that it opens.
    SmallKey,
    /// `sd`, which stays open once a small key has opened it.
    SmallDoor,
    /// `s`
    Sword,
    /// `dl`, the dungeon lord. The cell can be entered only with the sword, and that ends the game.
    Lord,
}

/// The highest colour of a key or door.
pub(super) const LAST_COLOUR: u8 = 8;

/// The sword's bit in a set of items. The key of colour `c` is bit `c`.
pub(super) const SWORD: u16 = 1 << (LAST_COLOUR + 1);

impl Cell {
    /// The cell that a file spells so, in either letter case.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let lower = |byte: &u8| byte.to_ascii_lowercase();
        let bytes = name.as_bytes();
        Some(match (bytes.first().map(lower)?, bytes.get(1).map(lower)) {
            _ if bytes.len() > 2 => return None,
            (b'f', None) => Self::Floor,
            (b'w', None) => Self::Wall,
            (b'k', None) => Self::Key(0),
            (b'd', None) => Self::Door(0),
            (b's', None) => Self::Sword,
            (b'd', Some(b'l')) => Self::Lord,
            (b's', Some(b'k')) => Self::SmallKey,
            (b's', Some(b'd')) => Self::SmallDoor,
            (b'k', Some(digit @ b'1'..=b'8')) => Self::Key(digit - b'0'),
            (b'd', Some(digit @ b'1'..=b'8')) => Self::Door(digit - b'0'),
            _ => return None,
        })
    }

    /// The lasting item that lies here, as a set.
    pub(super) fn item(self) -> u16 {
        match self {
            Self::Key(colour) => 1 << colour,
            Self::Sword => SWORD,
            _ => 0,
        }
    }

    /// The lasting item that it takes to enter, as a set.
    pub(super) fn lock(self) -> u16 {
        match self {
            Self::Door(colour) => 1 << colour,
            Self::Lord => SWORD,
            _ => 0,
        }
    }

    /// Whether it can be entered with empty hands.
    pub(super) fn is_free(self) -> bool {
        matches!(self, Self::Floor | Self::Key(_) | Self::SmallKey | Self::Sword)
    }

    /// What a sentence calls it.
    pub(crate) fn noun(self) -> String {
        match self {
            Self::Floor => "the floor".into(),
            Self::Wall => "the wall".into(),
            Self::Key(0) => "the key".into(),
            Self::Key(_) => format!("the key {self}"),
            Self::Door(0) => "the door".into(),
            Self::Door(_) => format!("the door {self}"),
            Self::SmallKey => "the small key".into(),
            Self::SmallDoor => "the small door".into(),
            Self::Sword => "the sword".into(),
            Self::Lord => "the dungeon lord".into(),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Floor => f.pad("f"),
            Self::Wall => f.pad("w"),
            Self::Key(0) => f.pad("k"),
            Self::Key(colour) => f.pad(&format!("k{colour}")),
            Self::Door(0) => f.pad("d"),
            Self::Door(colour) => f.pad(&format!("d{colour}")),
            Self::SmallKey => f.pad("sk"),
            Self::SmallDoor => f.pad("sd"),
            Self::Sword => f.pad("s"),
            Self::Lord => f.pad("dl"),
        }
    }
}

/// A set of a maze's small keys, or of its small doors, by their numbers in reading order.
pub(super) type SmallSet = u128;

/// All that a player has done that changes where they can go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Inventory {
    pub items: u16,
    /// The small keys picked up, spent or not.
    pub found: SmallSet,
    pub opened: SmallSet,
}

impl Inventory {
    /// The small keys in hand.
    pub fn spare(self) -> u32 {
        self.found.count_ones() - self.opened.count_ones()
    }
}
