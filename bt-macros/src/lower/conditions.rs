//! Conditions, as sites that give a `bool`.

use super::Lowering;
use super::sites::Site;
use crate::arena::Id;
use crate::ast::{Cond, KeyTest};
use crate::flow::{Label, arm};
use crate::quoting::{balanced, number};
use crate::tokens::Code;
use proc_macro2::TokenStream;

/// A reference to the `Key` that an expression names.
pub fn key(place: &Code) -> TokenStream {
    code_at!(place.span()=> __rt::key(&(#place)))
}

impl Lowering<'_> {
    /// The path of the site that evaluates `cond`.
    pub(super) fn condition(&mut self, id: Id, purpose: &str, cond: &Cond) -> TokenStream {
        let body = if let Cond::Leaf(call) = cond {
            self.call_leaf(call, &code!())
        } else {
            let test = self.expression(cond);
            code!(__rt::Ok(#test))
        };
        self.query(&Site { node: id, purpose, uses: cond.uses(), body }, &code!(__rt::bool))
    }

    /// Tests a node's condition, and jumps by the answer.
    pub(super) fn branch_on(&mut self, id: Id, cond: &Cond, [holds, does_not, erred]: [Label; 3]) {
        let (node, site) = (number(id), self.condition(id, "test", cond));
        let arms = vec![
            arm(code!(__rt::Some(true)), holds),
            arm(code!(__rt::Some(false)), does_not),
            arm(code!(__rt::None), erred),
        ];
        self.step.flow.branch(code!(__rt::query(state, cx, host, #node, #site)), arms);
    }

    /// Goes on if a node's condition holds, and fails it if not.
    pub(super) fn pass_or_fail(&mut self, id: Id, cond: &Cond, failure: Label) {
        let (node, site) = (number(id), self.condition(id, "test", cond));
        self.step.flow.jump_unless(code!(__rt::passes(state, cx, host, #node, #site)), failure);
    }

    fn expression(&mut self, cond: &Cond) -> TokenStream {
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
            Cond::Leaf(call) => {
                let call = self.call_leaf(call, &code!());
                code!(#call?)
            }
            Cond::Key(place, KeyTest::Exists) => {
                let key = key(place);
                code_at!(place.span()=> __rt::presence(#key).__refined().exists())
            }
            Cond::Key(place, test @ (KeyTest::Equals(other) | KeyTest::Greater(other))) => {
                let (key, span) = (key(place), other.span());
                let operator =
                    if matches!(test, KeyTest::Equals(_)) { code_at!(span=> ==) } else { code_at!(span=> >) };
                code_at!(span=> (match (&&&__rt::Operands(&**__rt::AnyKey::read(#key), &(#other))).__pair() { (key, other) => *key #operator *other }))
            }
            Cond::Rust(test) => test.typed("bool"),
        }
    }
}
