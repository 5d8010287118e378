//! What only rustc can tell about a tree, since it depends on leaves and subtrees. Each is a constant, so code for
//! what a tree does not use is never compiled.

use super::Emitter;
use crate::check::Property;
use crate::ir::{Fact, NodeId};
use crate::kinds::Kind;
use crate::quoting::{balanced, number};
use crate::traits::{self, Own};
use proc_macro2::{Ident, TokenStream};
use std::collections::{BTreeMap, BTreeSet};

impl Emitter<'_, '_> {
    pub(super) fn traits(&self) -> TokenStream {
        // In the order of the nodes, since rustc reports mistakes in the order in which it meets the aliases.
        let (mut order, mut uses) = (Vec::new(), BTreeMap::new());
        for id in self.layout.ids() {
            let tests = self.layout[id].node.conditions().into_iter().flat_map(|cond| cond.calls());
            for callee in tests.map(|call| self.alias(call)).chain(self.is_call(id).then(|| self.node_alias(id))) {
                *uses.entry(callee).or_insert_with_key(|callee| {
                    order.push(callee.clone());
                    0_usize
                }) += 1;
            }
        }
        let callees = order
            .iter()
            .map(|callee| (callee, uses[callee]))
            .map(|(callee, count)| code!((<#callee as __rt::Leaf>::TRAITS, #count)));

        let Own { arms, is_random, can_err, lingers, protects, cleans_up } = traits::own(self.layout, self.program);
        let renews = self.is_loaded().map(|is_loaded| {
            code!(
                const __RENEWS: __rt::bool = ::core::cfg!(#is_loaded) && __TRAITS.cleans_up;
            )
        });
        let (node_count, regions) = (number(self.layout.ids().len()), number(self.layout.regions().count()));
        code! {
            const __TRAITS: __rt::Traits = __rt::Traits {
                arms: #arms, is_random: #is_random, can_err: #can_err, lingers: #lingers, protects: #protects, cleans_up: #cleans_up,
                nodes: #node_count, regions: #regions, ..__rt::Traits::NONE
            }.with(&[#(#callees),*]);
            const __CAN_ERR: __rt::bool = __TRAITS.can_err;
            const __LINGERS: __rt::bool = __TRAITS.lingers;
            const __PROTECTS: __rt::bool = __TRAITS.protects;
            #renews
        }
    }

    /// What the tree is as a node of another: the items of its `impl Leaf`.
    pub(super) fn traits_as_node(&self) -> TokenStream {
        let can_run =
            if traits::waits(self.layout) { code!(true) } else { self.of_callees(NodeId::ROOT, code!(CAN_RUN), false) };
        let body = NodeId::ROOT.first_child();
        let is_test =
            if crate::lower::may_be_test(self.layout, body) { self.fact(Fact::IsTest(body)) } else { code!(false) };
        let conditions = self.checked.repeats.when_resumed.iter();
        let tests: Vec<_> = conditions
            .map(|condition| condition.map_or(code!(true), |(id, property)| self.property(id, property)))
            .collect();
        let repeats_move = balanced(&tests, &|left, right| code!((#left || #right)))
            .map(|test| code!(const REPEATS_MOVE: __rt::bool = #test;));
        code! {
            const TRAITS: __rt::Traits = __TRAITS.as_subtree();
            const CAN_RUN: __rt::bool = #can_run;
            const IS_TEST: __rt::bool = #is_test;
            #repeats_move
        }
    }

    pub(super) fn property(&self, id: NodeId, property: Property) -> TokenStream {
        let constant = match property {
            Property::IsAsync => code!(IS_ASYNC),
            Property::Arms => code!(TRAITS.arms),
            Property::RepeatsMove => code!(REPEATS_MOVE),
        };
        let callee = self.node_alias(id);
        code!(<#callee as __rt::Leaf>::#constant)
    }

    /// Whether it is a leaf, a control node, a script or a subtree call.
    fn is_call(&self, id: NodeId) -> bool {
        let kind = &self.layout[id].node.kind;
        kind.call().is_some() || matches!(kind, Kind::Script)
    }

    /// Whether a constant of `Leaf` holds for all that a node calls, or else for any.
    fn of_callees(&self, id: NodeId, constant: TokenStream, of_all: bool) -> TokenStream {
        join(self.layout.within(id).filter(|&id| self.is_call(id)).map(|id| self.node_alias(id)), &constant, of_all)
    }

    pub(super) fn fact(&self, fact: Fact) -> TokenStream {
        match fact {
            Fact::Resumes => code!(__H::RESUMES),
            Fact::Lingers => code!(__LINGERS),
            Fact::Renews => code!(__RENEWS),
            Fact::Protects => code!(__PROTECTS),
            Fact::Arms(id) if !self.layout[id].slots.is_empty() => code!(true),
            Fact::Arms(id) => self.of_callees(id, code!(TRAITS.arms), false),
            Fact::IsTest(id) => self.of_callees(id, code!(IS_TEST), true),
            Fact::CanRun(id) => self.of_callees(id, code!(CAN_RUN), false),
            Fact::HasSignals(site) => {
                let stamps = self.stamps_type(site);
                code!(<#stamps as __rt::Stamps>::ANY)
            }
            Fact::Hears(id) => {
                let calls = self.layout[id]
                    .node
                    .conditions()
                    .into_iter()
                    .last()
                    .into_iter()
                    .flat_map(|watched| watched.calls());
                join(calls.map(|call| self.alias(call)), &code!(HEARS), false)
            }
        }
    }
}

fn join(callees: impl Iterator<Item = Ident>, constant: &TokenStream, of_all: bool) -> TokenStream {
    let distinct: BTreeSet<_> = callees.collect();
    let tests: Vec<_> = distinct.iter().map(|callee| code!(<#callee as __rt::Leaf>::#constant)).collect();
    let operator = if of_all { code!(&&) } else { code!(||) };
    balanced(&tests, &|left, right| code!((#left #operator #right))).unwrap_or(code!(#of_all))
}
