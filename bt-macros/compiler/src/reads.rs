//! The variables and fields that the user's code plainly reads, as far as its text shows.

use crate::tokens::{self, Code, name_of};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};

/// A variable and some fields: `npc.squad.alarm`.
#[derive(Clone)]
pub struct Read {
    pub written: syn::Expr,
    pub root: Ident,
    pub fields: Vec<String>,
}

impl Read {
    pub fn of(expression: &syn::Expr) -> Option<Self> {
        let (root, fields) = match expression {
            syn::Expr::Path(path) => (path.path.get_ident()?.clone(), Vec::new()),
            syn::Expr::Group(group) => return Self::of(&group.expr),
            syn::Expr::Field(field) => {
                let Self { root, mut fields, .. } = Self::of(&field.base)?;
                fields.push(field.member.to_token_stream().to_string());
                (root, fields)
            }
            _ => return None,
        };
        Some(Self { written: expression.clone(), root, fields })
    }

    pub fn is_variable(&self) -> bool {
        self.fields.is_empty() && !matches!(self.written, syn::Expr::Unary(_))
    }

    /// Whether one is part of the other.
    fn overlaps(&self, other: &Self) -> bool {
        self.fields.iter().zip(&other.fields).all(|(ours, theirs)| ours == theirs)
    }
}

/// `None` if it is unfinished, which rustc will say. An editor must find each token only where it is written.
pub fn parsed(code: &TokenStream) -> Option<syn::Expr> {
    let written: Vec<_> = code.clone().into_iter().collect();
    if crate::editor::is_active() || crate::parse::is_too_intricate(&written) {
        None
    } else {
        syn::parse2(code.clone()).ok()
    }
}

/// What it reads of these variables, each once. A variable that it declares anew is left out.
pub fn reads(mut expression: syn::Expr, variables: &[&Ident]) -> Vec<Read> {
    let mut search = Search::default();
    search.visit_expr_mut(&mut expression);
    let mut texts = std::collections::BTreeSet::new();
    search.found.retain(|Read { written, root, .. }| {
        variables.contains(&root) && !search.declared.contains(&name_of(root)) && texts.insert(tokens::text(written))
    });
    // An attribute may be a `cfg`, under which a field need not exist.
    if search.has_attribute { Vec::new() } else { search.found }
}

#[derive(Default)]
struct Search {
    found: Vec<Read>,
    declared: Vec<String>,
    has_attribute: bool,
}

impl VisitMut for Search {
    fn visit_expr_mut(&mut self, expression: &mut syn::Expr) {
        // `{ header.length }` is how a field of a packed struct is read, and that cannot be borrowed.
        if let syn::Expr::Block(braces) = expression
            && let [syn::Stmt::Expr(only, None)] = &braces.block.stmts[..]
            && Read::of(only).is_some()
        {
            return;
        }
        if let syn::Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) = expression
            && let Some(variable) = Read::of(expr).filter(Read::is_variable)
        {
            return self.found.push(Read { written: expression.clone(), ..variable });
        }
        match Read::of(expression) {
            Some(read) => self.found.push(read),
            None => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let arguments: Vec<_> = call.tokens.clone().into_iter().collect();
        if call.path.is_ident("matches")
            && let Some(mut tested) = parsed(&Code::from(tokens::split(&arguments, ",")[0]).raw())
        {
            self.visit_expr_mut(&mut tested);
        }
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.declared.push(name_of(&pattern.ident));
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_attribute_mut(&mut self, attribute: &mut syn::Attribute) {
        self.has_attribute |= attribute.path().is_ident("cfg");
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// A statement that has rustc warn of each field of the context that is read, and that no source covers.
///
/// A source that is not a plain field of the context may cover anything. `context` is what the statement calls that.
pub fn unobserved(reads: &[Read], sources: &[TokenStream], context: &TokenStream) -> Option<TokenStream> {
    let sources: Vec<_> = sources.iter().map(|source| Read::of(&parsed(source)?)).collect::<Option<_>>()?;
    let is_covered = |read: &&Read| sources.iter().any(|source| source.root != read.root || source.overlaps(read));
    let list = sources.iter().fold(code!(()), |rest, source| {
        let fields = code!(#source).into_iter().skip(1);
        code!((&#context #(#fields)*, #rest))
    });
    let warnings = reads.iter().filter(|read| !is_covered(read)).map(|read| {
        let method = Ident::new("unobserved_field", last_span(&read.written));
        code!(__rt::Observed(#list).#method();)
    });
    let warnings: TokenStream = warnings.collect();
    (!warnings.is_empty() && !sources.is_empty()).then(|| code!(if false { #warnings }))
}

fn last_span(expression: &syn::Expr) -> Span {
    if let syn::Expr::Field(field) = expression { field.member.span() } else { expression.span() }
}

/// Its tokens, with no invisible group around the variable.
impl ToTokens for Read {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        fn write(expression: &syn::Expr, tokens: &mut TokenStream) {
            match expression {
                syn::Expr::Group(group) => write(&group.expr, tokens),
                syn::Expr::Field(syn::ExprField { base, dot_token, member, .. }) => {
                    write(base, tokens);
                    tokens.extend(code!(#dot_token #member));
                }
                variable => variable.to_tokens(tokens),
            }
        }
        write(&self.written, tokens);
    }
}
