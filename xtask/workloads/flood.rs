//! The distance to each open cell of a walled square of side `SIZE`, from a start that moves.

use crate::common::{SIZE, Workload, mix, random};

const CELLS: usize = SIZE * SIZE;

pub(crate) struct World {
    walls: Vec<bool>,
    distances: Vec<i32>,
    queue: Vec<usize>,
    seed: i64,
    reached: usize,
}

impl Workload for World {
    fn setup() -> World {
        let mut seed = 1;
        let is_wall = |cell| {
            seed = random(seed);
            let is_edge = [cell % SIZE, cell / SIZE].iter().any(|&at| at == 0 || at == SIZE - 1);
            is_edge || seed % 4 == 0
        };
        let walls = (0..CELLS).map(is_wall).collect();
        World { walls, distances: vec![0; CELLS], queue: Vec::new(), seed, reached: 0 }
    }

    fn step(&mut self) {
        self.seed = random(self.seed);
        let seed = self.seed as usize;
        let start = (1 + seed % (SIZE - 2)) * SIZE + 1 + seed / SIZE % (SIZE - 2);
        let World { walls, distances, queue, .. } = self;
        distances.fill(-1);
        distances[start] = 0;
        queue.clear();
        queue.push(start);
        let mut head = 0;
        while let Some(&cell) = queue.get(head) {
            for next in [cell + 1, cell - 1, cell + SIZE, cell - SIZE] {
                if !walls[next] && distances[next] < 0 {
                    distances[next] = distances[cell] + 1;
                    queue.push(next);
                }
            }
            head += 1;
        }
        self.reached += queue.len();
    }

    fn checksum(&self) -> i64 {
        self.distances.iter().fold(self.reached as i64, |sum, &distance| mix(sum, distance.into()))
    }
}
