//! The names of keys, pointer buttons and gamepad controls that `[input]` accepts.

use std::sync::LazyLock;

use runs_text::suggest::did_you_mean;

/// What a name in `[input]` stands for. Buttons and analog controls have their one full name: a key
/// is its `KeyboardEvent.code`, and a gamepad has its number, as in `Gamepad1A`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Control {
    Button(String),
    Analog(String),
    Pointer,
    PointerX,
    PointerY,
}

const BUTTONS: &str = "ArrowLeft ArrowRight ArrowUp ArrowDown Space Enter Escape Tab Backspace \
    Delete Insert Home End PageUp PageDown ShiftLeft ShiftRight ControlLeft ControlRight AltLeft \
    AltRight Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Backquote Comma Period \
    Slash NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter \
    PointerLeft PointerMiddle PointerRight";
const GAMEPAD_BUTTONS: &str = "A B X Y LeftBumper RightBumper LeftTrigger RightTrigger Back Start \
    LeftStick RightStick Up Down Left Right";
const GAMEPAD_ANALOGS: &str = "LeftX LeftY RightX RightY";

impl Control {
    /// The error is the name that was likely meant, if there is one.
    pub(crate) fn named(name: &str) -> Result<Control, Option<String>> {
        static ALL: LazyLock<Vec<(String, Control)>> = LazyLock::new(all);
        if let Some((_, control)) = ALL.iter().find(|(known, _)| known == name) {
            return Ok(control.clone());
        }
        let names = ALL.iter().map(|(known, _)| known);
        let variants = [name.to_owned(), format!("Arrow{name}"), format!("{name}Left")];
        let is_variant = |known: &&String| variants.iter().any(|it| it.eq_ignore_ascii_case(known));
        Err(names.clone().find(is_variant).or_else(|| did_you_mean(name, names)).cloned())
    }
}

fn all() -> Vec<(String, Control)> {
    let mut all = vec![
        ("Pointer".to_owned(), Control::Pointer),
        ("PointerX".to_owned(), Control::PointerX),
        ("PointerY".to_owned(), Control::PointerY),
    ];
    let mut add = |control: fn(String) -> Control, full: String, short: Option<String>| {
        all.extend(short.map(|short| (short, control(full.clone()))));
        all.push((full.clone(), control(full)));
    };
    for name in BUTTONS.split(' ') {
        add(Control::Button, name.to_owned(), None);
    }
    for letter in 'A'..='Z' {
        add(Control::Button, format!("Key{letter}"), Some(letter.into()));
    }
    for digit in '0'..='9' {
        add(Control::Button, format!("Digit{digit}"), Some(digit.into()));
        add(Control::Button, format!("Numpad{digit}"), None);
    }
    for pad in 1..=4 {
        let mut add_parts = |control: fn(String) -> Control, parts: &str| {
            for part in parts.split(' ') {
                let short = (pad == 1).then(|| format!("Gamepad{part}"));
                add(control, format!("Gamepad{pad}{part}"), short);
            }
        };
        add_parts(Control::Button, GAMEPAD_BUTTONS);
        add_parts(Control::Analog, GAMEPAD_ANALOGS);
    }
    all
}
