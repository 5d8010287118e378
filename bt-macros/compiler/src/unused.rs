//! Code for a value that nothing takes. The runtime's module of this name explains the two steps.

use crate::reading::Reader;
use crate::tokens::mentions;
use crate::types::{argument_of, bare, last_segment};
use proc_macro2::{Span, TokenStream};

/// An `Outcome<()>`, from one named `__outcome`. It does not compile if that would lose a failure.
pub fn dropped(span: Span, is_generic: bool) -> TokenStream {
    code_at!(span=> (&&&__rt::unused::dropping::<#is_generic, _>(&__outcome)).__drop(__outcome))
}

/// How to read the results that a value's written type shows.
pub struct Sifting {
    /// An `Outcome<#unread>`, from one named `__outcome`.
    pub outcome: TokenStream,
    pub unread: TokenStream,
    pub can_run: bool,
}

impl Sifting {
    /// `None` if it shows none.
    pub fn of(value: &syn::Type, reader: &Reader) -> Option<Self> {
        let mut walk = Walk { reader, unread: Vec::new(), can_run: false };
        let read = walk.read(value)?;
        let nameable = walk.unread.iter().filter(|ty| !mentions(code!(#ty)).contains("impl"));
        // Behind a pointer, a part needs no size.
        let sized = nameable.filter(|ty| !crate::types::is_unsized(ty));
        let parts = sized.fold(code!(()), |rest, ty| code!((#ty, #rest)));
        Some(Self {
            outcome: code!(__rt::unused::leaving::<#parts>(__rt::unused::then(__outcome, |__part| #read))),
            unread: code!(__rt::unused::Unread<#parts>),
            can_run: walk.can_run,
        })
    }
}

struct Walk<'a> {
    reader: &'a Reader<'a>,
    unread: Vec<&'a syn::Type>,
    can_run: bool,
}

impl<'a> Walk<'a> {
    /// An `Outcome<()>`, from a value of this type named `__part`.
    fn read(&mut self, ty: &'a syn::Type) -> Option<TokenStream> {
        if let Some(result) = last_segment(ty, &["Result", "Status", "Outcome", "Poll", "ControlFlow"]) {
            return Some(self.result(result));
        }
        if let Some(boxed) = argument_of(ty, &["Box"]) {
            let read = self.read(boxed)?;
            let is_slice = matches!(bare(boxed), syn::Type::Slice(_));
            return Some(if is_slice { read } else { code!({ let __part = *__part; #read }) });
        }
        let item = match bare(ty) {
            syn::Type::Tuple(tuple) => return self.tuple(tuple),
            syn::Type::Array(syn::TypeArray { elem, .. }) | syn::Type::Slice(syn::TypeSlice { elem, .. }) => {
                Some(&**elem)
            }
            _ => argument_of(ty, &["Option", "Vec", "VecDeque"]),
        };
        let Some(item) = item else {
            self.unread.push(ty);
            return None;
        };
        self.read(item).map(|read| code!(__rt::unused::each(__part, |__part| #read)))
    }

    fn result(&mut self, result: &'a syn::PathSegment) -> TokenStream {
        self.can_run |= result.ident != "Result" && result.ident != "ControlFlow";
        let syn::PathArguments::AngleBracketed(generic) = &result.arguments else { return self.opened(None) };
        let mut types = generic.args.iter().filter_map(|argument| match argument {
            syn::GenericArgument::Type(ty) => Some(ty),
            _ => None,
        });
        let inside = types.nth(usize::from(result.ident == "ControlFlow")).and_then(|ty| self.read(ty));
        self.opened(inside)
    }

    fn opened(&self, inside: Option<TokenStream>) -> TokenStream {
        let (inside, error) = (inside.unwrap_or(code!(__rt::DONE)), self.reader.error(0));
        code_at!(self.reader.span=> match (&__rt::read::of(&__part)).__open(__part) {
            __rt::Ok(__outcome) => __rt::unused::then(__outcome, |__part| #inside),
            __rt::Err(__error) => __rt::read::failed(#error),
        })
    }

    fn tuple(&mut self, tuple: &'a syn::TypeTuple) -> Option<TokenStream> {
        let reads = tuple.elems.iter().enumerate().filter_map(|(index, ty)| {
            let (index, read) = (syn::Index::from(index), self.read(ty)?);
            Some(code!({ let __part = __part.#index; #read }))
        });
        let reads: Vec<_> = reads.collect();
        (!reads.is_empty()).then(|| code!(__rt::unused::worst([#(#reads),*])))
    }
}
