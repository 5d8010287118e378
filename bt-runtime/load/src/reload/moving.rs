//! One agent's move to an edited tree.
//!
//! Its snapshot is carried as that of a save would be, but says only where each value is. So the move is worked out in
//! full before any of the user's code runs, and the old tree is still whole for the clean-up that the new one lacks.

use crate::machine::code::Index;
use crate::machine::{Bridge, Code, Instance};
use crate::snapshot::{Purpose, Whole};
use crate::types::{Context, Ty};
use bt_core::machine::{Frame, Reply, corrupt};
use bt_save::__private::Collector;
use bt_save::format::{Transfer, transfer};
use bt_save::model::Slot;
use std::sync::Arc;

/// The node of the old plan that has a value, and its slot there.
type Origin = (u32, Slot);

impl<C: Context> Code<C> {
    /// Whether its types are the same as those of another version, which numbers them differently.
    pub fn shares(
        &self,
        ours: impl IntoIterator<Item = Ty>,
        other: &Self,
        theirs: impl IntoIterator<Item = Ty>,
    ) -> bool {
        let (our_types, their_types) = (&self.tables.types, &other.tables.types);
        let mut theirs = theirs.into_iter();
        ours.into_iter().all(|ty| theirs.next().is_some_and(|other| our_types.is_same(ty, their_types, other)))
            && theirs.next().is_none()
    }
}

impl<C: Context> Instance<C> {
    /// Gives the new agent and its strays, or `None` while clean-up of the old tree has to go on.
    pub fn move_to<'c>(
        &mut self,
        code: &Arc<Code<C>>,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) -> Option<(Self, Vec<Self>)> {
        Whole::with(&Arc::clone(&self.code), Purpose::Reloading, |old| {
            Whole::with(code, Purpose::Reloading, |new| {
                let origins = loop {
                    match self.transfer(old, new) {
                        Transfer::Ready(origins) => break origins,
                        Transfer::Blocked(nodes) => self.abandon_all(old, &nodes, cx, host, frame)?,
                    }
                };
                let values = origins.filter_map(|_, _, (node, slot)| {
                    let (code, path, node) = old.loaded(node);
                    Some(self.within_mut(path).store.take(&code.place(node, slot)?, code))
                });
                Some(Self::restored(code, new, values))
            })
        })
    }

    fn transfer(&self, old: &Whole<'_, C>, new: &Whole<'_, C>) -> Transfer<Origin> {
        let mut out = Collector::new(&old.plan);
        self.collect(old, &mut out);
        let suits = |&(node, slot): &Origin, home, home_slot| {
            let ((from, _, node), (to, _, home)) = (old.loaded(node), new.loaded(home));
            from.shares(from.type_in(node, slot), to, to.type_in(home, home_slot))
        };
        let fits = |home, position, &(node, _): &Origin| {
            let ((_, path, node), (to, _, home)) = (old.loaded(node), new.loaded(home));
            to.fits(home, position, self.within(path).bound(node))
        };
        let origins = out.finish().filter_map(|node, slot, _| Some((node, slot)));
        transfer(&old.plan, origins, &new.plan, &suits, &fits).unwrap_or_else(|_| corrupt())
    }

    /// Gives each node a step of its halt, unless one inside it has not ended. `None` until all have.
    fn abandon_all<'c>(
        &mut self,
        old: &Whole<'_, C>,
        nodes: &[u32],
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) -> Option<()> {
        let mut pending = None;
        for &node in nodes {
            let (_, path, local) = old.loaded(node);
            let must_wait = pending.is_some_and(|pending| old.plan.outline().within(node).contains(&pending));
            if must_wait || self.abandon(path, local, cx, host, frame) == Reply::Running {
                pending = Some(node);
            }
        }
        pending.is_none().then_some(())
    }

    /// Goes down through each tree on the path, so that its `#[on_error]` listens.
    fn abandon<'c>(
        &mut self,
        path: &[Index],
        node: u32,
        cx: &mut C::At<'c>,
        host: &mut Bridge<'_, C::At<'c>>,
        frame: &mut Frame<'_>,
    ) -> Reply {
        self.act(cx, host.for_subtree(), frame, |acting| {
            let Some((&next, rest)) = path.split_first() else { return acting.abandon(node) };
            let subtree = acting.store.subtrees[next].as_loaded_mut().unwrap_or_else(|| corrupt());
            subtree.abandon(rest, node, acting.cx, acting.host, acting.frame)
        })
    }
}
