//! What the commands over the rule language share: making a world, also for a saved play.

pub mod options;
pub mod replay;
pub mod variant;
