//! The compiler behind `bt-runtime`. Depend on that crate, which re-exports these macros.
//!
//! A tree goes through `parse`, `validate`, `arena`, `lower` and `emit`, in that order. Leaves take
//! the short road in `leaf`.

#[macro_use]
mod quoting;

mod arena;
mod ast;
mod compile;
mod describe;
mod diagnostics;
mod editor;
mod emit;
mod flow;
mod leaf;
mod lifetimes;
mod lookup;
mod lower;
mod parse;
mod program;
mod reading;
#[cfg(test)]
mod tests;
mod tokens;
mod types;
mod validate;

use compile::Features;
use proc_macro::TokenStream;

/// Defines behavior trees.
///
/// `[attributes] [vis] tree Name[<generics>](cx: Context, param: T, ..) [-> Value] [where ..] { nodes }`
///
/// Each becomes a struct that holds one agent's state and implements `Tree<Context, Value>`.
/// The book's reference lists every node and option.
#[proc_macro]
pub fn bt(input: TokenStream) -> TokenStream {
    compile::trees(input.into(), Features::ENABLED).into()
}

/// Makes a function a leaf that acts. It is called once per tick while it runs.
///
/// The first parameter is the context, unless the function is `async`. The tree fills in parameters
/// marked `#[state]`, `#[memory]`, `#[now]` and `#[event]`.
///
/// Options: `on_halt = f`; `value`, to read a `bool` or `Option` as data; `local`, for a future that
/// is not `Send`; and `context = Type`, for an `on_halt` on a function that takes no context.
#[proc_macro_attribute]
pub fn action(options: TokenStream, item: TokenStream) -> TokenStream {
    leaf::expand(leaf::Role::Action, options.into(), item.into(), Features::ENABLED).into()
}

/// Makes a function a leaf that tests: `fn(&Context, args..) -> bool`, or a `Result` of `bool`.
///
/// `observe = [field, ..]` names the context's signals that it depends on.
#[proc_macro_attribute]
pub fn condition(options: TokenStream, item: TokenStream) -> TokenStream {
    leaf::expand(leaf::Role::Condition, options.into(), item.into(), Features::ENABLED).into()
}

/// Makes a function a node with children: `fn(&mut C, &mut impl Children<C>, args..) -> Status`.
///
/// It takes the same marked parameters and `on_halt` as an action. `children = 2` or
/// `children = 1..=3` has the number of children checked at compile time.
#[proc_macro_attribute]
pub fn control(options: TokenStream, item: TokenStream) -> TokenStream {
    leaf::expand(leaf::Role::Control, options.into(), item.into(), Features::ENABLED).into()
}

/// The `NodeMetadata` of a leaf or a tree, as a constant.
#[proc_macro]
pub fn get_node_metadata(path: TokenStream) -> TokenStream {
    compile::node_metadata(path.into()).into()
}
