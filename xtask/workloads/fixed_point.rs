//! `SIZE` ships on an old machine: fixed point for motion, and ones' complement for chance.

use crate::common::{SIZE, Workload, mix, random};

/// Sixteen whole bits and sixteen of fraction.
type Fixed = i32;

/// The bits of an 18-bit number in ones' complement.
type Word = u32;

const MASK: Word = 0o777777;
const SIGN: Word = 0o400000;
const PI: Fixed = fixed(3.140625);

pub(crate) struct World {
    ships: Vec<Ship>,
}

#[derive(Default)]
struct Ship {
    x: Fixed,
    y: Fixed,
    heading: Fixed,
    luck: Word,
}

impl Workload for World {
    fn setup() -> World {
        let mut seed = 1;
        let ship = |_| {
            seed = random(seed);
            Ship { luck: (seed % 131071) as Word, ..Ship::default() }
        };
        World { ships: (0..SIZE).map(ship).collect() }
    }

    fn step(&mut self) {
        for ship in &mut self.ships {
            ship.luck = shuffle(shuffle(ship.luck));
            let turn = if ship.luck & SIGN != 0 { fixed(-0.125) } else { fixed(0.25) };
            ship.heading = normalize(ship.heading + turn);
            let (dx, dy) = thrust(ship.heading, fixed(0.5));
            (ship.x, ship.y) = (damp(ship.x) + dx, damp(ship.y) + dy);
        }
    }

    fn checksum(&self) -> i64 {
        self.ships.iter().fold(0, |sum, ship| {
            let magnitude = if ship.luck & SIGN != 0 { ship.luck ^ MASK } else { ship.luck };
            mix(mix(sum, magnitude.into()), (ship.x + ship.y).into())
        })
    }
}

const fn fixed(value: f64) -> Fixed {
    (value * 65536.0) as Fixed
}

fn times(a: Fixed, b: Fixed) -> Fixed {
    ((i64::from(a) * i64::from(b)) >> 16) as Fixed
}

/// The carry comes round, and the sum is never -0.
fn add(a: Word, b: Word) -> Word {
    let sum = a + b;
    if sum >= MASK { sum - MASK } else { sum }
}

fn shuffle(luck: Word) -> Word {
    add((luck >> 1 | (luck & 1) << 17) ^ 0o355670, 0o355671)
}

fn damp(value: Fixed) -> Fixed {
    times(value, fixed(0.96875))
}

fn thrust(heading: Fixed, power: Fixed) -> (Fixed, Fixed) {
    (times(cosine(heading), power), times(sine(heading), power))
}

fn cosine(angle: Fixed) -> Fixed {
    sine(normalize(angle + PI / 2))
}

fn sine(angle: Fixed) -> Fixed {
    times(angle, series(times(angle, angle)))
}

fn series(square: Fixed) -> Fixed {
    let inner = term(square, fixed(0.0234375), term(square, fixed(0.013671875), fixed(1.0)));
    term(square, fixed(0.166015625), term(square, fixed(0.05078125), inner))
}

fn term(square: Fixed, weight: Fixed, rest: Fixed) -> Fixed {
    fixed(1.0) - times(times(square, weight), rest)
}

fn normalize(angle: Fixed) -> Fixed {
    match angle {
        _ if angle > PI => angle - PI * 2,
        _ if angle < -PI => angle + PI * 2,
        _ => angle,
    }
}
