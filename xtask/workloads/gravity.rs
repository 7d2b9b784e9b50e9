//! `SIZE` stars, each pulled by all of them.

use crate::common::{SIZE, Vec2, Workload, mix, random};

const STEP: f64 = 0.01;

pub(crate) struct World {
    stars: Vec<Star>,
}

struct Star {
    position: Vec2,
    velocity: Vec2,
    mass: f64,
}

impl Workload for World {
    fn setup() -> World {
        let mut seed = 1;
        let star = |_| {
            seed = random(seed);
            let position = Vec2 { x: (seed % 1000) as f64, y: (seed / 1000 % 1000) as f64 };
            Star { position, velocity: Vec2::default(), mass: (1 + seed % 9) as f64 }
        };
        World { stars: (0..SIZE).map(star).collect() }
    }

    fn step(&mut self) {
        for i in 0..self.stars.len() {
            let Star { position, velocity, .. } = self.stars[i];
            let forces = self.stars.iter().map(|source| source.pull(position));
            let total = forces.fold(Vec2::default(), |total, force| total + force);
            self.stars[i].velocity = velocity + total * STEP;
        }
        for star in &mut self.stars {
            star.position = star.position + star.velocity * STEP;
        }
    }

    fn checksum(&self) -> i64 {
        let places = self.stars.iter().map(|star| star.position);
        places.fold(0, |sum, at| mix(sum, ((at.x + at.y) * 1000000.0) as i64))
    }
}

impl Star {
    fn pull(&self, position: Vec2) -> Vec2 {
        let gap = self.position - position;
        let squared = gap.length_squared() + 0.5;
        gap * (self.mass / (squared * squared.sqrt()))
    }
}
