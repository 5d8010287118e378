//! How the user's code gets at the bindings that it names.

use super::Emitter;
use crate::ir::{NodeId, Part};
use crate::kinds::Kind;
use crate::layout::{Bound, Holder};
use crate::quoting::mention;
use proc_macro2::{Ident, TokenStream};

/// Turns references into what users see: a copy if the type is `Copy`.
pub fn view<'a>(variables: impl IntoIterator<Item = &'a Ident>) -> TokenStream {
    let variables: Vec<_> = variables.into_iter().collect();
    let mention = mention(variables.iter().copied());
    code!(#(let #variables = (&__rt::View(#variables)).__view();)* #mention)
}

impl Emitter<'_, '_> {
    /// Declares the variables that `code` names.
    pub(super) fn views(&self, id: NodeId, code: &TokenStream) -> TokenStream {
        self.declare(id, code, |variables| view(variables.iter().copied()))
    }

    /// The same, from clones, for code that runs while the state is lent out.
    pub(super) fn detached_views(&self, id: NodeId, code: &TokenStream) -> TokenStream {
        self.declare(id, code, |variables| {
            let clones = variables.iter().map(|name| code_at!(name.span()=> let #name = &__rt::Clone::clone(#name);));
            clones.chain([view(variables.iter().copied())]).collect()
        })
    }

    fn declare(&self, id: NodeId, code: &TokenStream, finish: impl Fn(&[&Ident]) -> TokenStream) -> TokenStream {
        let mut declarations = TokenStream::new();
        for Bound { holder, variables } in self.layout.named(id, code) {
            let all: Vec<_> = match holder {
                Holder::Parameters => {
                    let (names, parameters) =
                        (self.tree.parameters.iter().map(|parameter| &parameter.name), Self::parameters());
                    let names: Vec<_> = names.collect();
                    declarations.extend(code!(let __Params(#(ref #names),*) = *__rt::bound(#parameters);));
                    names
                }
                Holder::Field { field, pattern, owner } => {
                    let (by_reference, place) = (&pattern.by_reference, self.place(field));
                    let may_not_match =
                        field.part == Part::Bound && !matches!(self.layout[owner].node.kind, Kind::Loop(..));
                    declarations.extend(if may_not_match {
                        code!(let (#by_reference) = *__rt::bound(&#place) else { __rt::corrupt() };)
                    } else {
                        code!(let #by_reference = *__rt::bound(&#place);)
                    });
                    pattern.variables.iter().collect()
                }
                Holder::Untyped(switch) => {
                    let reported = self.checked.untyped.get(&switch);
                    declarations.extend(reported.map(|reported| code!(#(let #variables = #reported;)*)));
                    continue;
                }
            };
            declarations.extend(mention(all.into_iter().filter(|variable| !variables.contains(variable))));
            declarations.extend(finish(&variables));
        }
        declarations
    }
}
