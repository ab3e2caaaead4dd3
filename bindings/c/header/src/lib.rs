//! Holds `ludolog.h` to the source, which it only reads, so the engine need not be built for it.
//! `BLESS=1 cargo test -p ludolog-header` writes it anew.

#[test]
fn the_header_is_that_of_the_source() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let source = folder.join("../src/lib.rs");
    let builder = cbindgen::Builder::new().with_config(config).with_src(source);
    let (mut header, path) = (Vec::new(), folder.join("../include/ludolog.h"));
    builder.generate().unwrap().write(&mut header);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == header, "run this with BLESS=1");
}
