//! Finds the struct beside a leaf's function, by the path that the user wrote.
//!
//! Naming the struct outright would leave a function without its attribute to rustc, which cannot
//! suggest the fix. So the path is imported under an alias, which brings in whatever exists, and
//! stand-ins in an outer block show through for whatever does not.

use crate::ast::Call;
use crate::quoting::located;
use proc_macro2::{Ident, Span, TokenStream};

/// Names that Rust's prelude or a common crate has too. Importing a leaf of such a name is ambiguous.
const CROWDED: [&str; 7] = ["drop", "alloc", "log", "metrics", "rand", "time", "tracing"];

pub struct Lookup {
    /// Items for an outer block.
    pub stand_ins: TokenStream,
    /// Items for an inner block. They go last in it, since one is a macro with the leaf's name.
    pub import: TokenStream,
    /// Statements that fail a constant unless the alias is a leaf's.
    pub check: TokenStream,
}

/// `fix` says which attribute a plain function needs here. `meant` is what an unknown name may have been meant as.
pub fn leaf(call: &Call, alias: &Ident, fix: &str, meant: Option<&str>) -> Lookup {
    let (path, name, span) = (&call.path, call.keyword(), call.name.span());
    if crate::editor::is_active() || call.is_bare() && CROWDED.contains(&name.as_str()) {
        return Lookup { stand_ins: code!(), import: code!(type #alias = #path;), check: code!() };
    }
    let stand_in = code!(type #alias = __rt::Unmarked;);
    let marked = code_at!(span=> __rt::check::marked::<#alias>(#name, #fix););
    if !call.is_bare() {
        // rustc reports an unknown path well, and at the user's tokens if the alias seems to be one of them.
        let alias = Ident::new(&alias.to_string(), span);
        return Lookup { stand_ins: stand_in, import: code!(use #path as #alias;), check: marked };
    }
    // The macro gives the import something to find. As a pattern, the alias is then the stand-in
    // constant, unless a function hides that and makes it a new variable.
    let (is_function, meant) = (code!(__rt::matches!(true, #alias)), meant.unwrap_or_default());
    let own_name = located(&call.name, Span::mixed_site());
    Lookup {
        stand_ins: code!(#stand_in const #alias: __rt::bool = false;),
        // Rust 1.88 warns of the macro unless it is called.
        import: code!(macro_rules! #own_name { () => {}; } #own_name!(); use #path as #alias;),
        check: code_at!(span=> __rt::check::found::<#alias>(#is_function, #name, #meant); #marked),
    }
}
