//! Lets a selector skip a run of branches while none of their signals fires, by one snapshot of each key.

use super::Lowering;
use super::signals::Sources;
use crate::arena::Id;
use crate::ast::Kind;
use crate::flow::Label;
use crate::quoting::number;
use proc_macro2::TokenStream;

/// A run of fewer observers than this is as quick to ask one by one.
const MIN_CACHED_OBSERVERS: usize = 4;

impl Lowering<'_> {
    /// The signals of all observers in a branch, if nothing but those can make one of them look.
    pub(super) fn cacheable_sources(&mut self, branch: Id) -> Option<Sources> {
        let (arena, mut list) = (self.arena, Vec::new());
        if arena[branch].has_subtrees || arena[branch].slots.len() > 2 * MIN_CACHED_OBSERVERS {
            return None;
        }
        for id in arena.within(branch).filter(|&id| arena[id].arms()) {
            let Kind::Guard(guard) = &arena[id].node.kind else { return None };
            let sources = self.sources(guard);
            // A guard that is a whole branch has read its own sources by the time that the branch is passed.
            let can_be_read = id == branch || sources.list.iter().all(|source| source.is_plain);
            if sources.is_polled || guard.retry_after.is_some() || !can_be_read {
                return None;
            }
            list.extend(sources.list);
        }
        Some(Sources { list, is_polled: false })
    }

    /// Skips the branches from `first` to `last` while none of their signals fires. Returns the code
    /// that makes the next tick ask them anyway.
    pub(super) fn skip_if_quiet(
        &mut self,
        first: Id,
        last: Id,
        sources: &Sources,
        [anywhere, past_run]: [Label; 2],
    ) -> TokenStream {
        if sources.list.is_empty() || self.arena[last].slots.end - self.arena[first].slots.start < MIN_CACHED_OBSERVERS
        {
            return code!();
        }
        let uses = sources.list.iter().map(|source| source.uses.clone()).collect();
        let (site, stamps) = self.signals_site(first, "all_signals", uses, sources);
        let (cache, ask) = (self.field(first, "quiet", code!(__rt::Seen<#stamps>)), self.step.flow.label());
        let (counter, end) = (self.counter(first), number(self.arena[last].end));
        // An earlier branch may be what makes `cx.squad[1].hp` safe to read.
        if !sources.list.iter().all(|source| source.is_plain) {
            self.step.flow.jump_if(code!(#counter.node() < #end), ask);
        }
        let is_quiet = code!(!__H::TRACED && { let signals = __rt::peek(state, cx, input.given_waker(), #site); #cache.is_quiet(signals) });
        self.step.flow.jump_unless(is_quiet, ask);
        self.step.flow.jump_if(code!(#counter.node() < #end), anywhere);
        self.step.flow.jump(past_run);
        self.step.flow.place(ask);
        code!(#cache.forget();)
    }
}
