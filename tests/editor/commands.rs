//! `fmt` and `new`.

use crate::common::{Scratch, ludolog, program, repo, run, shell};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

#[test]
fn our_own_rules_are_formatted() {
    let folders =
        "examples benches bindings playground crates/rules/library src/cli/author/template";
    let command = format!("ludolog fmt --check {folders}");
    let checked = shell(&repo("").to_string_lossy(), &command);
    assert_eq!((checked.code, &*checked.stdout), (Some(0), ""));
}

#[test]
fn a_file_with_a_syntax_error_is_left_alone_and_the_others_are_not() {
    let scratch = Scratch::new();
    let files = [("a.dl", "a( 1 )\nb ."), ("sub/b.dl", "b( 1 )."), (".git/c.dl", "c( 1 ).")];
    let paths = files.map(|(name, text)| scratch.file(name, text));
    let texts = || paths.each_ref().map(|path| fs::read_to_string(path).unwrap());

    let checked = ludolog(&["fmt", "--check", &scratch.path("sub")]);
    assert_eq!(checked.stdout, format!("{}\n", paths[1]));
    assert!(checked.fails(1).contains("1 file would change"));
    assert_eq!(texts(), files.map(|it| it.1));

    assert!(ludolog(&["fmt", &scratch.path("")]).fails(1).contains("a.dl:1:7: error"));
    assert_eq!(texts(), [files[0].1, "b(1).\n", files[2].1]);
    assert_eq!(run(program().args(["fmt", "-"]), "a( 1 ).").ok(), "a(1).\n");
}

#[test]
fn a_file_stays_saved_as_it_was() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let (old, new) =
        ("\u{feff}a( '🐉' ).\r\n/* é\r\n*/b .", "\u{feff}a('🐉').\r\n/* é\r\n*/ b.\r\n");
    let cases: [(&str, &[u8], &[u8]); 5] = [
        ("utf-8", old.as_bytes(), new.as_bytes()),
        ("utf-8", &utf16(old), &utf16(new)),
        ("utf-8", b"a .\rb .", b"a.\rb.\r"),
        ("windows-1252", b"a( \xe9 ).", b"a(\xe9).\n"),
        ("shift_jis", b"a( '\x95\x5c' ).", b"a('\x95\x5c').\n"),
    ];
    let scratch = Scratch::new();
    for (encoding, old, new) in cases {
        let file = scratch.file("a.dl", old);
        ludolog(&["fmt", &file, "--encoding", encoding]).ok();
        assert_eq!(fs::read(&file).unwrap(), new);
        ludolog(&["fmt", "--check", &file, "--encoding", encoding]).ok();
    }
    // Big5 reads this character of Hong Kong's, and does not write it.
    let old = b"a( '\x87\x40' ).";
    let file = scratch.file("a.dl", old);
    assert!(ludolog(&["fmt", &file, "--encoding", "big5"]).fails(1).contains("written back"));
    assert_eq!(fs::read(&file).unwrap(), old);
}

#[test]
fn links_and_permissions_survive() {
    let scratch = Scratch::new();
    let (file, link) = (scratch.file("a.dl", "a( 1 )."), scratch.path("link.dl"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("a.dl", &link).unwrap();
    ludolog(&["fmt", &link]).ok();
    assert!(fs::symlink_metadata(&link).unwrap().is_symlink());
    assert_eq!(fs::read_to_string(&file).unwrap(), "a(1).\n");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn each_command_that_new_prints_works() {
    let scratch = Scratch::new();
    let sh = |script: &str| shell(&scratch.path(""), script);
    let printed = sh("ludolog new \"ann's duel\"").ok();
    let commands = Vec::from_iter(printed.lines().skip(1));
    let [play, simulate, test] = commands[..] else { panic!("{printed}") };
    let played = sh(&format!("yes 1 | head -n 200 | {play}")).ok();
    assert!(played.contains("swing(") && played.contains("score"), "{played}");
    assert!(sh(simulate.strip_suffix(" --watch").unwrap()).ok().contains("swing(axe)"));
    assert!(sh(test).ok().ends_with("1 passed, 0 failed\n"));
    assert_eq!(sh("ludolog check */game.dl").ok().lines().count(), 1);

    let game = scratch.file("ann's duel/game.dl", "mine.");
    assert_eq!(sh("ludolog new \"ann's duel\"").code, Some(1));
    assert_eq!(fs::read_to_string(game).unwrap(), "mine.");
}
