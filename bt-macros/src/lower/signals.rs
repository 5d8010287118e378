//! Which signals an observer's condition depends on, and whether those are all it depends on.

use super::Lowering;
use super::conditions::key;
use super::sites::Site;
use crate::arena::Id;
use crate::ast::{Cond, Guard, KeyTest};
use crate::quoting::balanced;
use crate::tokens::{Code, mentions, name_of};
use proc_macro2::TokenStream;

/// An expression that gives `Signals<#stamps>`.
#[derive(Clone)]
pub struct Source {
    pub read: TokenStream,
    pub stamps: TokenStream,
    /// The user's tokens in it.
    pub uses: TokenStream,
    /// Whether it reads the same wherever it is written, and cannot fail.
    pub is_plain: bool,
}

pub struct Sources {
    pub list: Vec<Source>,
    /// Set if the condition is known to read something that has no signal.
    pub is_polled: bool,
}

impl Lowering<'_> {
    pub(super) fn sources(&mut self, guard: &Guard) -> Sources {
        let cx = &self.tree.context.name;
        let can_drift = |code: &Code| code.has_calls() || mentions(code.raw()).contains(&name_of(cx));
        let waker = code!(__waker);
        let one_stamp = |read, place: &Code| Source {
            read: if place.has_calls() { code!(#read.behind_call()) } else { read },
            stamps: code!([__rt::Stamp; 1]),
            uses: code!(#place,),
            is_plain: place.is_field_of(cx),
        };
        // An `observe` list is trusted to cover whatever brings no signals of its own.
        let is_listed = guard.observe.is_some();
        let listed = guard.observe.iter().flatten();
        let mut list: Vec<_> =
            listed.map(|place| one_stamp(code_at!(place.span()=> __rt::signal(&(#place), #waker)), place)).collect();
        let mut has_gaps = false;
        for (index, operand) in guard.watched().operands().into_iter().enumerate() {
            match operand {
                Cond::Leaf(call) => {
                    has_gaps |= call.arguments.iter().any(can_drift);
                    let (alias, cx) = (self.alias(call), self.context_at(call.name.span()));
                    let trust = is_listed.then(|| code!(.trusted()));
                    let read = code_at!(call.name.span()=> <#alias>::signals(#cx, #waker) #trust);
                    list.push(Source {
                        read,
                        stamps: code!(<#alias as __rt::Leaf>::Stamps),
                        uses: code!(),
                        is_plain: true,
                    });
                }
                // An earlier operand may be what makes `cx.squad[0].hp` safe to evaluate.
                Cond::Key(place, _) if index > 0 && place.has_calls() => has_gaps = true,
                Cond::Key(place, KeyTest::Exists) => {
                    let key = key(place);
                    list.push(one_stamp(
                        code_at!(place.span()=> __rt::presence(#key).__refined().signal(#waker)),
                        place,
                    ));
                }
                Cond::Key(place, KeyTest::Equals(other) | KeyTest::Greater(other)) => {
                    has_gaps |= can_drift(other);
                    let key = key(place);
                    list.push(one_stamp(code!(__rt::signal(#key, #waker)), place));
                }
                _ => has_gaps = true,
            }
        }
        let is_polled = has_gaps && !is_listed || guard.polling_rate.is_some();
        if is_polled && guard.retrigger.is_none() {
            list.clear();
        }
        Sources { list, is_polled }
    }

    /// Defines a site that reads each source once. Returns its path, and the type of its stamps.
    pub(super) fn signals_site(
        &mut self,
        id: Id,
        purpose: &str,
        uses: TokenStream,
        sources: &Sources,
    ) -> (TokenStream, TokenStream) {
        let mut seen = std::collections::BTreeSet::new();
        let distinct = sources.list.iter().filter(|source| seen.insert(source.read.to_string()));
        let distinct: Vec<_> = distinct.map(|source| (source.read.clone(), source.stamps.clone())).collect();
        let both = |(left, ours): (TokenStream, TokenStream), (right, theirs): (TokenStream, TokenStream)| {
            (code!(#left.and(#right)), code!((#ours, #theirs)))
        };
        let Some((read, stamps)) = balanced(&distinct, &both) else { return (code!(__rt::no_signals), code!(())) };
        let polled = sources.is_polled.then(|| code!(.polled()));
        let site = Site { node: id, purpose, uses, body: code!(__rt::Ok(#read #polled)) };
        let (waker, signals) =
            (code!(__waker: __rt::Option<&__rt::Waker>), code!(__rt::Fallible<__rt::Signals<#stamps>>));
        (self.site(&site, &code!(&), &waker, &signals), stamps)
    }
}
