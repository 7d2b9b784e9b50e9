//! Runs a workload for some ticks, and prints its checksum: `workloads NAME TICKS`.

mod automaton;
mod collisions;
mod common;
mod entities;
mod fixed_point;
mod flood;
mod gravity;

use common::Workload;

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let run = match arguments[1].as_str() {
        "automaton" => run::<automaton::World>,
        "collisions" => run::<collisions::World>,
        "entities" => run::<entities::World>,
        "fixed_point" => run::<fixed_point::World>,
        "flood" => run::<flood::World>,
        "gravity" => run::<gravity::World>,
        other => panic!("there is no workload called `{other}`"),
    };
    println!("{}", run(arguments[2].parse().expect("TICKS is a number")));
}

fn run<W: Workload>(ticks: usize) -> i64 {
    let mut world = W::setup();
    (0..ticks).for_each(|_| world.step());
    world.checksum()
}
