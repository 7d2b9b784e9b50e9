//! Each target on a few mutated copies of its samples, which are the same every time.

use runs_fuzz::Target;
use runs_fuzz::targets::{ENGINES, GUARDS, RECORDINGS, SAVES, SCORES, SOURCE};

fn check(target: &Target, count: usize) {
    let samples = target.samples.iter().cycle().zip(0..).take(count);
    let accepted = samples.filter(|&(sample, seed)| {
        let input = target.damage(sample, seed);
        let check = target.check;
        std::panic::catch_unwind(|| check(&input))
            .unwrap_or_else(|_| panic!("the input was:\n{}", String::from_utf8_lossy(&input)))
    });
    let accepted = accepted.count();
    assert!(accepted > count / 20, "only {accepted} inputs were tried in depth");
}

#[test]
fn source() {
    check(&SOURCE, 300);
}

#[test]
fn guards() {
    check(&GUARDS, 200);
}

#[test]
fn scores() {
    check(&SCORES, 100);
}

#[test]
fn saves() {
    check(&SAVES, 300);
}

#[test]
fn recordings() {
    check(&RECORDINGS, 100);
}

#[test]
fn engines() {
    check(&ENGINES, 8);
}
