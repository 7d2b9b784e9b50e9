//! Conway's Life on a square of side `SIZE`, whose edges meet.

use crate::common::{SIZE, Workload, mix, random};

type Row = [u8; SIZE];

pub(crate) struct World {
    cells: Vec<Row>,
    next: Vec<Row>,
}

impl Workload for World {
    fn setup() -> World {
        let (mut cells, mut seed) = (vec![[0; SIZE]; SIZE], 1);
        for cell in cells.iter_mut().flatten() {
            seed = random(seed);
            *cell = u8::from(seed % 3 == 0);
        }
        World { next: cells.clone(), cells }
    }

    fn step(&mut self) {
        for (y, next) in self.next.iter_mut().enumerate() {
            let rows = [(y + SIZE - 1) % SIZE, y, (y + 1) % SIZE].map(|y| &self.cells[y]);
            for (x, next) in next.iter_mut().enumerate() {
                let count = rows.iter().map(|row| three(row, x)).sum::<u8>() - rows[1][x];
                *next = u8::from(count == 3 || count == 2 && rows[1][x] == 1);
            }
        }
        std::mem::swap(&mut self.cells, &mut self.next);
    }

    fn checksum(&self) -> i64 {
        self.cells.iter().flatten().fold(0, |sum, &cell| mix(sum, cell.into()))
    }
}

fn three(row: &Row, x: usize) -> u8 {
    row[(x + SIZE - 1) % SIZE] + row[x] + row[(x + 1) % SIZE]
}
