//! The leaves and subtrees that a tree names, and the checks that it uses them rightly.
//!
//! Each goes by two aliases. The first is checked to be a leaf or a tree, and the second to fit the
//! place that it is used in. After a failed check, rustc reports nothing about code that uses the alias.

use super::{Emitter, names};
use crate::ast::{Call, Derivable, Usage};
use crate::check::Proviso;
use crate::ir::{Holds, NodeId, Part};
use crate::kinds::Kind;
use crate::lookup::{self, Lookup};
use crate::quoting::{checked_alias, located, number, relocated};
use crate::tokens::{self, name_of};
use crate::{diagnostics, parse};
use proc_macro2::{Ident, Span, TokenStream};
use std::collections::{BTreeMap, BTreeSet};

/// How many `Deref`s may lie between a tree's context and its subtree's.
const MAX_DEREFS: usize = 2;

#[derive(Default)]
pub struct Aliases {
    /// The parts of the [`Lookup`] of each leaf.
    pub stand_ins: TokenStream,
    pub imports: TokenStream,
    /// The declarations of the aliases.
    pub items: TokenStream,
    /// One alias of each leaf.
    pub leaves: Vec<Ident>,
    by_key: BTreeMap<String, Ident>,
    names: BTreeSet<String>,
}

impl Emitter<'_, '_> {
    /// Declares the aliases of all nodes, and returns the checks that need none.
    pub(super) fn node_checks(&self) -> TokenStream {
        let mut checks = TokenStream::new();
        for id in self.layout.ids() {
            let node = self.layout[id].node;
            node.conditions()
                .into_iter()
                .flat_map(|cond| cond.calls())
                .chain(node.kind.call())
                .for_each(|call| drop(self.alias(call)));
            if let Some(written) = node.threshold() {
                let (name, children) = (names::threshold(id), number(node.children.len()));
                let checked = code_at!(written.span()=> __rt::check::threshold(__rt::check::whole(#written) as __rt::i128, #children));
                checks.extend(code!(const #name: __rt::usize = #checked;));
            }
            if let (Kind::Guard(guard), Some(field)) = (&node.kind, self.program.fields.get(&id.field(Part::Retrigger)))
                && let (Some(span), Holds::Stamps(site)) = (guard.retrigger, &field.holds)
            {
                let (any, hears) =
                    (self.fact(crate::ir::Fact::HasSignals(*site)), self.fact(crate::ir::Fact::Hears(id)));
                checks.extend(code_at!(span=> const _: () = __rt::check::has_signals(#any || #hears);));
            }
        }
        for &id in self.checked.instant.iter().filter(|&&id| self.layout[id].node.kind.call().is_some()) {
            let (node, callee) = (self.layout[id].node, self.node_alias(id));
            let message = crate::check::regroup(node);
            checks.extend(
                code_at!(node.span=> const _: () = __rt::check::that(!<#callee as __rt::Leaf>::CAN_RUN, #message);),
            );
        }
        for Proviso { callee, property, span, message } in &self.checked.repeats.provisos {
            let holds = self.property(*callee, *property);
            checks.extend(code_at!(*span=> const _: () = __rt::check::that(!#holds, #message);));
        }
        checks
    }

    /// The alias of what a leaf, a control node, a script or a subtree call runs.
    pub(super) fn node_alias(&self, id: NodeId) -> Ident {
        let node = self.layout[id].node;
        node.kind.call().map_or_else(|| self.script_alias(node.span), |call| self.alias(call))
    }

    pub(super) fn subtree_state(&self, id: NodeId) -> TokenStream {
        let tree = self.node_alias(id);
        code_at!(tree.span()=> <#tree as __rt::Compiled>::State)
    }

    /// The first two generic arguments of a call of a subtree: the `Route` from this tree's context to its, and its state.
    pub(super) fn route(&self, id: NodeId) -> TokenStream {
        let (tree, state) = (self.node_alias(id), self.subtree_state(id));
        let Some(derefs) = self.derefs(&state) else {
            let context = &self.tree.context.ty;
            return code_at!(self.layout[id].node.span=> __rt::Direct, <#state as __rt::Fits<#context>>::State);
        };
        let route = self.declare_alias(
            format!("route {tree}"),
            || ident!("{tree}_route"),
            |name| code!(type #name = __rt::RouteOf<{ #derefs }>;),
        );
        code!(#route, _)
    }

    /// How many `Deref`s lead to a context in which a subtree runs. It is out of range if none do.
    fn derefs(&self, state: &TokenStream) -> Option<TokenStream> {
        let context = &self.tree.context.ty;
        let fits = (0..=MAX_DEREFS)
            .map(number)
            .map(|derefs| code!(__rt::Is::<(__rt::RouteOf<#derefs>, #state), #context>::ROUTED));
        self.about_context(&code!(__rt::usize), &code!(__rt::check::first([#(#fits),*])))
    }

    /// The trait object that a `dyn(..)` holds. Inside the impl, its lifetimes would shadow the impl's.
    pub(super) fn chosen_alias(&self, id: NodeId) -> Ident {
        let lifetimes = self.tree.generics.lifetimes().map(|parameter| &parameter.lifetime);
        let is_sent = matches!(self.layout[id].node.kind, Kind::Dynamic { send: true, .. });
        let (context, bounds) = (&self.tree.context.ty, is_sent.then(|| code!(+ __rt::Send + __rt::Sync)));
        let declaration = |name: &Ident| code!(type #name = dyn for<#(#lifetimes),*> __rt::Tree<#context> #bounds;);
        self.declare_alias(format!("dyn {}", id.0), || ident!("__Dyn{}", id.0), declaration)
    }

    fn known_alias(&self, key: &str) -> Option<Ident> {
        self.aliases.borrow().by_key.get(key).cloned()
    }

    /// There is one for each `key`.
    fn declare_alias(
        &self,
        key: String,
        name: impl FnOnce() -> Ident,
        declaration: impl FnOnce(&Ident) -> TokenStream,
    ) -> Ident {
        self.known_alias(&key).unwrap_or_else(|| {
            let name = name();
            let (declaration, aliases) = (declaration(&name), &mut *self.aliases.borrow_mut());
            aliases.items.extend(declaration);
            aliases.by_key.insert(key, name.clone());
            name
        })
    }

    /// The alias of a leaf or a subtree. Errors about it point at this use.
    pub(super) fn alias(&self, call: &Call) -> Ident {
        let (key, name) = (format!("{} {:?} {}", call.path, call.usage, call.arguments.len()), call.keyword());
        if let Some(alias) = self.known_alias(&key) {
            return located(&alias, call.name.span());
        }
        let found = self.found(call);
        let verb = if call.usage == Usage::Subtree { "contains" } else { "uses" };
        let checks = self.usage_checks(call, &found);
        self.checked_type(key, [verb, &name], call.name.span(), &checks, &code!(#found))
    }

    fn found(&self, call: &Call) -> Ident {
        let (path, name, span) = (&call.path, call.keyword(), call.name.span());
        let key = format!("{path} {}", call.usage == Usage::Subtree);
        if let Some(alias) = self.known_alias(&key) {
            return located(&alias, span);
        }
        let imported = ident!("__{name}_{}_", self.aliases.borrow().by_key.len());
        let fix = match call.usage {
            Usage::Action => "`#[action]` or `#[condition]` on it",
            Usage::Condition => "`#[condition]` on it, or write the call in braces to make it plain Rust",
            Usage::Control { .. } => "`#[control]` on it",
            Usage::Subtree => {
                let check = code_at!(span=> __rt::check::is_tree(__rt::Is::<#path>::TREE, #name););
                return self.checked_type(key, ["names", &name], span, &check, path);
            }
        };
        let others = self.tree.known_leaves.iter().map(String::as_str).filter(|other| *other != name);
        let meant = parse::meant_built_in(&name).or_else(|| diagnostics::nearest(&name, others));
        let Lookup { stand_ins, import, check } = lookup::leaf(call, &imported, fix, meant);
        let alias = self.checked_type(key, ["names", &name], span, &check, &code!(#imported));
        let aliases = &mut *self.aliases.borrow_mut();
        aliases.stand_ins.extend(stand_ins);
        aliases.imports.extend(import);
        aliases.leaves.push(alias.clone());
        alias
    }

    fn usage_checks(&self, call: &Call, callee: &Ident) -> TokenStream {
        let (name, span, given) = (call.keyword(), call.name.span(), number(call.arguments.len()));
        let mut kept = code!((<#callee as __rt::Leaf>::State, <#callee as __rt::Leaf>::Memory));
        let mut checks = match call.usage {
            Usage::Action => code_at!(span=> __rt::check::action::<#callee>(#name);),
            Usage::Condition => code_at!(span=> __rt::check::condition::<#callee>(#name);),
            Usage::Control { children } => {
                let context = &self.tree.context.ty;
                let fits = self.about_context(&code!(__rt::bool), &code!(__rt::Is::<#callee, #context>::CONTROL_FOR));
                let (children, context) = (number(children), self.context_check(call, callee, fits));
                code_at!(span=> __rt::check::control::<#callee>(#name, #children); #context)
            }
            Usage::Subtree => {
                kept = code!(<#callee as __rt::Compiled>::State);
                let fits = self.derefs(&kept).map(|derefs| code!((#derefs) <= #MAX_DEREFS));
                self.context_check(call, callee, fits).unwrap_or_default()
            }
        };
        checks.extend(code_at!(span=> __rt::check::arguments::<#callee>(#name, #given);));
        let event = self.tree.event_type();
        let written = self.tree.attributes.event.as_ref().map(tokens::text).unwrap_or_default();
        let accepts = code!(__rt::Is::<#callee, #event>::ACCEPTING);
        checks.extend(code_at!(span=> __rt::check::events::<#callee>(#accepts, #name, #written);));
        if call.usage == Usage::Condition {
            return checks;
        }
        checks.extend(self.derive_checks(
            &kept,
            |implements, derive| code_at!(span=> __rt::check::derives::<#callee>(#implements, #name, #derive);),
        ));
        checks
    }

    fn context_check(&self, call: &Call, callee: &Ident, fits: Option<TokenStream>) -> Option<TokenStream> {
        let (name, written) = (call.keyword(), &self.tree.context_text);
        fits.map(|fits| code_at!(call.name.span()=> __rt::check::context::<#callee>(#fits, #name, #written);))
    }

    /// `answer`, with the context's lifetimes in scope. A constant cannot name a generic type, so for such
    /// a context rustc words any mismatch itself.
    fn about_context(&self, ty: &TokenStream, answer: &TokenStream) -> Option<TokenStream> {
        let (generics, bounds) = (&self.tree.generics, &self.tree.generics.where_clause);
        if generics.params.is_empty() {
            return Some(answer.clone());
        }
        // The parameter brings in the bounds between lifetimes that the context's type implies.
        let context = &self.tree.context.ty;
        (!self.tree.is_generic()).then(|| {
            code!({ const fn __answer #generics(_: __rt::PhantomData<#context>) -> #ty #bounds { #answer } __answer(__rt::PhantomData) })
        })
    }

    /// The alias of the leaf that runs scripts.
    fn script_alias(&self, span: Span) -> Ident {
        let (context, written) = (&self.tree.context.ty, &self.tree.context_text);
        let message = format!(
            "scripts are looked up on the context, but `{written}` has none: implement `Scripted` for it, or `ScriptContext` if it borrows"
        );
        // Where a bound may promise the trait, rustc does not look at the impl, so cannot tell what scripts see.
        let mut bounds = self.tree.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let is_bounded = bounds.any(|bound| matches!(bound, syn::WherePredicate::Type(_)));
        let has_scripts = self.about_context(&code!(__rt::bool), &code!(__rt::Has::<#context>::SCRIPTS));
        let check = has_scripts.map(|has_scripts| code_at!(span=> __rt::check::that(#has_scripts, #message);));
        let (Some(check), false) = (&check, is_bounded) else {
            return self.checked_type(
                "scripts".to_owned(),
                ["runs", "scripts"],
                span,
                &check.unwrap_or_default(),
                &code!(__rt::AnyScriptNode),
            );
        };
        // What scripts see of a context does not depend on its lifetimes, so any will do.
        let lifetimes: Vec<_> = self.tree.generics.lifetimes().map(|parameter| &parameter.lifetime).collect();
        let statics = lifetimes.iter().map(|_| code!('static));
        let checked = self.checked_type(
            "scripts".to_owned(),
            ["runs", "scripts"],
            span,
            check,
            &code!(__Scripted<#(#statics),*>),
        );
        let declaration = |name: &Ident| {
            let name = located(name, span);
            code!(type __Scripted<#(#lifetimes),*> = #context; type #name = __rt::ScriptNodeFor<#checked>;)
        };
        located(&self.declare_alias("script node".to_owned(), || ident!("__ScriptNode"), declaration), span)
    }

    /// A check for each trait that the tree derives, given whether `ty` implements it, and its name.
    pub(super) fn derive_checks(
        &self,
        ty: &TokenStream,
        check: impl Fn(TokenStream, &str) -> TokenStream,
    ) -> TokenStream {
        let checks = self.tree.attributes.derives.iter().filter_map(|derive| {
            let (name, question) = match derive.name {
                Derivable::Clone => ("Clone", code!(CLONE)),
                Derivable::Debug => ("Debug", code!(DEBUG)),
                Derivable::Serialize | Derivable::Deserialize => return None,
            };
            let condition = derive.condition.as_ref().map(|condition| code!(#[cfg(#condition)]));
            let check = check(code!(__rt::Is::<#ty>::#question), name);
            Some(code!(#condition #check))
        });
        checks.collect()
    }

    /// An alias of `ty` that holds once `checks` pass. There is one for each `key`.
    ///
    /// rustc prints the alias when a check fails, or when it is part of a cycle of subtrees, so its name
    /// is made of the tree's and `words`: `Sentry_contains_Patrol`.
    pub(super) fn checked_type(
        &self,
        key: String,
        words: [&str; 2],
        span: Span,
        checks: &TokenStream,
        ty: &TokenStream,
    ) -> Ident {
        let name = || {
            let (aliases, [verb, subject]) = (&mut *self.aliases.borrow_mut(), words);
            let name = format!("{}_{verb}_{subject}", name_of(&self.tree.name));
            if aliases.names.insert(name.clone()) {
                ident!("{name}")
            } else {
                ident!("{name}_{}", aliases.names.len() + aliases.by_key.len())
            }
        };
        located(&self.declare_alias(key, name, |name| checked_alias(&located(name, span), checks, ty)), span)
    }

    /// A call of a leaf. The arguments come first, so that they may read the context before it is lent.
    pub(super) fn call_leaf(&self, call: &Call, more: &TokenStream) -> TokenStream {
        self.call_leaf_with(call, &call.arguments, more)
    }

    pub(super) fn call_leaf_with(&self, call: &Call, arguments: &[tokens::Code], more: &TokenStream) -> TokenStream {
        let (alias, span) = (self.alias(call), call.name.span());
        let method = match call.usage {
            Usage::Condition => code_at!(span=> test),
            _ => code_at!(span=> call),
        };
        let (turbofish, cx) = (&call.turbofish, self.context_at(span));
        let witness = (self.features.trace && !matches!(call.usage, Usage::Control { .. })).then(|| code!(, __witness));
        code_at!(span=> <#alias>::#method #turbofish(#(#arguments,)* #cx, #more #witness))
    }

    /// The context's name, with errors about it pointing at `span`.
    pub(super) fn context_at(&self, span: Span) -> Ident {
        let mut name = self.tree.context.name.clone();
        name.set_span(relocated(name.span(), span));
        name
    }
}
