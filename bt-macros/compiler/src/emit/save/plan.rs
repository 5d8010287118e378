//! The table of the tree's structure.

use super::{Emitter, text};
use crate::ast::{Manner, Order, Parallel, Repeat};
use crate::emit::names::{self, node_number};
use crate::ir::NodeId;
use crate::kinds::{Kind, Stopping};
use crate::quoting::number;
use crate::tokens::Code;
use proc_macro2::{Literal, TokenStream};

impl Emitter<'_, '_> {
    pub(super) fn plan(&self) -> TokenStream {
        let nodes = self.layout.ids().map(|id| self.planned(id));
        let leaves = self.aliases.borrow().leaves.clone();
        code! {
            static __PLAN: __rt::save::Plan = __rt::save::Plan {
                metadata: &__METADATA,
                nodes: &[#(#nodes),*],
                leaves: &[#(<#leaves as __rt::Leaf>::METADATA),*],
            };
        }
    }

    fn planned(&self, id: NodeId) -> TokenStream {
        let entry = &self.layout[id];
        let (parent, children) =
            (node_number(entry.parent.unwrap_or(id)), entry.children.iter().copied().map(node_number));
        let (role, text) = (self.role(id), text::of(self.layout, id));
        // A period that errs fails the node before it can be armed.
        let always_arms = entry.arms()
            && match &entry.node.kind {
                Kind::Guard(guard) => {
                    guard.polling_rate.iter().chain(&guard.retry_after).all(|period| period.duration_nanos().is_some())
                }
                Kind::Cooldown { period, .. } => period.duration_nanos().is_some(),
                _ => false,
            };
        let (arms, fails) =
            (always_arms.then(|| code!(.always_arms())), (!entry.may.succeed).then(|| code!(.never_succeeds())));
        code!(__rt::save::Node::new(#parent, &[#(#children),*], __rt::save::Role::#role, #text) #arms #fails)
    }

    fn role(&self, id: NodeId) -> TokenStream {
        let entry = &self.layout[id];
        let threshold = |written: &Option<Code>| {
            let (constant, all) = (names::threshold(id), number(entry.children.len()));
            if written.is_some() { code!(#constant) } else { code!(#all) }
        };
        let parallel = |written: &Option<Code>, wait_all: bool| {
            let threshold = threshold(written);
            code!(Parallel { threshold: #threshold, wait_all: #wait_all })
        };
        let called = |role: TokenStream| {
            let alias = self.node_alias(id);
            code!(#role.provided(<#alias as __rt::Leaf>::CAN_RUN))
        };
        match &entry.node.kind {
            Kind::Success | Kind::Failure | Kind::Test(_) | Kind::Value(_) | Kind::Invalid(_) => code!(Instant),
            Kind::Inline(_) if entry.row.stop == Stopping::Never => code!(Instant),
            Kind::Running | Kind::Wait(_) | Kind::WaitUntil(_) | Kind::Inline(_) => code!(Leaf),
            Kind::Leaf(_) => called(code!(Leaf)),
            Kind::Script => code!(Unsavable("a script")),
            Kind::Dynamic { .. } => code!(Unsavable("a `dyn(..)`")),
            Kind::Subtree(_) => {
                let subtree = super::access(&self.node_alias(id));
                code!(Subtree(#subtree.plan))
            }
            Kind::Control(_) => called(code!(Control)),
            Kind::Try { .. } => code!(Unsavable("a `try`")),
            Kind::Sequence { manner: Manner::Resume | Manner::Uninterruptible, .. } => {
                code!(Unsavable("a sequence with its own place"))
            }
            Kind::Finally(_) => code!(Enclosure),
            Kind::Sequence { threshold: written, .. } => {
                let threshold = threshold(written);
                code!(Sequence { threshold: #threshold })
            }
            Kind::Selector(Order::Written | Order::Reactive) => {
                let returns = entry.children.iter().rev().skip(1).any(|&child| self.layout[child].may_be_armed());
                code!(Selector { returns: #returns })
            }
            Kind::Selector(_) => code!(Ranked),
            Kind::Parallel(Parallel::Threshold { threshold, wait_all }) => parallel(threshold, *wait_all),
            Kind::Parallel(Parallel::Join { wait_all }) => parallel(&None, *wait_all),
            Kind::Parallel(Parallel::Race) => code!(Race),
            Kind::Loop(repeat, _) => {
                let literal = match repeat {
                    Repeat::Times(count) | Repeat::Retry { attempts: count, .. } => count.integer(),
                    _ => None,
                };
                let count = literal.and_then(|count| u64::try_from(count).ok()).map(Literal::u64_unsuffixed);
                let count = count.map_or(code!(__rt::None), |count| code!(__rt::Some(#count)));
                code!(Loop { count: #count })
            }
            Kind::Root | Kind::Decision(_) | Kind::Switch { .. } | Kind::Guard(_) | Kind::Cooldown { .. } => {
                code!(Branch)
            }
            Kind::Inverter | Kind::AlwaysSuccess | Kind::AlwaysFailure | Kind::Timeout(_) => {
                code!(Branch)
            }
        }
    }
}
