//! Copy elision: copy-on-write, decided at compile time.
//!
//! Reading a variable in memory, or a part of one, binds the new variable to the same location.
//! Only live variables are bound. A write is done in place if it aliases no other binding.
//! Otherwise the writer or the others, whichever is smaller, are first copied to new buffers. So no
//! variable ever sees a write to another, and there are no reference counts at run time.

use std::rc::Rc;

use cranelift_codegen::ir::Value;
use runs_value::Type;

use super::emitter::Emitter;
use crate::analysis::alias::Location;
use crate::analysis::storage::{Binding, Bindings, VarKey};
use crate::mir::{Address, Part, Var, part_type};

impl Emitter<'_, '_> {
    pub(super) fn binding(&self, key: VarKey) -> Rc<Binding> {
        self.storage.bindings[&key].clone()
    }

    pub(super) fn locate(&self, address: &Address) -> Location {
        self.follow(&self.binding(self.key(address.var)).at, &address.path)
    }

    /// Whether a variable could be given any new value at that location.
    pub(super) fn can_overwrite_in_place(&self, key: VarKey, Binding { at, ty }: &Binding) -> bool {
        at.is_always_valid()
            && self.unit.type_info.can_overwrite(ty, &at.ty)
            && self.storage.owns(key, at)
    }

    /// Ensures that a variable could be given any new value in place.
    pub(super) fn make_overwritable(&mut self, key: VarKey) {
        let binding = self.binding(key);
        if self.can_make_spillable(&binding.at, &binding.ty) && self.storage.owns(key, &binding.at)
        {
            let spillable = self.make_spillable(&binding.at, &binding.ty);
            self.storage.bind(key, spillable, &binding.ty);
        } else if !self.can_overwrite_in_place(key, &binding) {
            self.relocate(key);
        }
    }

    /// Moves what has to move before a write, and returns the location to write.
    pub(super) fn prepare_write(&mut self, to: &Address) -> Location {
        if !self.prepare_write_in_place(to) {
            self.relocate(self.key(to.var));
        }
        self.locate(to)
    }

    /// If the list has to move, only the elements that it keeps are copied.
    pub(super) fn shorten(&mut self, list: Var, length: Value) {
        let key = self.key(list);
        if self.prepare_write_in_place(&Address { var: list, path: vec![Part::Length] }) {
            return self.resize(&self.binding(key).at, length, true);
        }
        let Binding { at, ty } = &*self.binding(key);
        let buffer = self.storage.allocate(ty);
        self.record_copy(&buffer, at, ty);
        self.copy_list(&buffer, at, ty.as_list().expect("a list"), length);
        self.storage.bind(key, buffer, ty);
    }

    /// Moves the aliases of a place out of the way, unless it is the writer that should move.
    fn prepare_write_in_place(&mut self, to: &Address) -> bool {
        // A length, a flag or a tag decides what the rest of its container means.
        let path = match to.path.split_last() {
            Some((Part::Length | Part::Flag | Part::Tag, container)) => container,
            _ => &to.path,
        };
        let key = self.key(to.var);
        let writer = self.binding(key);
        let region = self.follow(&writer.at, path);
        let others: Vec<VarKey> = self.storage.aliases(key, &region).collect();
        let sizes = others.iter().map(|&other| self.binding(other).ty.layout().size);
        let others_are_smaller = sizes.fold(0, u64::saturating_add) < writer.ty.layout().size;
        let fits = self.unit.type_info.can_overwrite(&logical_type(&writer, path), &region.ty);
        let can_stay = fits || (path.is_empty() && self.can_make_spillable(&region, &writer.ty));
        let stays = region.is_writable() && can_stay && others_are_smaller;
        if stays {
            others.into_iter().for_each(|other| self.relocate(other));
            if !fits {
                self.make_overwritable(key);
            }
        }
        stays
    }

    /// If only some fields will be overwritten, every alias of the place must see just those, since
    /// it could write whatever it sees. The variables of outer activations are not written
    /// meanwhile.
    pub(super) fn begin_overwrite(&mut self, place: &Address, new_type: &Type) {
        let (owner, region) = (self.key(place.var), self.locate(place));
        let sees_only_overwritten = |key| {
            let other = self.binding(key);
            key < self.activation().base
                || other.at == region && self.unit.type_info.can_view(&other.ty, new_type)
        };
        if logical_type(&self.binding(owner), &place.path) == *new_type
            || self.storage.aliases(owner, &region).all(sees_only_overwritten)
        {
            self.storage.begin_overwrite(owner, region);
        }
    }

    /// Gives a variable a buffer of its own, laid out by its logical type.
    pub(super) fn relocate(&mut self, key: VarKey) {
        let buffer = self.storage.allocate(&self.storage.bindings[&key].ty.clone());
        self.move_to(key, &buffer);
    }

    /// Moves variables to their targets, as if all at once. The target of one that has to move must
    /// not overlap another target, or a variable that has none.
    pub(super) fn parallel_move(&mut self, targets: &Bindings) {
        for (&key, target) in targets {
            if target.at.has_home(&self.binding(key).at) {
                self.mark_unspilled(&target.at);
                self.storage.bindings.insert(key, target.clone());
            }
        }
        let moves = targets.iter().filter(|(key, target)| self.binding(**key).at != target.at);
        let moves: Vec<(VarKey, &Location)> =
            moves.map(|(&key, target)| (key, &target.at)).collect();
        let reserved = self.storage.reserved.len();
        self.storage.reserved.extend(moves.iter().map(|&(_, target)| target.clone()));
        for (i, &(key, _)) in moves.iter().enumerate() {
            if moves[..=i].iter().any(|(_, target)| target.may_overlap(&self.binding(key).at)) {
                self.relocate(key);
            }
        }
        moves.into_iter().for_each(|(key, target)| self.move_to(key, target));
        self.storage.reserved.truncate(reserved);
    }

    fn move_to(&mut self, key: VarKey, target: &Location) {
        let binding = self.binding(key);
        self.copy(target, &binding.at, &binding.ty);
        self.storage.bind(key, target.clone(), &binding.ty);
    }
}

fn logical_type(binding: &Binding, path: &[Part]) -> Type {
    path.iter().fold(binding.ty.clone(), |whole, part| part_type(&whole, part))
}
