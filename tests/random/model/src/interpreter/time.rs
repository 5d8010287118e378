//! Times that were drawn from a range, of which only the bounds are known.

use super::{Context, Scope};
use crate::stage::Cause;
use crate::syntax::{DURATIONS, Expr, Span};
use std::ops::Add;

/// A time or a duration, in milliseconds and rounded up. It is somewhere from `least` to `most`.
#[derive(Clone, Copy, Default, Hash)]
pub struct Millis {
    pub least: i64,
    pub most: i64,
}

impl Millis {
    pub fn exactly(millis: i64) -> Self {
        Self { least: millis, most: millis }
    }

    pub fn map(self, change: impl Fn(i64) -> i64) -> Self {
        Self { least: change(self.least), most: change(self.most) }
    }
}

impl Add<i64> for Millis {
    type Output = Self;

    fn add(self, millis: i64) -> Self {
        self.map(|bound| bound + millis)
    }
}

/// Answers to whether a time has come, for where the bounds leave that open. A call is tried with all of them.
#[derive(Default)]
pub struct Guesses {
    answers: Vec<bool>,
    used: usize,
}

impl Guesses {
    fn take(&mut self) -> bool {
        self.used += 1;
        self.answers.resize(self.used.max(self.answers.len()), false);
        self.answers[self.used - 1]
    }

    /// The next answers to try, depth first.
    pub fn others(&self) -> Option<Self> {
        let last_no = self.answers.iter().rposition(|answer| !answer)?;
        Some(Self { answers: [&self.answers[..last_no], &[true]].concat(), used: 0 })
    }
}

impl Context {
    /// A range that is empty gives its start.
    pub(super) fn duration(&mut self, span: &Span, scope: &Scope) -> Result<Millis, Cause> {
        let mut millis = |expr: &Expr| Ok(i64::from((self.evaluate(expr, scope)? % DURATIONS).abs()));
        let least = millis(&span.start)?;
        Ok(Millis { least, most: span.end().map_or(Ok(least), millis)?.max(least) })
    }

    /// Narrows the bounds to fit the answer.
    pub(super) fn has_come(&mut self, time: &mut Millis) -> bool {
        let has_come = self.now >= time.most || self.now >= time.least && self.guesses.take();
        if has_come {
            time.most = time.most.min(self.now);
        } else {
            time.least = time.least.max(self.now + 1);
        }
        has_come
    }
}
