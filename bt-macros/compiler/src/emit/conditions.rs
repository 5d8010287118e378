//! Conditions, as expressions.

use super::Emitter;
use super::scope::view;
use crate::ast::{Cond, KeyTest, Let};
use crate::quoting::{balanced, mention};
use crate::tokens::Code;
use proc_macro2::{Ident, TokenStream};

/// A reference to the `Key` that an expression names.
pub fn key(place: &Code) -> TokenStream {
    code_at!(place.span()=> __rt::key(&(#place)))
}

impl Emitter<'_, '_> {
    /// A `Fallible<bool>`.
    pub(super) fn condition(&self, cond: &Cond) -> TokenStream {
        match cond {
            Cond::Leaf(call) => self.call_leaf(call, &code!(__input)),
            Cond::Let(test) => self.let_condition(test, None),
            _ => Some(self.expression(cond)).map(|test| code!(__rt::Ok(#test))).unwrap_or_default(),
        }
    }

    /// The same for a `let`, whose value goes to `place` if it matches.
    pub(super) fn let_condition(&self, Let { binding, value, more }: &Let, place: Option<TokenStream>) -> TokenStream {
        let (pattern, variables) = (&binding.pattern.by_reference, &binding.pattern.variables);
        let more = more.as_ref().map_or(code!(true), |more| {
            let (views, test) = (view(variables), self.expression(more));
            code!(#views #test)
        });
        let (ty, mention) = (binding.ty.iter(), mention(variables));
        let store = place.map(|place| code!(if __holds { #place = __rt::Some(__value); }));
        let evaluate = self.read_only(value, &code!(#(: #ty)*));
        code_at! {value.span()=>
            #evaluate
            let __holds = match __value { #pattern if true => { #mention #more } _ => false };
            #store
            __rt::Ok(__holds)
        }
    }

    fn expression(&self, cond: &Cond) -> TokenStream {
        match cond {
            Cond::Not(inner) => {
                let inner = self.expression(inner);
                code!(!#inner)
            }
            Cond::All(parts) | Cond::Any(parts) => {
                let operator = if matches!(cond, Cond::All(_)) { code!(&&) } else { code!(||) };
                let parts: Vec<_> = parts.iter().map(|part| self.expression(part)).collect();
                balanced(&parts, &|left, right| code!((#left #operator #right))).unwrap_or_default()
            }
            Cond::Leaf(_) | Cond::Let(_) => {
                let call = self.condition(cond);
                code!(({ #call })?)
            }
            Cond::Key(place, KeyTest::Exists) => {
                let key = key(place);
                code_at!(place.span()=> __rt::presence(#key).__refined().exists())
            }
            Cond::Key(place, test @ (KeyTest::Equals(other) | KeyTest::Greater(other))) => {
                let (key, span) = (key(place), other.span());
                let operator =
                    if matches!(test, KeyTest::Equals(_)) { code_at!(span=> ==) } else { code_at!(span=> >) };
                code_at!(span=> (match (&&&__rt::Operands(&**__rt::AnyKey::read(#key), &(#other))).__pair() { (__key, __other) => *__key #operator *__other }))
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
