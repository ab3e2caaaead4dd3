//! The equilibrium of a hidden game that is so small that its searches need no trials.

use super::{Tree, profile};
use crate::draw::stir;
use crate::hidden::observer;
use crate::options::{Effort, Search};
use crate::rules::Rules;
use crate::setup::{Book, Game, locked};
use crate::solve::options::Solve;
use crate::{ErrorKind, Result};
use std::sync::Arc;

/// A search may have so many nodes solved for each of its trials or microseconds, up to the second.
const NODES: (u64, u64) = (10, 100_000);

impl Game {
    /// The book for a search, if the game is small enough for its effort. Unless it `may_pause`,
    /// only one that has been made.
    pub(crate) fn book(&self, search: &Search, may_pause: bool) -> Result<Option<Arc<Book>>> {
        if !self.is_hidden() || search.depth.is_some() {
            return Ok(None);
        }
        let effort = match search.effort {
            Effort::Trials(trials) => trials,
            Effort::Time(time) => u64::try_from(time.as_micros()).unwrap_or(u64::MAX),
        };
        let most = effort.saturating_mul(NODES.0).min(NODES.1);
        let known = locked(&self.books).get(&most).cloned();
        if known.is_some() || !may_pause {
            return Ok(known.flatten());
        }
        let book = match self.quiet().new_book(most) {
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            // Whatever keeps it from being solved, it can still be searched.
            made => made.ok().map(Arc::new),
        };
        locked(&self.books).insert(most, book.clone());
        Ok(book)
    }

    fn new_book(&self, max_positions: u64) -> Result<Book> {
        self.expect_fair_deal()?;
        let options = Solve { max_positions, ..Solve::default() };
        let mut tree = Tree::of(self, Rules::clone(&self.rules), &options)?;
        let (profile, mut book) = (profile(self, &mut tree, &options)?.0, Book::default());
        for (at, &player) in tree.survey.sides.iter().enumerate() {
            let who = observer::print(&tree.survey.players[player].0);
            for (choice, &print) in tree.sides[at].choices.iter().zip(&tree.prints[at]) {
                book.insert(stir(who, print), profile.shares[at][choice.own()].into());
            }
        }
        Ok(book)
    }
}
