//! Up to `SIZE` rocks. Those that touch are removed, and others take their place.

use crate::common::{SIZE, Vec2, Workload, mix, random};

const FIELD: f64 = 2000.0;

pub(crate) struct World {
    rocks: Vec<Rock>,
    seed: i64,
    hits: i64,
}

struct Rock {
    position: Vec2,
    velocity: Vec2,
    radius: f64,
    is_hit: bool,
}

impl Workload for World {
    fn setup() -> World {
        let mut world = World { rocks: Vec::with_capacity(SIZE), seed: 1, hits: 0 };
        world.spawn();
        world
    }

    fn step(&mut self) {
        self.collide();
        self.rocks.retain(|rock| !rock.is_hit);
        self.rocks.iter_mut().for_each(Rock::tumble);
        self.spawn();
    }

    fn checksum(&self) -> i64 {
        self.rocks.iter().fold(self.hits, |sum, rock| mix(sum, rock.position.x as i64))
    }
}

impl World {
    fn collide(&mut self) {
        for i in 0..self.rocks.len() {
            let (earlier, rest) = self.rocks.split_at_mut(i);
            let rock = &mut rest[0];
            for other in earlier {
                if rock.touches(other) {
                    (rock.is_hit, other.is_hit) = (true, true);
                    self.hits += 1;
                }
            }
        }
    }

    fn spawn(&mut self) {
        while self.rocks.len() < SIZE {
            self.seed = random(self.seed);
            let seed = self.seed;
            self.rocks.push(Rock {
                position: Vec2 { x: (seed % 2000) as f64, y: (seed / 2000 % 2000) as f64 },
                velocity: Vec2 { x: (seed % 7 - 3) as f64, y: (seed % 11 - 5) as f64 },
                radius: (2 + seed % 3) as f64,
                is_hit: false,
            });
        }
    }
}

impl Rock {
    fn touches(&self, other: &Rock) -> bool {
        let reach = self.radius + other.radius;
        (self.position - other.position).length_squared() < reach * reach
    }

    fn tumble(&mut self) {
        self.position = self.position + self.velocity;
        let Vec2 { x, y } = self.position;
        self.is_hit = !(0.0..=FIELD).contains(&x) || !(0.0..=FIELD).contains(&y);
    }
}
