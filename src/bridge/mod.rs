//! Offers battles, charts and grids to rules as host predicates.
