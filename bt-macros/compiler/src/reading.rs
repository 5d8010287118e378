//! Code that reads what user code returned. `bt_runtime`'s `read` module explains the `&`s.

use crate::tokens::is_punct;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};

/// How a `bool` or an `Option` is read.
#[derive(Clone, Copy)]
pub enum Mode {
    Usual,
    AsValue,
    Inline,
}

/// How many `Result`s and `Poll`s may wrap a value.
pub const LAYERS: usize = 3;

pub struct Reader<'a> {
    /// The name that an error gets.
    pub node: &'a str,
    pub span: Span,
    /// How many layers, from the outermost, have an `Err` that cannot borrow. Of the others only the text is kept.
    pub static_layers: usize,
}

impl<'a> Reader<'a> {
    pub fn new(node: &'a str, span: Span) -> Self {
        Self { node, span, static_layers: LAYERS }
    }

    /// An `Outcome`, from an action's return value.
    pub fn outcome(&self, returned: &TokenStream, mode: Mode, layers: usize) -> TokenStream {
        let mode = match mode {
            Mode::Usual => code!(Usual),
            Mode::AsValue => code!(AsValue),
            Mode::Inline => code!(Inline),
        };
        let mut read =
            code_at!(self.span=> (&&&__rt::read::reading::<__rt::read::#mode, _>(&__returned)).__read(__returned));
        for layer in (0..layers).rev() {
            let error = self.error(layer);
            read = code_at!(self.span=> match (&__rt::read::of(&__returned)).__peel(__returned) {
                __rt::read::Peeled::Ready(__returned) => #read,
                __rt::read::Peeled::Pending => __rt::Outcome::Running,
                __rt::read::Peeled::Err(__error) => __rt::read::failed(#error),
            });
        }
        code!({ let __returned = #returned; #read })
    }

    /// A `Fallible<#ty>`, from a condition's or a hook's return value.
    pub fn answer(&self, returned: &TokenStream, ty: &TokenStream) -> TokenStream {
        let error = self.error(0);
        code_at!(self.span=> __rt::read::answer::<#ty, _>(#returned).map_err(|__error| #error))
    }

    /// `statements`, with each `?` among the user's tokens in them ending the node with the error.
    pub fn propagating(&self, statements: TokenStream, uses: &TokenStream) -> TokenStream {
        let written: Vec<_> = uses.clone().into_iter().collect();
        if !has_question_mark(uses) || crate::parse::is_too_intricate(&written) {
            return statements;
        }
        let Ok(mut block) = syn::parse2::<syn::Block>(code!({ #statements })) else { return statements };
        Propagate(self.node).visit_block_mut(&mut block);
        block.stmts.iter().map(ToTokens::to_token_stream).collect()
    }

    /// A `ControlFlowError`, from an `Err` named `__error`.
    pub fn error(&self, layer: usize) -> TokenStream {
        let node = self.node;
        let of = if layer < self.static_layers { code!(of) } else { code!(of_borrowed) };
        code_at!(self.span=> (&&&&&__rt::read::#of(&__error)).__error(#node, __error))
    }
}

pub fn has_question_mark(tokens: &TokenStream) -> bool {
    tokens.clone().into_iter().any(|token| {
        is_punct(&token, '?') || matches!(token, TokenTree::Group(group) if has_question_mark(&group.stream()))
    })
}

/// Spells `?` out, for the node of this name. `From` could not keep the error as a leaf's is kept.
struct Propagate<'a>(&'a str);

impl VisitMut for Propagate<'_> {
    fn visit_expr_mut(&mut self, expression: &mut syn::Expr) {
        // A `?` in one of these leaves only that.
        if matches!(expression, syn::Expr::Closure(_) | syn::Expr::Async(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expression);
        if let syn::Expr::Try(syn::ExprTry { expr: tried, question_token, .. }) = expression {
            let span = question_token.span;
            // Around an argument, the parentheses that `?` needed would get a warning.
            let tried = if let syn::Expr::Paren(parenthesised) = &**tried { &parenthesised.expr } else { &*tried };
            let error = Reader::new(self.0, span).error(0);
            *expression = syn::Expr::Verbatim(code_at!(span=> (match __rt::read::tried(#tried) {
                __rt::Ok(__value) => __value,
                __rt::Err(__error) => return __rt::read::Raise::raise(#error),
            })));
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// The type of the value that `returned` is read as.
pub fn value_type(returned: &TokenStream, mode: Mode, layers: usize) -> (TokenStream, TokenStream) {
    let mut aliases = code!(type __Layer0 = #returned;);
    for layer in 0..layers {
        let (outer, inner) = (ident!("__Layer{layer}"), ident!("__Layer{}", layer + 1));
        aliases.extend(code!(type #inner = <#outer as __rt::read::Inner<{ __rt::read::Of::<#outer>::WRAPS }>>::Type;));
    }
    let last = ident!("__Layer{layers}");
    let decides = if matches!(mode, Mode::Usual) { code!(DECIDES) } else { code!(DECIDES_AS_VALUE) };
    (aliases, code!(<#last as __rt::read::Value<{ __rt::read::Of::<#last>::#decides }>>::Type))
}
