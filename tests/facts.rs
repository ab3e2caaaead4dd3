//! Fact files, the builder and the bundled rosters.

use ludolog::facts::{Chart, Facts};

#[test]
fn the_bundled_rosters_and_charts_have_their_sizes() {
    let sizes = |f: Facts| (f.species().len(), f.evolutions().len(), f.trainers().len());
    assert_eq!(sizes(Facts::classic()), (70, 25, 5));
    assert_eq!(sizes(Facts::national()), (1025, 328, 5));
    assert_eq!(
        [Chart::gen1(), Chart::gen2(), Chart::gen6()].map(|c| c.types().len()),
        [15, 17, 18]
    );
}
