//! Nodes around one child that run it once.

use super::{Context, FAILED, Live, Scope};
use crate::stage::{Cause, Outcome};
use crate::syntax::{After, Span};
use crate::values::UNIT;
use std::task::Poll::{Pending, Ready};
use std::task::ready;

pub fn invert(result: Result<i32, Cause>) -> Result<i32, Cause> {
    match result {
        Ok(_) => Err(Cause::Plain),
        Err(Cause::Error(_)) => result,
        Err(_) => Ok(UNIT),
    }
}

impl Live<'_> {
    pub(super) fn timeout(&mut self, cx: &mut Context, scope: &Scope, is_entering: bool, duration: &Span) -> Outcome {
        if is_entering {
            self.run.deadline = Some(cx.duration(duration, scope)? + cx.now);
        }
        let is_silent = scope.is_winding_down && !self.has_section_in_line();
        match self.tick_child(0, cx, scope) {
            Pending if !is_silent && !self.has_section() && self.is_overdue(cx) => Ready(Err(Cause::Timeout)),
            outcome => outcome,
        }
    }

    pub(super) fn is_overdue(&mut self, cx: &mut Context) -> bool {
        self.run.deadline.as_mut().is_none_or(|deadline| cx.has_come(deadline))
    }

    pub(super) fn cooldown(
        &mut self,
        cx: &mut Context,
        scope: &Scope,
        is_entering: bool,
        period: &Span,
        after: After,
    ) -> Outcome {
        if is_entering {
            self.run.period = cx.duration(period, scope)?;
            if !cx.has_come(&mut self.ready_at) {
                self.arm(cx, false);
                return FAILED;
            }
        }
        let result = ready!(self.tick_child(0, cx, scope));
        if matches!((after, result), (After::Any, _) | (After::Success, Ok(_)) | (After::Failure, Err(_))) {
            self.ready_at = self.run.period + cx.now;
        }
        let is_ready = cx.has_come(&mut self.ready_at);
        self.arm(cx, is_ready);
        Ready(result)
    }
}
