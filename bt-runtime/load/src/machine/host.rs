//! The host of a loaded tree. It hides the type of the one around it, so that the interpreter is compiled once.

use crate::translate::Metadata;
use bt_core::machine::{self, Arming, Host, Inspector, Probe, Receipt, Witness};
use bt_core::{ControlFlowError, NodeMetadata};

/// [`Host`], as a trait object.
pub trait AnyHost<Cx> {
    fn hear_error(&mut self, cx: &mut Cx, error: &ControlFlowError, receipt: &mut Receipt);
    fn hear(&mut self, node: u32, probe: Probe<'_>);
    fn is_auditing(&self) -> bool;
    fn is_showing_values(&self) -> bool;
}

impl<Cx, H: Host<Cx>> AnyHost<Cx> for H {
    fn hear_error(&mut self, cx: &mut Cx, error: &ControlFlowError, receipt: &mut Receipt) {
        self.report(cx, error, receipt);
    }

    fn hear(&mut self, node: u32, probe: Probe<'_>) {
        self.trace(node, probe);
    }

    fn is_auditing(&self) -> bool {
        self.audits()
    }

    fn is_showing_values(&self) -> bool {
        self.wants_values()
    }
}

pub struct Bridge<'a, Cx> {
    pub outer: &'a mut dyn AnyHost<Cx>,
    /// The loaded tree that is running.
    pub tree: Option<&'a Metadata>,
    pub is_traced: bool,
    pub propagates: bool,
    /// Whether the call is inside a `sequence(resume)`.
    pub resumes: bool,
}

impl<Cx> Bridge<'_, Cx> {
    #[inline]
    pub fn for_subtree(&mut self) -> Bridge<'_, Cx> {
        Bridge {
            outer: self.outer,
            tree: None,
            is_traced: self.is_traced,
            propagates: self.propagates,
            resumes: self.resumes,
        }
    }
}

impl<Cx> Host<Cx> for Bridge<'_, Cx> {
    const PROPAGATES: bool = true;
    const TRACED: bool = cfg!(feature = "trace");

    #[inline]
    fn propagates(&self) -> bool {
        self.propagates
    }

    #[inline]
    fn loaded_tree(&self) -> Option<&'static NodeMetadata> {
        self.tree.map(|tree| tree.of(0))
    }

    fn report(&mut self, cx: &mut Cx, error: &ControlFlowError, receipt: &mut Receipt) {
        self.outer.hear_error(cx, error, receipt);
    }

    #[inline]
    fn trace(&mut self, node: u32, probe: Probe<'_>) {
        if cfg!(feature = "trace") && self.is_traced {
            self.outer.hear(node, probe);
        }
    }

    #[inline]
    fn audits(&self) -> bool {
        self.is_traced && self.outer.is_auditing()
    }

    #[inline]
    fn wants_values(&self) -> bool {
        self.is_traced && self.outer.is_showing_values()
    }

    fn witness(&mut self, node: u32) -> impl Witness {
        machine::watcher(self, node)
    }
}

pub struct AnyInspector<'a>(pub &'a mut dyn Inspector);

impl Inspector for AnyInspector<'_> {
    fn stopped_at(&mut self, node: u32) {
        self.0.stopped_at(node);
    }

    fn stopping(&mut self, node: u32, top: u32) {
        self.0.stopping(node, top);
    }

    fn keeps(&mut self, sequence: u32, place: u32) {
        self.0.keeps(sequence, place);
    }

    fn observer(&mut self, node: u32, arming: Arming, is_signalled: &dyn Fn(bool) -> bool) {
        self.0.observer(node, arming, is_signalled);
    }

    fn descend(&mut self, node: u32) {
        self.0.descend(node);
    }

    fn ascend(&mut self) {
        self.0.ascend();
    }
}
