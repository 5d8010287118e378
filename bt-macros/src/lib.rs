//! The macros of `bt-runtime`. Depend on that crate, which re-exports them. The work is done by `bt-compiler`.

use bt_compiler::{Features, Role};
use proc_macro::TokenStream;

const FEATURES: Features =
    Features { alloc: cfg!(feature = "alloc"), trace: cfg!(feature = "trace"), load: cfg!(feature = "load") };

/// Defines behavior trees.
///
/// `[attributes] [vis] tree Name[<generics>](cx: Context, param: T, ..) [-> Value] [where ..] { nodes }`
///
/// Each becomes a struct that holds one agent's state and implements `Tree<Context, Value>`.
/// The book's reference lists every node and option.
#[proc_macro]
pub fn bt(input: TokenStream) -> TokenStream {
    bt_compiler::trees(input.into(), FEATURES).into()
}

/// Makes a function a leaf that acts. It is called once per tick while it runs.
///
/// The first parameter is the context, unless the function is `async`. The tree fills in parameters
/// marked `#[state]`, `#[memory]`, `#[now]` and `#[event]`.
///
/// Options: `on_halt = f`, which may take time if it returns `Status`, `Poll<()>` or a future; `on_exit = f`;
/// `value`, to read a `bool` or `Option` as data; `local`, for a future that is not `Send`;
/// and `context = Type`, for an `on_halt` on a function that takes no context.
#[proc_macro_attribute]
pub fn action(options: TokenStream, item: TokenStream) -> TokenStream {
    bt_compiler::leaf(Role::Action, options.into(), item.into(), FEATURES).into()
}

/// Makes a function a leaf that tests: `fn(&Context, args..) -> bool`, or a `Result` of `bool`.
///
/// It may take `#[now]` and `#[event]`. `observe = [field, ..]` names the context's signals that it depends on.
#[proc_macro_attribute]
pub fn condition(options: TokenStream, item: TokenStream) -> TokenStream {
    bt_compiler::leaf(Role::Condition, options.into(), item.into(), FEATURES).into()
}

/// Makes a function a node with children: `fn(&mut C, &mut impl Children<C>, args..) -> Status`.
///
/// It takes the same marked parameters and `on_halt` as an action. `children = 2` or
/// `children = 1..=3` has the number of children checked at compile time.
#[proc_macro_attribute]
pub fn control(options: TokenStream, item: TokenStream) -> TokenStream {
    bt_compiler::leaf(Role::Control, options.into(), item.into(), FEATURES).into()
}

/// The `NodeMetadata` of a leaf or a tree, as a constant.
#[proc_macro]
pub fn get_node_metadata(path: TokenStream) -> TokenStream {
    bt_compiler::node_metadata(path.into()).into()
}

/// Compiles a tree file, as if its text were in a `bt!`. The path is from the root of the crate.
#[proc_macro]
pub fn include_bt(path: TokenStream) -> TokenStream {
    bt_compiler::loading::include(path.into(), FEATURES).into()
}

/// Lets tree files read a struct's fields, and write and match the values of a struct or an enum.
///
/// A field of any type is accepted. One that a file cannot use is an error only in a file that names it.
#[cfg(feature = "load")]
#[proc_macro_derive(Fields)]
pub fn fields(item: TokenStream) -> TokenStream {
    bt_compiler::loading::fields(item.into()).into()
}

/// Makes a `Library`: `library!(Context: leaf, hook, control_node, CompiledTree, type Other)`.
///
/// Files can name what it lists, and the types of the context's fields and of those leaves' arguments, values and events.
#[cfg(feature = "load")]
#[proc_macro]
pub fn library(list: TokenStream) -> TokenStream {
    bt_compiler::loading::library(list.into()).into()
}
