//! Each mistake in a manifest, and where it is reported.

use expect_test::{Expect, expect};

use crate::{Folder, MANIFEST};

const GAME: &str = "\
record game:ship
  fuel: int
network tick
  state:
    one: ship
processor setup
  inputs:
    stranger: int
";

/// A line for each diagnostic of each manifest.
fn check(manifests: &[&str], expected: Expect) {
    let mut output = String::new();
    for manifest in manifests {
        let folder = Folder::new(&[("runs.toml", manifest), ("game.runs", GAME)]);
        let workspace = folder.open("");
        for (place, found) in folder.problems(&workspace).iter().zip(workspace.diagnostics()) {
            let help = found.help.map_or(String::new(), |help| format!(" ({help})"));
            output += &format!("{place}: {}{help}\n", found.message);
        }
    }
    expected.assert_eq(&output);
}

#[test]
fn every_key_is_read_however_the_file_is_saved() {
    let clean = "[package]\nprefix = \"game\"\nversion = \"1.2.3\"\ndescription = \"é\"\n\
        license = \"MIT\"\nlanguage = \"1.0\"\n[game]\ntick = \"game:tick\"\nview = \"draw\"\n\
        tick_rate = 30\nlist_limit = 7\ntick_budget = 99\n[input]\n\"pad.fire\" = [\"Space\"]\n\
        [commons]\nrelays = []\n[replace]\n";
    let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', " \r\n\r\n"));
    let source = "record pad\n  fire: bool\nnetwork tick\n  requires:\n    pad: pad\n\
        processor draw\n  outputs:\n";
    for text in [clean, &saved] {
        let folder = Folder::new(&[("runs.toml", text), ("game.runs", source)]);
        let workspace = folder.open("");
        assert_eq!(folder.problems(&workspace), [""; 0]);
        let info = workspace.packages().next().unwrap();
        let game = workspace.game(info.package, None).unwrap();
        assert_eq!((game.tick_rate, game.tick.budget), (30.0, 99));
        assert_eq!(info.package.list_limit(workspace.db()), 7);
        assert_eq!(info.manifest.as_ref().unwrap().version, "1.2.3".parse().ok());
    }
}

