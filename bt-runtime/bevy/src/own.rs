//! The components that an agent's context holds directly.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{IterQueryData, QueryItem};
use core::any::Any;

/// What an [`Agent`](crate::Agent) holds of its own entity: `&'static C`, `&'static mut C`, or a tuple of up to eight.
///
/// Members are found by their type, which the compiler does once and for all.
#[diagnostic::on_unimplemented(
    message = "an `Agent` cannot hold `{Self}`",
    note = "list components as `&'static C` or `&'static mut C`, and read an optional one with `Agent::get`, which needs no listing"
)]
pub trait Own: Send + Sync + 'static {
    #[doc(hidden)]
    type Query: IterQueryData + 'static;
    #[doc(hidden)]
    type Items<'a>;
    #[doc(hidden)]
    const LEN: usize;

    #[doc(hidden)]
    fn lend<'a, 'w: 'a>(item: QueryItem<'w, '_, Self::Query>) -> Self::Items<'a>;

    /// The component, its last change, and its position in the list, which starts at `first`.
    #[doc(hidden)]
    fn find<'i, C: Component>(items: &'i Self::Items<'_>, first: usize) -> Option<(&'i C, Tick, usize)>;

    #[doc(hidden)]
    fn find_mut<'i, C: Component>(items: &'i mut Self::Items<'_>, first: usize) -> Option<(&'i mut C, usize)>;
}

impl<Held: Component> Own for &'static Held {
    type Query = Ref<'static, Held>;
    type Items<'a> = Ref<'a, Held>;
    const LEN: usize = 1;

    #[inline]
    fn lend<'a, 'w: 'a>(item: QueryItem<'w, '_, Self::Query>) -> Self::Items<'a> {
        item
    }

    #[inline]
    fn find<'i, C: Component>(item: &'i Self::Items<'_>, first: usize) -> Option<(&'i C, Tick, usize)> {
        Some(((&**item as &dyn Any).downcast_ref()?, item.last_changed(), first))
    }

    #[inline]
    fn find_mut<'i, C: Component>(_: &'i mut Self::Items<'_>, _: usize) -> Option<(&'i mut C, usize)> {
        None
    }
}

impl<Held: Component<Mutability = Mutable>> Own for &'static mut Held {
    type Query = Self;
    type Items<'a> = Mut<'a, Held>;
    const LEN: usize = 1;

    #[inline]
    fn lend<'a, 'w: 'a>(item: QueryItem<'w, '_, Self::Query>) -> Self::Items<'a> {
        item
    }

    #[inline]
    fn find<'i, C: Component>(item: &'i Self::Items<'_>, first: usize) -> Option<(&'i C, Tick, usize)> {
        Some(((&**item as &dyn Any).downcast_ref()?, item.last_changed(), first))
    }

    #[inline]
    fn find_mut<'i, C: Component>(item: &'i mut Self::Items<'_>, first: usize) -> Option<(&'i mut C, usize)> {
        // Looking first leaves the other members unmarked as changed.
        Self::find::<C>(item, first)?;
        Some(((&mut **item as &mut dyn Any).downcast_mut()?, first))
    }
}

macro_rules! own_tuples {
    () => {
        own_tuples!(@one);
    };
    ($Head:ident $head:ident $($Member:ident $member:ident)*) => {
        own_tuples!(@one $Head $head $($Member $member)*);
        own_tuples!($($Member $member)*);
    };
    (@one $($Member:ident $member:ident)*) => {
        #[allow(unused_variables, unused_mut, unused_assignments, clippy::unused_unit, reason = "the shortest tuples")]
        impl<$($Member: Own),*> Own for ($($Member,)*) {
            type Query = ($($Member::Query,)*);
            type Items<'a> = ($($Member::Items<'a>,)*);
            const LEN: usize = 0 $(+ $Member::LEN)*;

            #[inline]
            fn lend<'a, 'w: 'a>(($($member,)*): QueryItem<'w, '_, Self::Query>) -> Self::Items<'a> {
                ($($Member::lend($member),)*)
            }

            #[inline]
            fn find<'i, C: Component>(($($member,)*): &'i Self::Items<'_>, mut first: usize) -> Option<(&'i C, Tick, usize)> {
                $(
                    if let Some(found) = $Member::find($member, first) {
                        return Some(found);
                    }
                    first += $Member::LEN;
                )*
                None
            }

            #[inline]
            fn find_mut<'i, C: Component>(($($member,)*): &'i mut Self::Items<'_>, mut first: usize) -> Option<(&'i mut C, usize)> {
                $(
                    if let Some(found) = $Member::find_mut($member, first) {
                        return Some(found);
                    }
                    first += $Member::LEN;
                )*
                None
            }
        }
    };
}

own_tuples!(M0 m0 M1 m1 M2 m2 M3 m3 M4 m4 M5 m5 M6 m6 M7 m7);
