//! The rules that span several nodes. After these, lowering meets nothing that it cannot handle.
//!
//! What depends on a leaf's signature or on a subtree is beyond one macro. `emit` has rustc check that.

mod borrows;
mod reactive;
mod repeats;
mod structure;
mod values;

pub use repeats::{Property, Proviso, Repeats};
pub use structure::trees as structure;

use crate::diagnostics::{Errors, Reported};
use crate::ir::{NodeId, Ty};
use crate::layout::Layout;
use std::collections::BTreeMap;

/// What the checks have worked out.
pub struct Checked<'a> {
    /// The type of each node's value that a `let` takes.
    pub bindings: BTreeMap<NodeId, Ty<'a>>,
    /// The switches whose variables are used, though they have no type to store them by.
    pub untyped: BTreeMap<NodeId, Reported>,
    /// The nodes that move or borrow a binding which they may not.
    pub refused: BTreeMap<NodeId, Reported>,
    /// The leaves, inline actions, control nodes and subtrees that must end in the tick that enters them.
    pub instant: Vec<NodeId>,
    /// What must hold of leaves and subtrees, so that no `move` is reached twice.
    pub repeats: Repeats,
    /// Whether no mistake has been found so far.
    pub is_sound: bool,
}

pub fn tree<'a>(layout: &Layout<'a>, errors: &mut Errors) -> Checked<'a> {
    let (bindings, untyped) = (values::binding_types(layout, errors), values::untyped_switches(layout, errors));
    let instant = reactive::earlier_children_end_at_once(layout, errors);
    let mut repeats = Repeats::of_subtrees(layout);
    let refused = borrows::refused_nodes(layout, &mut repeats, errors);
    Checked { bindings, untyped, refused, instant, repeats, is_sound: errors.count() == 0 }
}

pub use reactive::regroup;
pub use values::misshapen;
