//! What the workloads share.

pub(crate) const SIZE: usize = match option_env!("SIZE") {
    Some(digits) => match usize::from_str_radix(digits, 10) {
        Ok(size) => size,
        Err(_) => panic!("SIZE must be a number"),
    },
    None => 16,
};

pub(crate) trait Workload {
    fn setup() -> Self;
    fn step(&mut self);
    fn checksum(&self) -> i64;
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Vec2 {
    pub x: f64,
    pub y: f64,
}

pub(crate) fn random(seed: i64) -> i64 {
    seed * 16807 % 2147483647
}

pub(crate) fn mix(sum: i64, value: i64) -> i64 {
    (sum * 31 + value.abs()) % 1000000007
}

impl Vec2 {
    pub(crate) fn length_squared(self) -> f64 {
        self.x * self.x + self.y * self.y
    }
}

impl std::ops::Add for Vec2 {
    type Output = Vec2;

    fn add(self, other: Vec2) -> Vec2 {
        Vec2 { x: self.x + other.x, y: self.y + other.y }
    }
}

impl std::ops::Sub for Vec2 {
    type Output = Vec2;

    fn sub(self, other: Vec2) -> Vec2 {
        Vec2 { x: self.x - other.x, y: self.y - other.y }
    }
}

impl std::ops::Mul<f64> for Vec2 {
    type Output = Vec2;

    fn mul(self, factor: f64) -> Vec2 {
        Vec2 { x: self.x * factor, y: self.y * factor }
    }
}
