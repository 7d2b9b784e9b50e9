//! The manifest's `[input]`: what each line binds, and where each mistake is reported.

use expect_test::{Expect, expect};

use crate::Folder;

const GAME: &str = "\
record pad
  fire: bool
  turn: float
network tick
  requires:
    pad: pad
    pads: pad[2]
    aim: vec2
    count: uint8
";

/// For each `[input]` table, a line for each diagnostic, or else for each binding.
fn check(tables: &[&str], expected: Expect) {
    let mut output = String::new();
    for table in tables {
        let manifest = format!("[package]\nprefix = \"game\"\n[input]\n{table}");
        let folder = Folder::new(&[("runs.toml", &manifest), ("game.runs", GAME)]);
        let workspace = folder.open("");
        let diagnostics = workspace.diagnostics();
        for (place, found) in folder.problems(&workspace).iter().zip(&diagnostics) {
            let help = found.help.as_ref().map_or(String::new(), |help| format!(" ({help})"));
            output += &format!("{place}: {}{help}\n", found.message);
        }
        let package = workspace.packages().next().unwrap().package;
        let game = workspace.game(package, None).expect("`[input]` stops only the player");
        match workspace.input(package, &game) {
            Ok(bindings) => {
                output
                    .extend(bindings.iter().map(|it| format!("{:?} {:?}\n", it.steps, it.source)));
            }
            Err(error) => assert_eq!(error.diagnostics, diagnostics),
        }
    }
    expected.assert_eq(&output);
}

#[test]
fn each_form_binds() {
    check(
        &[
            r#""pad.fire" = ["Space", "W", "KeyW", "7", "GamepadA", "Gamepad2Start"]"#,
            r#"pad.fire = { pressed = "PointerLeft" }"#,
            r#""pads[1].fire" = { held = "Enter" }"#,
            r#""pad.turn" = { negative = "A", positive = ["D"], analog = "GamepadLeftX" }"#,
            r#""pad.turn" = "Gamepad4RightY""#,
            "aim = \"Pointer\"\n\"pad.turn\" = \"PointerY\"",
        ],
        expect![[r#"
            ["pad", "fire"] Held(["Space", "KeyW", "KeyW", "Digit7", "Gamepad1A", "Gamepad2Start"])
            ["pad", "fire"] Pressed(["PointerLeft"])
            ["pads", "1", "fire"] Held(["Enter"])
            ["pad", "turn"] Axis { negative: ["KeyA"], positive: ["KeyD"], analog: ["Gamepad1LeftX"] }
            ["pad", "turn"] Axis { negative: [], positive: [], analog: ["Gamepad4RightY"] }
            ["aim"] Pointer
            ["pad", "turn"] PointerY
        "#]],
    );
}

#[test]
fn each_mistake_is_reported_at_its_place() {
    check(
        &[
            r#""pad.fire" = ["space", "Left", "Shift", "Entr", "Joystick"]"#,
            r#""pad.fire" = 3"#,
            r#""pad.fire" = ["Space", "GamepadLeftX"]"#,
            r#""pad.fire" = { presed = "Space" }"#,
            r#""pad.fire" = { pressed = "Space", negative = "A" }"#,
            r#""pad.fire" = {}"#,
            r#""pad.turn" = { analog = "A" }"#,
            r#""pad.fires" = "Space""#,
            r#"score = "Space""#,
            r#""pads[2].fire" = "Space""#,
            r#""pad[0]" = "Space""#,
            r#""pad.fire.now" = "Space""#,
            r#""pad.turn" = "Space""#,
            r#"count = { positive = "A" }"#,
            r#"pad = "Pointer""#,
            "aim = \"Pointer\"\n\"aim.x\" = \"PointerY\"",
        ],
        expect![[r#"
            runs.toml:4:15 bad-manifest: there is no key or control called `space` (did you mean `Space`?)
            runs.toml:4:24 bad-manifest: there is no key or control called `Left` (did you mean `ArrowLeft`?)
            runs.toml:4:32 bad-manifest: there is no key or control called `Shift` (did you mean `ShiftLeft`?)
            runs.toml:4:41 bad-manifest: there is no key or control called `Entr` (did you mean `Enter`?)
            runs.toml:4:49 bad-manifest: there is no key or control called `Joystick` (names look like `W`, `Space`, `ArrowUp`, `PointerLeft` and `GamepadA`)
            runs.toml:4:14 bad-manifest: `pad.fire` must be the name of a key or a control, such as "Space", or a list of names
            runs.toml:4:24 bad-manifest: `GamepadLeftX` is not a key or a button
            runs.toml:4:16 unknown-key: a binding has no key `presed` (did you mean `pressed`?)
            runs.toml:4:14 bad-manifest: `pad.fire` must be one of held, pressed and an axis (give `held`, or `pressed`, or `negative`, `positive` and `analog`)
            runs.toml:4:14 bad-manifest: `pad.fire` must be one of held, pressed and an axis (give `held`, or `pressed`, or `negative`, `positive` and `analog`)
            runs.toml:4:25 bad-manifest: `A` is not an analog control
            runs.toml:4:1 bad-manifest: `pad.fires` is not in `requires:` (did you mean `fire`?)
            runs.toml:4:1 bad-manifest: `score` is not in `requires:` (there is only `pad`, `pads`, `aim`, `count`)
            runs.toml:4:1 bad-manifest: `pads[2].fire` is not in `requires:` (`game:pad[2]` has no `[2]`)
            runs.toml:4:1 bad-manifest: `pad[0]` is not in `requires:` (`game:pad` is not a list of a fixed length)
            runs.toml:4:1 bad-manifest: `pad.fire.now` is not in `requires:` (`bool` has no fields)
            runs.toml:4:14 bad-manifest: this gives a `bool`, but the type of `pad.turn` is `float` (an axis is written `{ negative = "A", positive = "D" }`)
            runs.toml:4:9 bad-manifest: this gives a signed number, but the type of `count` is `uint8`
            runs.toml:4:7 bad-manifest: this gives a record with signed `x` and `y`, but the type of `pad` is `game:pad`
            runs.toml:5:1 bad-manifest: `aim.x` is already filled by the line for `aim`
        "#]],
    );
}
