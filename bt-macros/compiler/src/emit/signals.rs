//! The sites that read an observer's signals.

use super::Emitter;
use super::conditions::key;
use super::sites::Function;
use crate::ir::{Signals, Site, SiteId, Source};
use crate::quoting::balanced;
use proc_macro2::TokenStream;

impl Emitter<'_, '_> {
    /// An expression that gives a source's `Signals`, and the type of their stamps.
    fn source(&self, source: Source) -> (TokenStream, TokenStream) {
        let read = match source {
            Source::Listed(place) => code_at!(place.span()=> __rt::signal(&(#place), __waker)),
            Source::Key(place) => Some(key(place)).map(|key| code!(__rt::signal(#key, __waker))).unwrap_or_default(),
            Source::Presence(place) => {
                let key = key(place);
                code_at!(place.span()=> __rt::presence(#key).__refined().signal(__waker))
            }
            Source::Condition { call, is_trusted } => {
                let (leaf, cx) = (self.alias(call), self.context_at(call.name.span()));
                let trust = is_trusted.then(|| code!(.trusted_unless(<#leaf as __rt::Leaf>::IS_VOLATILE)));
                return (
                    code_at!(call.name.span()=> <#leaf>::signals(#cx, __waker) #trust),
                    code!(<#leaf as __rt::Leaf>::Stamps),
                );
            }
        };
        let behind_call = source.place().filter(|place| place.has_calls()).map(|_| code!(.behind_call()));
        (code!(#read #behind_call), code!([__rt::Stamp; 1]))
    }

    fn read_signals(&self, signals: &Signals) -> (TokenStream, TokenStream) {
        let sources: Vec<_> = signals.sources.iter().map(|&source| self.source(source)).collect();
        let both = |(left, ours): (TokenStream, TokenStream), (right, theirs): (TokenStream, TokenStream)| {
            (code!(#left.and(#right)), code!((#ours, #theirs)))
        };
        let (read, stamps) = balanced(&sources, &both).unwrap_or((code!(__rt::Signals::<()>::UNREADABLE), code!(())));
        let polled = signals.is_polled.then(|| code!(.polled()));
        (code!(#read #polled), stamps)
    }

    pub(super) fn stamps_type(&self, site: SiteId) -> TokenStream {
        if let Site::Signals(signals) = &self.program.sites[&site] { self.read_signals(signals).1 } else { code!(()) }
    }

    pub(super) fn signals_site(&self, id: SiteId, signals: &Signals) -> TokenStream {
        let (places, (read, stamps)) =
            (signals.sources.iter().filter_map(|source| source.place()), self.read_signals(signals));
        let function = Function::query(code!(#(#places,)*), &code!(__rt::Signals<#stamps>), code!(__rt::Ok(#read)));
        self.function(id, &code!(&), &code!(__waker: __rt::Option<&__rt::Waker>), &function)
    }

    /// The signals of a site, with any error in reading them left for the next look to report.
    pub(super) fn peek(&self, site: SiteId) -> TokenStream {
        let name = self.site_name(site);
        code!(__rt::peek(Self::#name, __run, __kept, __cx, __rt::None))
    }

    /// The same in a tick, which leaves its waker with them.
    pub(super) fn watch(&self, site: SiteId) -> TokenStream {
        let name = self.site_name(site);
        code!(__rt::peek(Self::#name, __run, __kept, __cx, __frame.input.given_waker()))
    }
}
