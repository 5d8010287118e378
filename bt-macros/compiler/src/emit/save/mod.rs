//! `Serialize` and `Deserialize`: a table of the tree's structure, and a line for each piece of its state.
//!
//! Which pieces are live, and all that goes into the saved form, is the runtime's business.

mod pieces;
mod plan;

use super::Emitter;
use crate::ast::{Derivable, Derive};
use crate::ir::{Arming, Holds, NodeId, Part, Query, Test};
use crate::quoting::located;
use crate::saved::Facet;
use proc_macro2::{Ident, TokenStream};
use std::collections::BTreeSet;

/// The `cfg` predicate under which any of these derives applies.
fn predicate(derives: &[&Derive]) -> TokenStream {
    let predicates = derives.iter().map(|derive| derive.condition.clone().unwrap_or(code!(all())));
    code!(any(#(#predicates),*))
}

fn condition(derives: &[&Derive]) -> TokenStream {
    let predicate = predicate(derives);
    code!(#[cfg(#predicate)])
}

/// The same path, but one that lints take for the macro's own.
fn as_generated(path: &syn::Path) -> TokenStream {
    let names = path.segments.iter().map(|segment| located(&segment.ident, segment.ident.span()));
    let root = path.leading_colon.map(|_| code!(::));
    code!(#root #(#names)::*)
}

/// The constant through which the subtree with this alias is saved and loaded.
fn access(alias: &Ident) -> Ident {
    ident!("{alias}_SAVING")
}

fn facet(facet: Facet) -> TokenStream {
    let name = ident!("{facet:?}");
    code!(__rt::save::Facet::#name)
}

impl Emitter<'_, '_> {
    /// The `cfg` predicate under which the tree derives `Deserialize`, if it derives either.
    pub(super) fn is_loaded(&self) -> Option<TokenStream> {
        let reads: Vec<_> =
            self.tree.attributes.derives.iter().filter(|derive| derive.name == Derivable::Deserialize).collect();
        (!reads.is_empty() || self.tree.derives(Derivable::Serialize)).then(|| predicate(&reads))
    }

    fn subtree_calls(&self) -> impl Iterator<Item = NodeId> {
        self.layout.ids().filter(|&id| self.is_subtree(id))
    }

    pub(super) fn saving(&self) -> TokenStream {
        let named = |name| self.tree.attributes.derives.iter().filter(move |derive| derive.name == name);
        let (writes, reads): (Vec<_>, Vec<_>) =
            (named(Derivable::Serialize).collect(), named(Derivable::Deserialize).collect());
        let both = [&writes[..], &reads].concat();
        let Some(first) = both.first() else { return code!() };
        let (if_either, if_writes, if_reads) = (condition(&both), condition(&writes), condition(&reads));

        let (name, pieces) = (&self.tree.name, self.pieces());
        let (definition, save, subtrees) = (self.definition(), self.save(&pieces), self.subtrees(&reads));
        let (is_loaded, reading) = (predicate(&reads), code!(const __READING: __rt::Option<__rt::save::Reading>));
        let load = (!reads.is_empty()).then(|| self.load(&if_reads, &pieces));
        // Without these, the user's imports of the derives would be unused.
        let imports = both.iter().map(|derive| {
            let (condition, path) = (condition(&[derive]), as_generated(&derive.path));
            code!(#condition use #path as _;)
        });
        let impls = |serde: TokenStream, write: TokenStream, read: TokenStream| {
            code! {
                #if_writes
                impl #serde::Serialize for #name {
                    fn serialize<__S: #serde::Serializer>(&self, __serializer: __S) -> __rt::Result<<__S as #serde::Serializer>::Ok, <__S as #serde::Serializer>::Error> { #write }
                }

                #if_reads
                impl<'de> #serde::Deserialize<'de> for #name {
                    fn deserialize<__D: #serde::Deserializer<'de>>(__deserializer: __D) -> __rt::Result<Self, <__D as #serde::Deserializer<'de>>::Error> { #read }
                }
            }
        };
        let real = impls(
            code!(__rt::save),
            code!(__rt::save::serialize(self, __serializer)),
            code!(__rt::save::deserialize(__deserializer)),
        );
        // Without the feature, these keep the calls that save and load from being errors too.
        let stand_ins = impls(code!(__serde), code!(__rt::corrupt()), code!(__rt::corrupt()));
        let span = syn::spanned::Spanned::span(&first.path);
        let missing =
            code_at!(span=> ::core::compile_error! { "saving a tree needs the feature `serde` of `bt-runtime`" });
        code! {
            #if_either
            const _: () = {
                __rt::if_serde! {
                    {
                        use __rt::save::{IsLoadable as _, IsNotStorable as _, IsSavable as _};
                        #(#imports)* #subtrees #definition #save #load #[cfg(not(#is_loaded))] #reading = __rt::None; #real
                    }
                    { #missing use ::serde as __serde; #stand_ins }
                }
            };
        }
    }

    fn subtrees(&self, reads: &[&Derive]) -> TokenStream {
        let is_loaded = predicate(reads);
        let mut seen = BTreeSet::new();
        let define = |alias: Ident| {
            let (name, ty) = (access(&alias), code!(__rt::save::Subtree<<#alias as __rt::Compiled>::State>));
            code! {
                #[cfg(#is_loaded)] const #name: #ty = __rt::save::loaded::<#alias>();
                #[cfg(not(#is_loaded))] const #name: #ty = __rt::save::saved::<#alias>();
            }
        };
        self.subtree_calls()
            .map(|id| self.node_alias(id))
            .filter(|alias| seen.insert(alias.to_string()))
            .map(define)
            .collect()
    }

    fn save(&self, pieces::Pieces { offers, visits, .. }: &pieces::Pieces) -> TokenStream {
        let name = &self.tree.name;
        code! {
            impl __rt::save::Save for __State {
                fn definition() -> &'static __rt::save::Definition { &__DEFINITION }
                fn describe<'__a>(__running: __rt::Option<&'__a Self>, __kept: &'__a __Kept, __out: &mut __rt::save::Collector<'__a, '_>) { #offers }
                fn visit(&mut self, __kept: &mut __Kept, __visitor: &mut __rt::save::Visitor<'_>) { let __run = self; #visits }
            }

            impl __rt::save::Saved for #name {
                fn generator_bytes(&self) -> &[[__rt::u8; 8]] { &self.root.generator.0 }
            }
        }
    }

    fn load(
        &self,
        condition: &TokenStream,
        pieces::Pieces { reads, fits, restores, .. }: &pieces::Pieces,
    ) -> TokenStream {
        let (name, blank) = (&self.tree.name, self.construct(&code!(__rt::None)));
        // Their fields give the types.
        let blanks = code!(let (__run, __kept) = (&<__State as __rt::Blank>::BLANK, &<__Kept as __rt::Blank>::BLANK););
        code! {
            #condition
            impl __rt::save::Load for __State {
                fn restore(&mut self, __kept: &mut __Kept, __from: &mut __rt::save::Restorer<'_>) { let __run = self; #restores }
            }

            #condition
            impl __rt::save::Loaded for #name {
                fn blank() -> Self { #blank }
            }

            #condition
            const __READING: __rt::Option<__rt::save::Reading> = __rt::Some(__rt::save::Reading {
                read: |__source| { #blanks match (__source.node, __source.slot) { #reads _ => __source.unknown() } },
                fits: |__node, __position, __bound| { #blanks match (__node, __position) { #fits _ => true } },
            });
        }
    }

    /// `Machine::note_signals`, for each guard with `retrigger` and each subtree.
    pub(super) fn note_signals(&self) -> Option<TokenStream> {
        let context = &self.tree.context.ty;
        let notes = self.program.fields.iter().filter_map(|(&id, field)| {
            let (entry, place) = (&self.layout[id.node], self.place(id));
            match (id.part, &field.holds) {
                (Part::Retrigger, Holds::Stamps(site)) => {
                    let is_armed = entry.arms().then(|| !id.node.field(Part::Arming).is(Query::Armed(Arming::Off)));
                    let is_running = Test::at(entry.region, entry.stops.clone());
                    let (is_watching, site) = (self.test(&Test::Any(is_armed.into_iter().chain([is_running]).collect())), self.site_name(*site));
                    Some(code!(if #is_watching {
                        let __signals = __rt::peek(__Code::<#context>::#site, __run, __kept, __cx, __rt::None);
                        __rt::save::note(&mut #place, __signals.stamps);
                    }))
                }
                (Part::Subtree, _) => {
                    let (route, run) = (self.route(id.node), self.held_if_at(id.node, &code!(&mut)));
                    Some(code_at!(entry.node.span=> __rt::note_subtree_signals::<#route, #context>(#run, &mut #place, __cx);))
                }
                _ => None,
            }
        });
        let is_saved = self.tree.derives(Derivable::Serialize) || self.tree.derives(Derivable::Deserialize);
        is_saved.then(|| {
            code!(__rt::if_serde! {{ fn note_signals(&mut self, __kept: &mut __Kept, __cx: &#context) { let __run = self; #(#notes)* } }})
        })
    }
}