#[test]
fn a_manifest_with_no_prefix_causes_no_cascading_errors() {
    check(
        &[
            "",
            "[package\n",
            "[package]\nprefix = game\n",
            "package = 1\n",
            "[package]\nprefx = \"game\"\n",
            "[package]\nprefix = \"math\"\n",
            "\u{feff}package.prefix = \"my-game\"\r\n",
            "[package]\nprefix = \"\"\n",
            &format!("{MANIFEST}{}", "#\n".repeat(1 << 17)),
        ],
        expect![[r#"
            runs.toml:1:1 bad-manifest: the manifest gives no prefix (write `prefix = "my_game"` under `[package]`)
            runs.toml:1:9 bad-manifest: this is not valid TOML: unclosed table, expected `]`
            runs.toml:2:10 bad-manifest: this is not valid TOML: string values must be quoted, expected literal string
            runs.toml:1:11 bad-manifest: `package` must be a table
            runs.toml:1:2 bad-manifest: the manifest gives no prefix (write `prefix = "my_game"` under `[package]`)
            runs.toml:2:1 unknown-key: `[package]` has no key `prefx` (did you mean `prefix`?)
            runs.toml:2:10 reserved-prefix: the prefix `math` is reserved for the bundled package
            runs.toml:1:18 bad-manifest: `my-game` cannot be a prefix (use letters, digits and `_`, and start with a letter)
            runs.toml:2:10 bad-manifest: `` cannot be a prefix (use letters, digits and `_`, and start with a letter)
            runs.toml:1:1 limit-exceeded: the manifest is larger than 256 KiB
        "#]],
    );
}

#[test]
fn bad_values_and_unknown_keys() {
    check(
        &[&format!(
            "{MANIFEST}version = \"1\"\nlanguage = \"1.1\"\nlicence = \"MIT\"\n[gam]\n[game]\n\
             tick = 3\ntick_rate = 0\nlist_limit = 4294967296\ntick_budget = 1.5\nspeed = 1\n"
        )],
        expect![[r#"
            runs.toml:3:11 bad-manifest: `version` must be a version such as "0.1.0"
            runs.toml:4:12 unsupported: the package asks for a version of RUNS later than 1.0 (this toolchain reads version 1.0)
            runs.toml:5:1 unknown-key: `[package]` has no key `licence` (did you mean `license`?)
            runs.toml:6:2 unknown-key: a manifest has no key `gam` (did you mean `game`?)
            runs.toml:8:8 bad-manifest: `tick` must be a string in quotes
            runs.toml:9:13 bad-manifest: `tick_rate` must be a number above 0
            runs.toml:10:14 bad-manifest: `list_limit` must be a whole number from 1 to 4294967295
            runs.toml:11:15 bad-manifest: `tick_budget` must be a whole number from 1 to 9223372036854775807
            runs.toml:12:1 unknown-key: `[game]` has no key `speed` (the keys are `tick`, `init`, `reload`, `view`, `tick_rate`, `list_limit`, `tick_budget`, `from`)
        "#]],
    );
}

#[test]
fn what_would_change_meaning_is_not_ignored() {
    check(
        &[&format!(
            "{MANIFEST}[dependencies]\na = \"nevent1qq\"\nb = {{ author = \"npub1\", version = \"1\" }}\n\
             c = \"../c\"\nruns = {{ path = \"r\" }}\ngame = {{ path = \"g\" }}\n\
             [game]\nfrom = \"a\"\ntick = \"a:tick\"\n[replace]\nx = \"y\"\n[aems]\nx = \"naddr1\"\n"
        )],
        expect![[r#"
            runs.toml:4:5 bad-manifest: `a` does not name a release: it is not a whole `nevent`; it may have been cut short or mistyped
            runs.toml:5:16 bad-manifest: `author` must be a key such as "npub1..."
            runs.toml:6:5 bad-manifest: the dependency `c` does not say where it is (depend on a folder with `{ path = "../common" }`, or on a release with `runs add`)
            runs.toml:7:1 reserved-prefix: the prefix `runs` is reserved for the bundled package
            runs.toml:8:1 bad-manifest: `game` is this package's own prefix (give the dependency another key; any name will do)
            runs.toml:13:1 bad-variant: there is nothing called `x`
            runs.toml:15:5 bad-manifest: `x` does not name a Manifestation: it is not a whole `naddr`; it may have been cut short or mistyped
        "#]],
    );
}

#[test]
fn tick_and_init_must_be_runnable() {
    check(
        &[
            &format!("{MANIFEST}[game]\ntick = \"tock\"\ninit = \"ship\"\n"),
            &format!("{MANIFEST}[game]\ninit = \"setup\"\n"),
        ],
        expect![[r#"
            runs.toml:4:8 bad-manifest: there is no Processor or Network called `tock`; did you mean `tick`?
            runs.toml:5:8 bad-manifest: `ship` is a record, which cannot be run
            game.runs:6:11 unknown-name: `game:setup` needs `stranger`, and nothing here has that name (with no parentheses, each input takes the name of its own from the Network)
        "#]],
    );
}

#[test]
fn an_error_that_the_tick_reaches_is_reported_once() {
    let manifest = format!("{MANIFEST}[game]\ntick = \"tick\"\n");
    let source = GAME.replace("fuel: int", "fuel: nit");
    let folder = Folder::new(&[("runs.toml", &manifest), ("game.runs", &source)]);
    let workspace = folder.open("");
    assert_eq!(folder.problems(&workspace), ["game.runs:2:9 unknown-type"]);
    assert_eq!(workspace.package_diagnostics(workspace.package_at(&folder.root).unwrap()), []);
}
