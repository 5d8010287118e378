//! The parts of the language that the generator can be told to use or leave out, to narrow a fault down.

use crate::twins::Twin;
use fastrand::Rng;
use std::str::FromStr;

macro_rules! additions {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Addition {
            $($(#[$doc])* $name,)*
        }

        const EACH: &[Addition] = &[$(Addition::$name,)*];
    };
}

additions! {
    /// Sequences that start with tests. Branches are open or shut without them too.
    Tests,
    IsOpen,
    ReactiveSelector,
    ReactiveSequence,
    ReactiveUtility,
    ReactiveSwitch,
    /// Conditions, control nodes and `dyn` trees that take the event, and actions that may fail on it.
    Events,
    Now,
    Notify,
    Resume,
    Let,
    Ranges,
    Every,
    AfterFailure,
    OnExit,
    /// `for_each` over `a..=b`, and over an iterator that is no range.
    ForEach,
    SlowHooks,
    FutureHooks,
    Try,
    Uninterruptible,
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Additions(u32);

impl Additions {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << EACH.len()) - 1);
    /// Those that the trees which are saved may use.
    const SAVED: Self = Self::ALL;

    pub fn has(self, addition: Addition) -> bool {
        self.0 & 1 << addition as u32 != 0
    }

    /// The few of them that the tree with this seed uses.
    pub fn for_seed(self, seed: u64) -> Self {
        let allowed = if Twin::for_seed(seed).is_some() { self } else { Self(self.0 & Self::SAVED.0) };
        let mut rng = Rng::with_seed(seed.rotate_left(32));
        let mut choices: Vec<_> = EACH.iter().copied().filter(|&addition| allowed.has(addition)).collect();
        rng.shuffle(&mut choices);
        choices.into_iter().take(rng.usize(3..12)).collect()
    }
}

impl FromIterator<Addition> for Additions {
    fn from_iter<I: IntoIterator<Item = Addition>>(additions: I) -> Self {
        Self(additions.into_iter().fold(0, |bits, addition| bits | 1 << addition as u32))
    }
}

/// Reads `all`, `none` or a list such as `Try,Stop`. A name after a `-` is taken out: `all,-Resume`.
impl FromStr for Additions {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let named = |name: &str| match name {
            "all" => Ok(Self::ALL),
            "none" => Ok(Self::NONE),
            _ => (EACH.iter().find(|addition| format!("{addition:?}") == name))
                .map(|&addition| Self::from_iter([addition]))
                .ok_or(format!("`{name}` is not `all`, `none` or one of {EACH:?}")),
        };
        list.split(',').try_fold(Self::NONE, |so_far, word| match word.strip_prefix('-') {
            Some(name) => Ok(Self(so_far.0 & !named(name)?.0)),
            None => Ok(Self(so_far.0 | named(word)?.0)),
        })
    }
}
