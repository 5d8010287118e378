//! The leaves and subtrees that a tree names, and the checks that it uses them rightly.
//!
//! Each goes by two aliases. The first is checked to be a leaf or a tree, and the second to fit the
//! place that it is used in. After a failed check, rustc reports nothing about code that uses the alias.

use super::Lowering;

use crate::ast::{Call, Derivable, Usage};
use crate::lookup::{self, Lookup};
use crate::quoting::{checked_alias, located, number, relocated};
use crate::tokens::{self, name_of};
use crate::{diagnostics, parse};
use proc_macro2::{Ident, Span, TokenStream};

impl Lowering<'_> {
    /// The alias of a leaf or a subtree. Errors about it point at this use.
    pub(super) fn alias(&mut self, call: &Call) -> Ident {
        let (key, name) = (format!("{} {:?} {}", call.path, call.usage, call.arguments.len()), call.keyword());
        if let Some(alias) = self.checked_types.get(&key) {
            return located(alias, call.name.span());
        }
        let found = self.found(call);
        let verb = if call.usage == Usage::Subtree { "contains" } else { "uses" };
        let checks = self.usage_checks(call, &found);
        self.checked_type(key, [verb, &name], call.name.span(), &checks, &code!(#found))
    }

    fn found(&mut self, call: &Call) -> Ident {
        let (path, name, span) = (&call.path, call.keyword(), call.name.span());
        let key = format!("{path} {}", call.usage == Usage::Subtree);
        if let Some(alias) = self.checked_types.get(&key) {
            return located(alias, span);
        }
        let imported = ident!("__{name}_{}_", self.checked_types.len());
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
        self.program.stand_ins.extend(stand_ins);
        self.program.imports.extend(import);
        let alias = self.checked_type(key, ["names", &name], span, &check, &code!(#imported));
        self.program.leaves.push(alias.clone());
        alias
    }

    fn usage_checks(&self, call: &Call, callee: &Ident) -> TokenStream {
        let (name, span, given) = (call.keyword(), call.name.span(), number(call.arguments.len()));
        let mut kept = code!((<#callee as __rt::Leaf>::State, <#callee as __rt::Leaf>::Memory));
        let mut checks = match call.usage {
            Usage::Action => code_at!(span=> __rt::check::action::<#callee>(#name);),
            Usage::Condition => code_at!(span=> __rt::check::condition::<#callee>(#name);),
            Usage::Control { children } => {
                let (children, context) =
                    (number(children), self.context_check(call, callee, &code!(#callee), "CONTROL_FOR"));
                code_at!(span=> __rt::check::control::<#callee>(#name, #children); #context)
            }
            Usage::Subtree => {
                kept = code!(<#callee as __rt::Compiled>::State);
                self.context_check(call, callee, &kept, "MACHINE_FOR").unwrap_or_default()
            }
        };
        checks.extend(code_at!(span=> __rt::check::arguments::<#callee>(#name, #given);));
        if call.usage == Usage::Condition {
            return checks;
        }
        let event = self.tree.event_type();
        let written = self.tree.attributes.event.as_ref().map(tokens::text).unwrap_or_default();
        let accepts = code!(__rt::Is::<#callee, #event>::ACCEPTING);
        checks.extend(code_at!(span=> __rt::check::events::<#callee>(#accepts, #name, #written);));
        checks.extend(self.derive_checks(
            &kept,
            |implements, derive| code_at!(span=> __rt::check::derives::<#callee>(#implements, #name, #derive);),
        ));
        checks
    }

    fn context_check(&self, call: &Call, callee: &Ident, subject: &TokenStream, question: &str) -> Option<TokenStream> {
        let (context, question) = (&self.tree.context.ty, ident!("{question}"));
        let fits = self.about_context(&code!(__rt::Is::<#subject, #context>::#question))?;
        let (name, written) = (call.keyword(), &self.tree.context_text);
        Some(code_at!(call.name.span()=> __rt::check::context::<#callee>(#fits, #name, #written);))
    }

    /// `answer`, with the context's lifetimes in scope. A constant cannot name a generic type, so for such
    /// a context rustc words any mismatch itself.
    fn about_context(&self, answer: &TokenStream) -> Option<TokenStream> {
        let (generics, bounds) = (&self.tree.generics, &self.tree.generics.where_clause);
        if generics.params.is_empty() {
            return Some(answer.clone());
        }
        // The parameter brings in the bounds between lifetimes that the context's type implies.
        let context = &self.tree.context.ty;
        (!self.tree.is_generic()).then(|| {
            code!({ const fn answer #generics(_: __rt::PhantomData<#context>) -> __rt::bool #bounds { #answer } answer(__rt::PhantomData) })
        })
    }

    /// The alias of the leaf that runs scripts.
    pub(super) fn script_alias(&mut self, span: Span) -> Ident {
        let (context, written) = (&self.tree.context.ty, &self.tree.context_text);
        let message = format!(
            "scripts are looked up on the context, but `{written}` has none: implement `Scripted` for it, or `ScriptContext` if it borrows"
        );
        // Where a bound may promise the trait, rustc does not look at the impl, so cannot tell what scripts see.
        let mut bounds = self.tree.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let is_bounded = bounds.any(|bound| matches!(bound, syn::WherePredicate::Type(_)));
        let has_scripts = self.about_context(&code!(__rt::Is::<#context>::SCRIPTED));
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
        let alias = located(&ident!("__ScriptNode"), span);
        if self.is_new(&alias) {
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
            self.program.items.extend(code! {
                type __Scripted<#(#lifetimes),*> = #context;
                type #alias = __rt::ScriptNodeFor<#checked>;
            });
        }
        alias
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
        &mut self,
        key: String,
        words: [&str; 2],
        span: Span,
        checks: &TokenStream,
        ty: &TokenStream,
    ) -> Ident {
        let (index, [verb, subject]) = (self.checked_types.len(), words);
        if !self.checked_types.contains_key(&key) {
            let name = format!("{}_{verb}_{subject}", name_of(&self.tree.name));
            let name = if self.is_new(&name) { ident!("{name}") } else { ident!("{name}_{index}") };
            self.program.items.extend(checked_alias(&located(&name, span), checks, ty));
            self.checked_types.insert(key.clone(), name);
        }
        located(&self.checked_types[&key], span)
    }

    /// A call of a leaf. The arguments come first, so that they may read the context before it is lent.
    pub(super) fn call_leaf(&mut self, call: &Call, more: &TokenStream) -> TokenStream {
        let (alias, span) = (self.alias(call), call.name.span());
        let method = match call.usage {
            Usage::Condition => code_at!(span=> test),
            _ => code_at!(span=> call),
        };
        let (turbofish, arguments, cx) = (&call.turbofish, &call.arguments, self.context_at(span));
        code_at!(span=> <#alias>::#method #turbofish(#(#arguments,)* #cx, #more))
    }

    /// The context's name, with errors about it pointing at `span`.
    pub(super) fn context_at(&self, span: Span) -> Ident {
        let mut name = self.tree.context.name.clone();
        name.set_span(relocated(name.span(), span));
        name
    }

    /// Has `cargo check` run a function of the runtime's `check` module.
    pub(super) fn check(&mut self, span: Span, call: &TokenStream) {
        if self.is_new(call) {
            self.program.items.extend(code_at!(span=> const _: () = __rt::check::#call;));
        }
    }
}
