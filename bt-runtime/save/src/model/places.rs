//! Where a run stands. A snapshot names only the innermost nodes, and the rest follows.

use super::{Facet, Outline, Snapshot};
use alloc::vec::Vec;
use core::ops::Index;

pub struct Places(Vec<Place>);

#[derive(Clone, Copy, Default)]
pub struct Place {
    /// It has been entered and has not ended. It may be in a kept place.
    pub is_active: bool,
    /// Its parent is at it: it is active there, or is entered next.
    pub is_current: bool,
    /// It is, or is in, a `sequence(resume)` that keeps its place.
    pub is_paused: bool,
    /// One of its current children.
    pub child: Option<u32>,
    pub has_several: bool,
}

impl Places {
    pub fn of<V>(outline: &Outline<'_>, snapshot: &Snapshot<V>) -> Self {
        let mut places = alloc::vec![Place::default(); outline.len()];
        for &(node, facet, _) in snapshot.pieces() {
            match facet {
                Facet::Running => places[node as usize].is_active = true,
                Facet::Next => places[node as usize].is_current = true,
                Facet::Kept => places[node as usize].is_paused = true,
                _ => {}
            }
        }
        for node in outline.nodes().rev() {
            let place = &mut places[node as usize];
            place.is_current |= place.is_active && !place.is_paused;
            if let (true, Some(parent)) = (place.is_current, outline.parent(node)) {
                let parent = &mut places[parent as usize];
                parent.has_several |= parent.child.replace(node).is_some();
                parent.is_active = true;
            }
        }
        for node in outline.nodes() {
            let is_paused = outline.parent(node).is_some_and(|parent| places[parent as usize].is_paused);
            places[node as usize].is_paused |= is_paused;
        }
        Self(places)
    }

    pub fn active(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.0).filter(|(_, place)| place.is_active).map(|(node, _)| node)
    }
}

impl Place {
    /// Active with no child that is, as a loop between iterations.
    pub fn is_innermost(self) -> bool {
        self.is_active && self.child.is_none()
    }

    pub fn runs(self) -> bool {
        self.is_active && !self.is_paused
    }
}

impl Index<u32> for Places {
    type Output = Place;

    fn index(&self, node: u32) -> &Place {
        &self.0[node as usize]
    }
}
