//! Gives texts and descriptions of nodes the `'static` lifetime that errors, traces and scripts hold them by.
//!
//! They are never freed, but each is kept once, so the same text again takes no more.

use bt_core::{NodeMetadata, Parameter};
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

type Table<T> = LazyLock<Mutex<HashMap<u64, &'static [T]>>>;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn text(text: &str) -> &'static str {
    static TEXTS: LazyLock<Mutex<HashSet<&str>>> = LazyLock::new(Mutex::default);
    let mut texts = lock(&TEXTS);
    texts.get(text).copied().unwrap_or_else(|| {
        let kept = &*Box::leak(text.into());
        texts.insert(kept);
        kept
    })
}

/// Items are the same if their keys are.
fn list<T, K: Hash + Eq>(table: &Table<T>, items: Vec<T>, key: impl Fn(&T) -> K) -> &'static [T] {
    if items.is_empty() {
        return &[];
    }
    let (mut table, keys): (_, Vec<_>) = (lock(table), items.iter().map(&key).collect());
    let hash = table.hasher().hash_one(&keys);
    table.get(&hash).copied().filter(|kept| kept.iter().map(&key).eq(keys)).unwrap_or_else(|| {
        let kept = &*Box::leak(items.into());
        table.insert(hash, kept);
        kept
    })
}

pub fn attributes(attributes: &[(String, String)]) -> &'static [(&'static str, &'static str)] {
    static LISTS: Table<(&str, &str)> = LazyLock::new(Mutex::default);
    list(&LISTS, attributes.iter().map(|(name, value)| (text(name), text(value))).collect(), |pair| *pair)
}

pub fn parameters(parameters: Vec<Parameter>) -> &'static [Parameter] {
    static LISTS: Table<Parameter> = LazyLock::new(Mutex::default);
    list(&LISTS, parameters, |parameter| (parameter.name, parameter.ty))
}

pub fn nodes(nodes: Vec<NodeMetadata>) -> &'static [NodeMetadata] {
    static LISTS: Table<NodeMetadata> = LazyLock::new(Mutex::default);
    fn address<T: ?Sized>(kept: &T) -> (usize, usize) {
        (std::ptr::from_ref(kept).addr(), size_of_val(kept))
    }
    list(&LISTS, nodes, |node| {
        let texts = [node.name, node.keyword, node.docs, node.arguments, node.location.file].map(address);
        let lists = [address(node.parameters), address(node.attributes), address(node.children)];
        (texts, lists, node.kind, node.location.line, node.location.column)
    })
}
