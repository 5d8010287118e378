//! Errors as text alone. The viewer keeps no error itself, since nothing says how much memory one holds.

use bt_core::{ControlFlowError, Failure, Outcome};
use bt_trace::TraceKind;
use bt_trace::text::clipped;
use std::string::String;
use std::{error, fmt};

const MOST_BYTES: usize = 4 << 10;

#[derive(Debug)]
struct Message(String);

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl error::Error for Message {}

/// What the page shows for an error.
pub fn text_of(error: &ControlFlowError) -> String {
    error.downcast_ref().map_or_else(|| clipped(MOST_BYTES, format_args!("{error:#}")), |Message(text)| text.clone())
}

/// The same event, holding on to nothing of the program's.
pub fn as_text(kind: &TraceKind) -> TraceKind {
    match kind {
        TraceKind::Erred(error) => {
            TraceKind::Erred(ControlFlowError::new(Message(text_of(error).into_boxed_str().into())))
        }
        TraceKind::Ended(outcome) if outcome.error().is_some() => TraceKind::Ended(Outcome::Failure(Failure::new())),
        kind => kind.clone(),
    }
}
