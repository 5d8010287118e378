//! Arguments that are references to a binding or a parameter.
//!
//! A future cannot borrow from the state that holds it, so the value goes with the future, and a field beside the
//! slot is its way back. Only rustc knows which leaves are async, so those fields and that code hang on constants.

use super::{Emitter, names};
use crate::ast::Call;
use crate::ir::NodeId;
use crate::layout::{Access, Holder, Store, Use};
use crate::quoting::{balanced, mention, number};
use crate::tokens::Code;
use crate::tokens::access::Reference;
use proc_macro2::{Ident, TokenStream};

/// What a leaf's site needs in order to lend bindings.
#[derive(Default)]
pub struct Loans {
    /// Comes before the views, since it may move a value.
    pub before: TokenStream,
    /// Takes back the values that no future has any more.
    pub returns: TokenStream,
    pub arguments: Vec<Code>,
    /// The other arguments, which need views.
    pub uses: TokenStream,
}

impl<'a> Emitter<'_, 'a> {
    /// A constant: whether the leaf keeps this argument in a future.
    fn is_kept(&self, id: NodeId, argument: usize) -> TokenStream {
        let (leaf, argument) = (self.node_alias(id), number(argument));
        code!(__rt::is_lent::<#leaf>(#argument))
    }

    fn loans_of(&self, store: Store, access: Access) -> impl Iterator<Item = &Use<'a>> {
        let is_loan = move |used: &&Use| used.is_lent && used.access == access;
        self.layout.uses_of(store).iter().filter(is_loan).filter(|_| self.features.alloc)
    }

    /// The fields beside a slot, with their types.
    pub(super) fn ways_back(&self, store: Store, held: &TokenStream) -> impl Iterator<Item = (Ident, TokenStream)> {
        [(Access::Read, code!(Shared)), (Access::Change, code!(Exclusive))].into_iter().filter_map(
            move |(access, ty)| {
                let kept: Vec<_> =
                    self.loans_of(store, access).map(|loan| self.is_kept(loan.node, loan.argument)).collect();
                let is_needed = balanced(&kept, &|left, right| code!((#left || #right)))?;
                Some((way_back(store, access), code!(__rt::Optional<{ #is_needed }, __rt::#ty<#held>>)))
            },
        )
    }

    fn way_back(&self, store: Store, access: Access) -> TokenStream {
        let owner = if let Store::Field(field) = store { self.owner_of(field) } else { code!(__run) };
        let name = way_back(store, access);
        if self.features.alloc { code!(#owner.#name) } else { code!(__rt::Absent) }
    }

    /// An `Option` of a reference to the value, if futures may share it.
    pub(super) fn shared_or_stored(&self, store: Store) -> Option<TokenStream> {
        let (slot, shared) = (self.slot(store), self.way_back(store, Access::Read));
        self.loans_of(store, Access::Read).next().map(|_| code!(__rt::stored_or_shared(#slot, &#shared)))
    }

    /// A closure from a reference to all that is stored, to the part that an argument refers to.
    fn projection(&self, loan: &Use, reference: &Reference) -> TokenStream {
        let (unpacked, mention) = if let Some((Holder::Field { field, pattern, .. }, _)) = loan.variable {
            let borrowed =
                if reference.is_exclusive { pattern.by_mutable_reference() } else { pattern.by_reference.clone() };
            (self.unpack(field, &borrowed, &code!(*__whole)), mention(&pattern.variables))
        } else {
            let names: Vec<_> = self.tree.parameters.iter().map(|parameter| &parameter.name).collect();
            (code!(let __Params(#(ref #names),*) = *__whole;), mention(names))
        };
        let part = &reference.through_reference;
        code_at!(loan.name.span()=> |__whole| { #unpacked #mention #part })
    }

    /// Refuses a variable that is seen by reference and passed as it is, where a loan is needed.
    fn check_bare(&self, id: NodeId, index: usize, argument: &Code, passing: &TokenStream) -> Option<TokenStream> {
        let name = argument.word().filter(|_| !self.checked.refused.contains_key(&id))?;
        let used = self.layout.uses_at(id).iter().find(|used| used.argument == index)?;
        let reference = Reference::of(&code!(&#name).into_iter().collect::<Vec<_>>())?;
        let (slot, projection) = (self.slot(used.store()?), self.projection(used, &reference));
        Some(code_at!(name.span()=> #passing::bare(#slot, #projection);))
    }

    pub(super) fn loans(&self, id: NodeId, call: &Call) -> Loans {
        let (mut loans, leaf) = (Loans::default(), self.node_alias(id));
        for (index, argument) in call.arguments.iter().enumerate() {
            let reference = Reference::of(&argument.0).filter(|_| !self.checked.refused.contains_key(&id));
            let loan = self.layout.uses_at(id).iter().find(|used| used.argument == index && used.is_lent);
            let (span, is_kept, position) = (argument.span(), self.is_kept(id, index), number(index));
            let passing = code_at!(span=> __rt::Passing::<{ #is_kept }, #leaf, #position>);
            let passed = match (reference, loan.and_then(|loan| Some((loan, loan.store()?)))) {
                (Some(reference), Some((loan, store))) => {
                    let (slot, slot_mut, way_back) =
                        (self.slot(store), self.slot_mut(store), self.way_back(store, loan.access));
                    let (name, projection) = (self.name_if_moved(store, &loan.name), self.projection(loan, &reference));
                    loans.returns.extend(code!(#passing::take_back(#slot_mut, &mut #way_back);));
                    if reference.is_exclusive {
                        code_at!(span=> #passing::exclusive(#slot_mut, &mut #way_back, #name, #projection))
                    } else {
                        loans.before.extend(code!(#passing::share(#slot_mut, &mut #way_back);));
                        code_at!(span=> #passing::shared(#slot, &#way_back, #name, #projection))
                    }
                }
                (reference, _) => {
                    loans.uses.extend(argument.raw().into_iter().chain(code!(,)));
                    loans.before.extend(self.check_bare(id, index, argument, &passing));
                    let argument = self.with_places(id, argument);
                    if reference.is_some_and(|reference| reference.name == self.tree.context.name) {
                        code_at!(span=> #passing::unlendable(#argument))
                    } else {
                        argument.raw()
                    }
                }
            };
            loans.arguments.push(Code(passed.into_iter().collect()));
        }
        loans
    }
}

fn way_back(store: Store, access: Access) -> Ident {
    let slot = if let Store::Field(field) = store { names::field(field) } else { ident!("params") };
    ident!("{slot}_{}", if access == Access::Read { "shared" } else { "lent" })
}
