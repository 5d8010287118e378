//! Writes a [`Program`] out as Rust. It decides nothing about behavior.
//!
//! Only the tree's struct is visible. All else is inside an unnamed constant, and every variable starts with `__`,
//! so that no name of the user's can clash.

mod api;
mod blocks;
mod callees;
mod calls;
mod conditions;
mod counters;
mod expressions;
mod inspect;
mod loans;
mod machine;
mod metadata;
mod names;
mod nodes;
mod operations;
mod outline;
mod renewal;
mod routines;
mod save;
mod scope;
mod shifting;
mod shown;
mod signals;
mod sites;
mod state;
mod traits;
mod types;
mod warnings;

use crate::Features;
use crate::ast::Tree;
use crate::check::Checked;
use crate::ir::Program;
use crate::layout::Layout;
use proc_macro2::TokenStream;
use std::cell::RefCell;

struct Emitter<'e, 'a> {
    tree: &'a Tree,
    layout: &'e Layout<'a>,
    checked: &'e Checked<'a>,
    program: &'e Program<'a>,
    features: Features,
    bits: state::Bits,
    /// The aliases that the code written so far has needed.
    aliases: RefCell<callees::Aliases>,
}

pub fn tree<'a>(layout: &Layout<'a>, checked: &Checked<'a>, program: &Program<'a>, features: Features) -> TokenStream {
    let (tree, bits) = (layout.tree, state::Bits::new(layout, program));
    let emitter = Emitter { tree, layout, checked, program, features, bits, aliases: RefCell::default() };
    // The checks come in the order of the nodes, and so do rustc's errors.
    let checks = emitter.node_checks();
    let parts =
        [emitter.machine(), emitter.state(), emitter.traits(), emitter.api(), emitter.metadata(), emitter.saving()];
    let parents = emitter.parents();
    let (shared, warnings, declaration) = (&tree.attributes.shared, emitter.warnings(), emitter.declaration());
    let callees::Aliases { stand_ins, imports, items, .. } = emitter.aliases.into_inner();
    code! {
        #(#shared)*
        const _: () = {
            use bt_runtime::__private as __rt;
            use __rt::methods::*;
            #warnings
            #stand_ins
            { #items #checks #(#parts)* #parents #imports }
        };

        #declaration
    }
}
