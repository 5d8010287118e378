//! Loops. `run.child` counts the iterations that have ended.

use super::decorators::invert;
use super::time::Millis;
use super::{Context, DONE, FAILED, Live, Scope};
use crate::stage::{Cause, Outcome};
use crate::syntax::{COUNTS, Pace, Repeat};
use std::task::Poll::{Pending, Ready};
use std::task::ready;

impl Live<'_> {
    pub(super) fn repeat(
        &mut self,
        cx: &mut Context,
        scope: &Scope,
        is_entering: bool,
        repeat: &Repeat,
        pace: Option<&Pace>,
    ) -> Outcome {
        if is_entering {
            self.run.starts[0] = cx.now;
            if let Some(Pace::Pause { first: span, .. } | Pace::Every(span)) = pace {
                self.run.period = cx.duration(span, scope)?;
            }
            if let Repeat::Times(count) | Repeat::Retry { attempts: count, .. } | Repeat::ForEach(count, _) = repeat {
                self.run.number = cx.evaluate(count, scope)? % COUNTS;
            }
        }
        if !self.run.is_under_way {
            if self.is_waiting(cx) {
                return Pending;
            }
            if let end @ Ready(_) = self.conclusion(cx, scope, repeat) {
                return end;
            }
        }
        loop {
            let began_in_this_tick = !std::mem::replace(&mut self.run.is_under_way, true);
            if began_in_this_tick {
                self.run.starts[1] = cx.now;
            }
            let result = ready!(self.tick_child(0, cx, scope));
            (self.run.results, self.run.is_under_way) = (vec![(0, result)], false);
            self.run.child += 1;
            if let end @ Ready(_) = self.conclusion(cx, scope, repeat) {
                return end;
            }
            self.run.deadline = pace.map(|pace| self.next_start(cx.now, pace));
            if self.is_waiting(cx) || began_in_this_tick || self.parks(scope) {
                return Pending;
            }
        }
    }

    fn is_waiting(&mut self, cx: &mut Context) -> bool {
        if self.is_overdue(cx) {
            self.run.deadline = None;
        }
        self.run.deadline.is_some()
    }

    fn next_start(&mut self, now: i64, pace: &Pace) -> Millis {
        let (period, [entry, start]) = (self.run.period, self.run.starts);
        match pace {
            Pace::Pause { backoff, max, .. } => {
                let pause = period.map(|bound| bound.min(max.unwrap_or(i64::MAX)));
                // No world lasts as long as this cap, which keeps the numbers from overflowing.
                self.run.period = pause.map(|bound| (bound * backoff.unwrap_or(1)).min(1 << 40));
                pause + now
            }
            Pace::Every(_) if period.most == 0 => Millis::exactly(now),
            Pace::Every(_) if period.least == period.most => {
                let earliest = now.max(start + 1);
                Millis::exactly(earliest + (entry - earliest).rem_euclid(period.most))
            }
            // A beat that was drawn is no whole number of milliseconds.
            Pace::Every(_) => Millis {
                least: now.max(entry + period.least * self.run.child as i64),
                most: now.max(start) + period.most,
            },
        }
    }

    /// How the loop ends, if it is done.
    fn conclusion(&self, cx: &mut Context, scope: &Scope, repeat: &Repeat) -> Outcome {
        let last = self.run.results.last().map(|(_, result)| *result);
        let is_used_up = self.run.child == self.run.number as usize;
        let is_done = match (repeat, last) {
            (Repeat::DoWhile(_), None) => false,
            (Repeat::While(cond) | Repeat::DoWhile(cond), _) => !cx.test(cond, scope)?,
            (Repeat::Until(cond), _) => cx.test(cond, scope)?,
            (Repeat::Retry { .. } | Repeat::UntilSuccess, Some(Ok(_))) => true,
            (Repeat::Retry { stops_at_errors: true, .. }, Some(Err(Cause::Error(_)))) => true,
            (Repeat::Times(_) | Repeat::Retry { .. }, _) => is_used_up,
            (Repeat::UntilFailed, Some(failure @ Err(_))) => return Ready(invert(failure)),
            (Repeat::ForEach(..), Some(Err(_))) => true,
            (Repeat::ForEach(..), _) if is_used_up => return DONE,
            (Repeat::ForEach(..) | Repeat::UntilSuccess | Repeat::UntilFailed | Repeat::Forever, _) => false,
        };
        if is_done { last.map_or(FAILED, Ready) } else { Pending }
    }
}
