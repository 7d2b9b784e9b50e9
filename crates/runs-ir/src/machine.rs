//! The interface that every engine implements, and how an entry point's ports map to its memory.

use runs_value::{Memory, Region, RegionTypes, Type};

use crate::{EntryPoint, Fault};

/// An engine that is ready to run one [`EntryPoint`].
pub trait Machine: Send {
    /// Runs the root function once. It never changes `requires`. After a fault, `state` and
    /// `produces` hold values of their types, but it is not specified which.
    ///
    /// # Panics
    ///
    /// If the memory was made for other types than the entry's.
    fn run(&mut self, memory: &mut Memory) -> Result<(), Fault>;
}

impl RegionTypes for EntryPoint {
    fn region_type(&self, region: Region) -> &Type {
        self.ty(region)
    }
}

impl EntryPoint {
    pub fn ty(&self, region: Region) -> &Type {
        [&self.requires, &self.state, &self.produces][region as usize]
    }

    /// The region that holds the root's input or output of that name, and the field's position in
    /// it. That is the state, or else `otherwise`.
    pub fn home(&self, name: &str, otherwise: Region) -> (Region, usize) {
        let find = |region| Some((region, self.ty(region).as_record()?.field(name)?.0));
        let home = find(Region::State).or_else(|| find(otherwise));
        home.unwrap_or_else(|| panic!("the entry has no field for `{name}`"))
    }
}
