//! Arguments that are references to a binding.
//!
//! A future cannot borrow from the state that holds it, so the value goes with the future, and a field beside the
//! slot is its way back. Only rustc knows which leaves are async, so those fields and that code hang on constants.

use super::{Emitter, names};
use crate::ast::Call;
use crate::ir::{FieldId, NodeId};
use crate::layout::{Access, Holder, Use};
use crate::quoting::{balanced, mention, number};
use crate::tokens::access::Reference;
use crate::tokens::{Code, name_of};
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

    fn loans_of(&self, field: FieldId, access: Access) -> impl Iterator<Item = &Use<'a>> {
        let is_loan = move |used: &&Use| used.is_lent && used.access == access;
        self.layout.uses_of(field).iter().filter(is_loan).filter(|_| self.features.alloc)
    }

    /// The fields beside a slot, with their types.
    pub(super) fn ways_back(&self, field: FieldId, held: &TokenStream) -> impl Iterator<Item = (Ident, TokenStream)> {
        [(Access::Read, code!(Shared)), (Access::Change, code!(Exclusive))].into_iter().filter_map(
            move |(access, ty)| {
                let kept: Vec<_> =
                    self.loans_of(field, access).map(|loan| self.is_kept(loan.node, loan.argument)).collect();
                let is_needed = balanced(&kept, &|left, right| code!((#left || #right)))?;
                Some((way_back(field, access), code!(__rt::Optional<{ #is_needed }, __rt::#ty<#held>>)))
            },
        )
    }

    fn way_back(&self, field: FieldId, access: Access) -> TokenStream {
        let (owner, name) = (self.owner_of(field), way_back(field, access));
        code!(#owner.#name)
    }

    /// An `Option` of a reference to the value, if futures may share it.
    pub(super) fn shared_or_stored(&self, field: FieldId) -> Option<TokenStream> {
        let (place, shared) = (self.place(field), self.way_back(field, Access::Read));
        self.loans_of(field, Access::Read).next().map(|_| code!(__rt::stored_or_shared(&#place, &#shared)))
    }

    pub(super) fn loans(&self, id: NodeId, call: &Call) -> Loans {
        let (mut loans, leaf) = (Loans::default(), self.node_alias(id));
        for (index, argument) in call.arguments.iter().enumerate() {
            let reference = Reference::of(&argument.0).filter(|_| !self.checked.refused.contains_key(&id));
            let loan = self.layout.uses_at(id).iter().find(|used| used.argument == index && used.is_lent);
            let (span, is_kept, position) = (argument.span(), self.is_kept(id, index), number(index));
            let passing = code_at!(span=> __rt::Passing::<{ #is_kept }, #leaf, #position>);
            let passed = match (reference, loan.and_then(|loan| Some((loan.access, loan.variable?.0)))) {
                (Some(reference), Some((access, Holder::Field { field, pattern, .. }))) => {
                    let (place, way_back, name) =
                        (self.place(field), self.way_back(field, access), name_of(&reference.name));
                    let way_back = if self.features.alloc { way_back } else { code!(__rt::Absent) };
                    let (method, borrow, by_reference) = if reference.is_exclusive {
                        (code_at!(span=> exclusive), code!(&mut), pattern.by_mutable_reference())
                    } else {
                        loans.before.extend(code!(#passing::share(&mut #place, &mut #way_back);));
                        (code_at!(span=> shared), code!(&), pattern.by_reference.clone())
                    };
                    loans.returns.extend(code!(#passing::take_back(&mut #place, &mut #way_back);));
                    let (unpacked, mention, part) = (
                        self.unpack(field, &by_reference, &code!(*__whole)),
                        mention(&pattern.variables),
                        reference.through_reference,
                    );
                    code_at!(span=> #passing::#method(#borrow #place, #borrow #way_back, #name, |__whole| { #unpacked #mention #part }))
                }
                (reference, loan) => {
                    loans.uses.extend(argument.raw().into_iter().chain(code!(,)));
                    let argument = self.with_places(id, argument);
                    if reference.is_some_and(|reference| loan.is_some() || reference.name == self.tree.context.name) {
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

fn way_back(field: FieldId, access: Access) -> Ident {
    ident!("{}_{}", names::field(field), if access == Access::Read { "shared" } else { "lent" })
}
