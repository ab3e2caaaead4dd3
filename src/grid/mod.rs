//! Distance fields, enemy chase and mazes.
