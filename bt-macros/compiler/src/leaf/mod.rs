//! `#[action]`, `#[condition]` and `#[control]`.
//!
//! The function stays as it is. Beside it goes a struct of the same name, which `use` imports along
//! with it, and whose methods adapt the function to what a machine calls.

mod adapter;
mod borrows;
mod hooks;
mod listing;
mod returns;
mod signature;

use crate::compile::Features;
use crate::diagnostics::Errors;
use proc_macro2::TokenStream;
use signature::Source;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Action,
    Condition,
    Control,
}

impl Role {
    const ALL: [Self; 3] = [Self::Action, Self::Condition, Self::Control];

    fn keyword(self) -> &'static str {
        match self {
            Self::Action => "action",
            Self::Condition => "condition",
            Self::Control => "control",
        }
    }
}

pub fn expand(role: Role, options: TokenStream, item: TokenStream, features: Features) -> TokenStream {
    let mut errors = Errors::default();
    let Some(mut function) = signature::Function::parse(item.clone()) else {
        errors.at(proc_macro2::Span::call_site(), format!("`#[{}]` goes on a function with a body", role.keyword()));
        return code!(#item #errors);
    };
    let Some(leaf) = signature::Leaf::new(role, options, &mut function, &mut errors) else {
        return code!(#function #errors);
    };
    if let (Some(keyword), false) = (&function.signature.asyncness, features.alloc) {
        errors.over(keyword, "an async action needs a heap: turn on the feature `alloc` of `bt-runtime`");
    }
    // Trees never name the type of a `#[state]` or `#[memory]`, so it may be private.
    let keeps = leaf.parameter(Source::State).or(leaf.parameter(Source::Memory)).is_some();
    let allowance = (keeps && function.is_shared()).then(|| code!(#[allow(private_interfaces)]));
    let adapter = match errors.first() {
        None => adapter::adapter(&leaf, &function, features),
        Some(reported) => adapter::stand_in(&function, &reported),
    };
    let errors = errors.enclosed();
    // Each use of a control node has a copy of its own anyway. Inlined, its children's code is part of the machine.
    let is_hinted = function.attributes.iter().any(|attribute| attribute.path().is_ident("inline"));
    let inline = (role == Role::Control && !is_hinted).then(|| code!(#[inline]));
    code!(#allowance #inline #function #adapter #errors)
}
