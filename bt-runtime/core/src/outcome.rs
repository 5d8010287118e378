use crate::ControlFlowError;
use core::fmt;

/// How a node stands after a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// Not finished: it is resumed in the next tick.
    Running,
    /// Finished, and it worked.
    Success,
    /// Finished, and it did not work.
    Failure,
}

impl From<bool> for Status {
    #[inline]
    fn from(succeeded: bool) -> Self {
        if succeeded { Self::Success } else { Self::Failure }
    }
}

impl From<Status> for bool {
    #[inline]
    fn from(status: Status) -> Self {
        status == Status::Success
    }
}

/// A [`Status`] with the value of a success or the reason for a failure.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome<T = ()> {
    /// Not finished.
    Running,
    /// Finished with a value.
    Success(T),
    /// Finished without one.
    Failure(Failure),
}

impl<T> Outcome<T> {
    /// The status alone.
    #[inline]
    pub const fn status(&self) -> Status {
        match self {
            Self::Running => Status::Running,
            Self::Success(_) => Status::Success,
            Self::Failure(_) => Status::Failure,
        }
    }

    /// Whether it is [`Outcome::Running`].
    #[inline]
    pub const fn is_running(&self) -> bool {
        matches!(self, Self::Running)
    }

    /// Whether it is [`Outcome::Success`].
    #[inline]
    pub const fn is_success(&self) -> bool {
        matches!(self, Self::Success(_))
    }

    /// Whether it is [`Outcome::Failure`].
    #[inline]
    pub const fn is_failure(&self) -> bool {
        matches!(self, Self::Failure(_))
    }

    /// Whether it is a failure that a `timeout` decided.
    #[inline]
    pub const fn is_timeout(&self) -> bool {
        matches!(self, Self::Failure(failure) if failure.is_timeout())
    }

    /// Whether it is the failure of a run that was stopped.
    #[inline]
    pub const fn is_stopped(&self) -> bool {
        matches!(self, Self::Failure(failure) if failure.is_stopped())
    }

    /// The error that caused a failure, if one did.
    #[inline]
    pub const fn error(&self) -> Option<&ControlFlowError> {
        match self {
            Self::Failure(failure) => failure.error(),
            _ => None,
        }
    }

    /// The value of a success.
    #[inline]
    pub fn success(self) -> Option<T> {
        match self {
            Self::Success(value) => Some(value),
            _ => None,
        }
    }

    /// Changes the value of a success.
    #[inline]
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Outcome<U> {
        match self {
            Self::Running => Outcome::Running,
            Self::Success(value) => Outcome::Success(change(value)),
            Self::Failure(failure) => Outcome::Failure(failure),
        }
    }
}

impl From<Status> for Outcome {
    #[inline]
    fn from(status: Status) -> Self {
        match status {
            Status::Running => Self::Running,
            Status::Success => Self::Success(()),
            Status::Failure => Self::Failure(Failure::new()),
        }
    }
}

impl<T> From<ControlFlowError> for Outcome<T> {
    #[inline]
    fn from(error: ControlFlowError) -> Self {
        Self::Failure(error.into())
    }
}

impl<T> From<Outcome<T>> for bool {
    #[inline]
    fn from(outcome: Outcome<T>) -> Self {
        outcome.is_success()
    }
}

impl<T> From<&Outcome<T>> for bool {
    #[inline]
    fn from(outcome: &Outcome<T>) -> Self {
        outcome.is_success()
    }
}

/// Why a node failed: an ordinary "no", a timeout, a stop or an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure(pub(crate) Reason);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Reason {
    #[default]
    Plain,
    Timeout,
    Stopped,
    Error(ControlFlowError),
}

impl Failure {
    /// An ordinary failure.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        Self(Reason::Plain)
    }

    /// The failure of a `timeout` whose child ran too long.
    #[inline]
    #[must_use]
    pub const fn timeout() -> Self {
        Self(Reason::Timeout)
    }

    /// The failure of a run that [`Tree::stop`](crate::Tree::stop) ended.
    #[inline]
    #[must_use]
    pub const fn stopped() -> Self {
        Self(Reason::Stopped)
    }

    /// Whether the run was stopped.
    #[inline]
    #[must_use]
    pub const fn is_stopped(&self) -> bool {
        matches!(self.0, Reason::Stopped)
    }

    /// Whether a `timeout` decided it.
    #[inline]
    #[must_use]
    pub const fn is_timeout(&self) -> bool {
        matches!(self.0, Reason::Timeout)
    }

    /// The error that caused it, if one did.
    #[inline]
    #[must_use]
    pub const fn error(&self) -> Option<&ControlFlowError> {
        match &self.0 {
            Reason::Error(error) => Some(error),
            _ => None,
        }
    }
}

impl From<ControlFlowError> for Failure {
    #[inline]
    fn from(error: ControlFlowError) -> Self {
        Self(Reason::Error(error))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Reason::Plain => f.write_str("failed"),
            Reason::Timeout => f.write_str("timed out"),
            Reason::Stopped => f.write_str("stopped"),
            Reason::Error(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Failure {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.error()?.source()
    }
}
