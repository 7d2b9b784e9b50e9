//! `SIZE` creatures in a state machine.

use crate::common::{SIZE, Vec2, Workload, mix, random};

pub(crate) struct World {
    creatures: Vec<Creature>,
    lure: Vec2,
}

struct Creature {
    position: Vec2,
    velocity: Vec2,
    energy: i32,
    timer: i32,
    mood: Mood,
}

enum Mood {
    Resting,
    Roaming,
    Hunting,
    Fleeing,
}

impl Workload for World {
    fn setup() -> World {
        let mut seed = 1;
        let creature = |_| {
            seed = random(seed);
            Creature {
                position: Vec2 { x: (seed % 100) as f64, y: (seed / 100 % 100) as f64 },
                velocity: Vec2 { x: (seed % 7 - 3) as f64, y: (seed % 5 - 2) as f64 },
                energy: (seed % 90) as i32,
                timer: (seed % 41) as i32,
                mood: Mood::Resting,
            }
        };
        World { creatures: (0..SIZE).map(creature).collect(), lure: Vec2 { x: 50.0, y: 50.0 } }
    }

    fn step(&mut self) {
        for creature in &mut self.creatures {
            match creature.mood {
                Mood::Resting => creature.rest(),
                Mood::Roaming => creature.roam(),
                Mood::Hunting => creature.hunt(self.lure),
                Mood::Fleeing => creature.flee(),
            }
        }
    }

    fn checksum(&self) -> i64 {
        self.creatures.iter().fold(0, |sum, creature| {
            mix(mix(sum, creature.energy.into()), (creature.position.x * 1000.0) as i64)
        })
    }
}

impl Creature {
    fn glide(&mut self, seconds: f64) {
        self.position = self.position + self.velocity * seconds;
    }

    fn rest(&mut self) {
        self.energy += 3;
        if self.energy > 100 {
            (self.mood, self.timer) = (Mood::Roaming, 20 + (self.energy & 15));
        }
    }

    fn roam(&mut self) {
        self.glide(0.125);
        self.timer -= 1;
        if self.timer <= 0 {
            self.mood = Mood::Hunting;
        }
    }

    fn hunt(&mut self, lure: Vec2) {
        let gap = lure - self.position;
        self.velocity = self.velocity * 0.5 + gap * 0.25;
        self.glide(0.25);
        self.energy -= 4;
        if gap.length_squared() < 25.0 || self.energy < 30 {
            (self.mood, self.timer) = (Mood::Fleeing, 12);
        }
    }

    fn flee(&mut self) {
        self.glide(-0.5);
        self.timer -= 1;
        self.energy -= 1;
        if self.timer <= 0 {
            self.mood = Mood::Resting;
        }
    }
}
