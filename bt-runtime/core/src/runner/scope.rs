//! Runs that cannot change the caller's context.

use super::{Run, Timer};
use crate::{Outcome, Tree};

/// Runs trees on clones of a context, so that their changes never reach the caller and never add up.
///
/// The isolation is as deep as `Clone`: what an `Arc` in the context points to is still shared.
/// A runner is only ever lent, so it cannot leave its scope.
///
/// ```
/// # use bt_runtime::prelude::*;
/// bt! { tree Spend(budget: u32) -> u32 { action(*budget -= 30); yield *budget } }
///
/// let budget = 100;
/// BTreeRunner::scope(&budget, |runner| {
///     assert_eq!(runner.run(&mut Spend::new()), Outcome::Success(70));
///     assert_eq!(runner.run(&mut Spend::new()), Outcome::Success(70));
/// });
/// ```
#[derive(Debug)]
pub struct BTreeRunner<Context> {
    snapshot: Context,
}

/// The runner that [`BTreeRunner::scope_async`] lends.
#[derive(Debug)]
pub struct AsyncBTreeRunner<Context>(BTreeRunner<Context>);

impl<Context: Clone> BTreeRunner<Context> {
    /// Clones the context, and lends `body` a runner that starts each run from that clone.
    #[cfg(all(feature = "std", not(target_os = "unknown")))]
    pub fn scope<R>(cx: &Context, body: impl FnOnce(&Self) -> R) -> R {
        body(&Self { snapshot: cx.clone() })
    }

    /// The async form of `scope`: `BTreeRunner::scope_async(&cx, async |runner| runner.run(&mut tree).await)`.
    ///
    /// The context is cloned by this call, not by the first poll.
    pub fn scope_async<R, F>(cx: &Context, body: F) -> impl Future<Output = R> + use<Context, R, F>
    where
        F: AsyncFnOnce(&AsyncBTreeRunner<Context>) -> R,
    {
        let runner = AsyncBTreeRunner(Self { snapshot: cx.clone() });
        async move { body(&runner).await }
    }

    /// [`Run::run_blocking`] on a fresh clone of the context.
    #[cfg(all(feature = "std", not(target_os = "unknown")))]
    pub fn run<V, E>(&self, tree: &mut (impl Tree<Context, V, E> + ?Sized)) -> Outcome<V> {
        tree.run_blocking(&mut self.context())
    }

    /// A fresh clone of the context, for a run that you want to drive or look into yourself.
    #[must_use]
    pub fn context(&self) -> Context {
        self.snapshot.clone()
    }
}

impl<Context: Clone> AsyncBTreeRunner<Context> {
    /// [`Run::run`] on a fresh clone of the context.
    #[cfg(all(feature = "tokio", not(target_os = "unknown")))]
    pub async fn run<V, E>(&self, tree: &mut (impl Tree<Context, V, E> + ?Sized)) -> Outcome<V> {
        self.run_with(tree, super::TokioTimer).await
    }

    /// [`Run::run_with`] on a fresh clone of the context.
    pub async fn run_with<V, E>(
        &self,
        tree: &mut (impl Tree<Context, V, E> + ?Sized),
        timer: impl Timer,
    ) -> Outcome<V> {
        tree.run_with(&mut self.context(), timer).await
    }

    /// A fresh clone of the context, for a run that you want to drive or look into yourself.
    #[must_use]
    pub fn context(&self) -> Context {
        self.0.context()
    }
}
