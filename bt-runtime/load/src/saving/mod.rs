//! Saving a loaded tree, in the format of its compiled twin.

mod loader;
mod values;
mod visit;

pub use loader::TreeLoader;

use crate::LoadedTree;
use crate::snapshot::{Purpose, Whole};
use crate::types::Context;
use bt_core::machine::Compiled;
use bt_save::__private::{Value as Erased, snapshot};
use bt_save::model::{Plan, Snapshot};
use bt_save::{Checked, SaveError, format};
use serde::ser::Error;
use serde::{Serialize, Serializer};
use std::any::Any;

impl<C: Context, Value: Any, Event> LoadedTree<C, Value, Event> {
    fn with_snapshot<R>(&self, work: impl FnOnce(&Plan<'_>, &Snapshot<Erased<'_>>) -> R) -> Result<R, SaveError> {
        Whole::with(&self.state().0.instance().code, Purpose::Saving, |whole| {
            let snapshot = snapshot(self, &whole.plan, |run, (), out| run.instance().collect(whole, out))?;
            Ok(work(&whole.plan, &snapshot))
        })
    }
}

/// [`TreeFile::loader`](crate::TreeFile::loader) reads it back, and so does the same tree when it is compiled.
impl<C: Context, Value: Any, Event> Serialize for LoadedTree<C, Value, Event> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_random = self.root.run.instance().code.traits.is_random;
        let generator = if is_random { u64::from_le_bytes(self.root.generator.0[0]) } else { 0 };
        self.with_snapshot(|plan, snapshot| format::write(plan, snapshot, generator, serializer))
            .map_err(S::Error::custom)?
    }
}

impl<C: Context, Value: Any, Event> Checked for LoadedTree<C, Value, Event> {
    #[allow(clippy::redundant_closure, reason = "the function alone is not generic over the values' lifetime")]
    fn __check(&self) -> Result<(), SaveError> {
        self.with_snapshot(|plan, snapshot| format::check_values(plan, snapshot))?
    }
}
