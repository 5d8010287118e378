use alloc::format;
use alloc::string::{String, ToString};
use core::fmt;
use rquickjs::{Coerced, Ctx, Value};

/// Why a JavaScript file could not be loaded, or why it failed its node.
///
/// It prints as `file:line: message`. A node's [`ControlFlowError`](bt_core::ControlFlowError) has it as
/// its source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JsError {
    /// The path that the script was loaded from, or the name that it was compiled under.
    pub file: String,
    /// The line, from 1, if the mistake has one.
    pub line: Option<u32>,
    /// What went wrong.
    pub message: String,
}

impl JsError {
    pub(super) fn new(file: &str, message: impl fmt::Display) -> Self {
        Self { file: file.into(), line: None, message: message.to_string() }
    }

    /// Takes the pending exception, if that is what `error` stands for.
    pub(super) fn catch(file: &str, ctx: &Ctx<'_>, error: rquickjs::Error) -> Self {
        match error {
            rquickjs::Error::Exception => Self::thrown(file, ctx.catch()),
            error => Self::new(file, error),
        }
    }

    pub(super) fn thrown(file: &str, value: Value<'_>) -> Self {
        // With no memory left for an error object, QuickJS throws `null`.
        if value.is_null() {
            return Self::new(file, "out of memory, or it threw null");
        }
        let stack = value.as_exception().map(|error| error.stack().unwrap_or_default());
        let text = value.get::<Coerced<String>>().map_or_else(|_| "a value that is not text".into(), |text| text.0);
        // Reading the value may have thrown in its turn.
        value.ctx().catch();
        match stack {
            Some(stack) => Self { line: innermost_line(file, &stack), ..Self::new(file, text) },
            None => Self::new(file, format_args!("it threw {text}")),
        }
    }

    pub(super) fn is_out_of_memory(&self) -> bool {
        self.message.contains("out of memory")
    }
}

/// Frames end with `file:line:column`, some in parentheses.
fn innermost_line(file: &str, stack: &str) -> Option<u32> {
    let markers = [format!("({file}:"), format!("at {file}:")];
    stack.lines().find_map(|frame| {
        let (_, place) = markers.iter().find_map(|marker| frame.rsplit_once(marker))?;
        place.split([':', ')']).next()?.parse().ok()
    })
}

impl fmt::Display for JsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

impl core::error::Error for JsError {}
