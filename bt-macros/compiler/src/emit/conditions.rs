//! Conditions, as expressions.

use super::Emitter;
use super::scope::view;
use crate::ast::{Cond, KeyTest, Let};
use crate::ir::NodeId;
use crate::quoting::{balanced, mention};
use crate::showing;
use crate::tokens::Code;
use proc_macro2::{Ident, TokenStream};

/// A reference to the `Key` that an expression names.
pub fn key(place: &Code) -> TokenStream {
    code_at!(place.span()=> __rt::key(&(#place)))
}

impl Emitter<'_, '_> {
    /// A `Fallible<bool>`.
    pub(super) fn condition(&self, id: NodeId, cond: &Cond) -> TokenStream {
        match cond {
            Cond::Leaf(call) => self.call_leaf(call, &code!(__input)),
            Cond::Let(test) => self.let_condition(id, test, None),
            _ => Some(self.expression(id, cond)).map(|test| code!(__rt::Ok(#test))).unwrap_or_default(),
        }
    }

    /// The same for a `let`, whose value goes to `place` if it matches.
    pub(super) fn let_condition(
        &self,
        id: NodeId,
        Let { binding, value, more }: &Let,
        place: Option<TokenStream>,
    ) -> TokenStream {
        let (pattern, variables) = (&binding.pattern.by_reference, &binding.pattern.variables);
        let more = more.as_ref().map_or(code!(true), |more| {
            let (views, test) = (view(variables), self.expression(id, more));
            code!(#views #test)
        });
        let (ty, mention) = (binding.ty.iter(), mention(variables));
        let store = place.map(|place| code!(if __holds { #place = __rt::Some(__value); }));
        let evaluate = self.read_only(value, &code!(#(: #ty)*));
        let shown = self.show_reads(id, &value.raw());
        code_at! {value.span()=>
            #shown
            #evaluate
            let __holds = match __value { #pattern if true => { #mention #more } _ => false };
            #store
            __rt::Ok(__holds)
        }
    }

    /// A `bool`. Each operand shows what it reads just before that, so one that is skipped shows nothing.
    fn expression(&self, id: NodeId, cond: &Cond) -> TokenStream {
        if !self.features.trace || !matches!(cond, Cond::Rust(_) | Cond::Key(..)) {
            return self.test_of(id, cond);
        }
        let (uses, comparison) =
            (cond.uses(), if let Cond::Rust(test) = cond { showing::comparison(test) } else { None });
        let (test, read) = comparison.map_or_else(
            || (self.test_of(id, cond), code!((#uses))),
            |(test, rest)| (self.test_of(id, &Cond::Rust(test)), rest),
        );
        let shown = self.show_reads(id, &read);
        if shown.is_empty() { test } else { code!(({ #shown let __holds = #test; __holds })) }
    }

    fn test_of(&self, id: NodeId, cond: &Cond) -> TokenStream {
        match cond {
            Cond::Not(inner) => {
                let inner = self.expression(id, inner);
                code!(!#inner)
            }
            Cond::All(parts) | Cond::Any(parts) => {
                let operator = if matches!(cond, Cond::All(_)) { code!(&&) } else { code!(||) };
                let parts: Vec<_> = parts.iter().map(|part| self.expression(id, part)).collect();
                balanced(&parts, &|left, right| code!((#left #operator #right))).unwrap_or_default()
            }
            Cond::Leaf(_) | Cond::Let(_) => {
                let call = self.condition(id, cond);
                code!(({ #call })?)
            }
            Cond::Key(place, KeyTest::Exists) => {
                let key = key(place);
                code_at!(place.span()=> __rt::presence(#key).__refined().exists(__input))
            }
            Cond::Key(place, test @ (KeyTest::Equals(other) | KeyTest::Greater(other))) => {
                let (key, span) = (key(place), other.span());
                let operator =
                    if matches!(test, KeyTest::Equals(_)) { code_at!(span=> ==) } else { code_at!(span=> >) };
                code_at!(span=> (match (&&&__rt::Operands(&**__rt::AnyKey::read(#key, __input), &(#other))).__pair(__input) { (__key, __other) => *__key #operator *__other }))
            }
            Cond::Rust(test) => {
                let evaluate = self.read_only(test, &code_at!(test.span()=> : __rt::bool));
                code_at!(test.span()=> ({ #evaluate __value }))
            }
        }
    }

    /// Declares `__value`. A method in it that would change the context gets the error of `MayChange`.
    fn read_only(&self, value: &Code, annotation: &TokenStream) -> TokenStream {
        let access = code!(__access);
        let view = |cx: &Ident| code_at!(cx.span()=> (*__rt::Viewed(#cx, #access)));
        let Some(value) = value.with_receivers(&self.tree.context.name, &view) else {
            return code_at!(value.span()=> let __value #annotation = #value;);
        };
        let evaluate = code_at!(value.span()=> let __value #annotation = #value;);
        code!(let #access = __rt::PhantomData; #evaluate let _: __rt::PhantomData<__rt::ReadOnly> = #access;)
    }
}
