//! A tree's structure, as far as saving needs it. It is plain data, so a macro or a running program can build it.

use super::{Facet, Facets, Hash, Hashes, Line, Outline};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::Index;

/// One node of one tree. The nodes that it refers to are numbered within that tree.
#[derive(Clone, Copy)]
#[allow(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Node<'p> {
    /// None for the call of a subtree.
    children: u32,
    pub role: Role,
    /// Those that its machine has room for, besides `Running`, `Next` and `Kept`.
    pub facets: Facets,
    keyword: &'p str,
    /// Its `#[name]`, or nothing.
    name: &'p str,
    /// Its tokens, without layout.
    pub(crate) text: &'p str,
    hashes: Hashes,
    name_hash: u32,
    /// Of a root.
    pub parameters: &'p [&'p str],
    /// The bindings that its observer or its clean-up names.
    pub names: &'p [(u32, Facet)],
    /// Where its value waits, if it can succeed and then have to wait for its children.
    pub delivers: Option<(u32, Facet)>,
    /// The first node that moves its `Value`, and its `Bound`.
    pub moved_at: [Option<u32>; 2],
    /// In nanoseconds, if it is a literal.
    pub polling_rate: u64,
    pub may_succeed: bool,
    /// Whether it is an observer that is armed however it ends.
    pub always_arms: bool,
    /// Whether a halt runs code of its own: a hook, or a clause.
    pub cleans_up: bool,
    /// Whether it halts what runs inside it, and may have to wait for that.
    pub halts: bool,
    /// Set if it has state that the plan does not describe: a future, a script or a whole subtree.
    pub hidden: Option<Hidden>,
}

/// What is in a node that a plan does not look into.
#[derive(Clone, Copy, Default)]
pub struct Hidden {
    /// It has observers that only entering it can arm.
    pub arms: bool,
    /// It has an uninterruptible section.
    pub protects: bool,
}

/// How a node stands to its children while it runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It ends in the tick that enters it.
    Instant,
    Leaf,
    /// What it is, for the error.
    Unsavable(&'static str),
    Root,
    /// Its child in a [`Plan`] is the root of the subtree.
    Call,
    /// Runs one of its children, once: a decorator or a `decision`.
    Branch,
    Switch,
    Finally,
    Try {
        has_undo: bool,
        has_finally: bool,
    },
    Sequence {
        threshold: usize,
        manner: Manner,
    },
    /// `returns` is whether it can go back to an earlier child.
    Selector {
        returns: bool,
    },
    /// A random or utility selector.
    Ranked {
        is_reactive: bool,
    },
    Parallel {
        threshold: usize,
        wait_all: bool,
    },
    Race,
    Control,
    /// `count` is the number of iterations, if that is a literal.
    Loop {
        count: Option<u64>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Plain,
    Reactive,
    Resume,
    Uninterruptible,
}

impl<'p> Node<'p> {
    #[must_use]
    pub const fn new(
        children: u32,
        role: Role,
        facets: Facets,
        keyword: &'p str,
        name: &'p str,
        text: &'p str,
        shape: &str,
    ) -> Self {
        Self {
            children,
            role,
            facets,
            keyword,
            name,
            text,
            hashes: Hashes { text: Hash::EMPTY.text(text).short(), shape: Hash::EMPTY.text(shape).short() },
            name_hash: if name.is_empty() { 0 } else { Hash::EMPTY.text(name).short() | 1 },
            parameters: &[],
            names: &[],
            delivers: None,
            moved_at: [None; 2],
            polling_rate: 0,
            may_succeed: true,
            always_arms: false,
            cleans_up: false,
            halts: false,
            hidden: None,
        }
    }

    /// As its tree numbers them.
    pub(crate) fn own_children(&self) -> u32 {
        self.children
    }

    /// What errors call it.
    pub(crate) fn label(&self) -> &'p str {
        if self.name.is_empty() { self.keyword } else { self.name }
    }
}

impl Role {
    /// The role of a leaf or a control node, by what its function is.
    #[must_use]
    pub const fn of_function(self, can_run: bool, is_async: bool) -> Self {
        match (can_run, is_async) {
            (_, true) => Self::Unsavable("an async action, and its future is running"),
            (true, _) => self,
            (false, _) => Self::Instant,
        }
    }

    /// Whether several of its children can run at once.
    pub(crate) fn forks(self) -> bool {
        matches!(self, Self::Parallel { .. } | Self::Race | Self::Control | Self::Unsavable(_))
    }

    pub(crate) fn manner(self) -> Option<Manner> {
        if let Self::Sequence { manner, .. } = self { Some(manner) } else { None }
    }

    pub(crate) fn is_section(self) -> bool {
        self.manner() == Some(Manner::Uninterruptible)
    }

    /// Whether it is a sequence whose children share a region that is not its own.
    pub(crate) fn encloses_steps(self) -> bool {
        matches!(self.manner(), Some(Manner::Resume | Manner::Uninterruptible))
    }

    /// Whether its region's counter stays at it while its children run.
    pub(crate) fn has_regions(self) -> bool {
        self.forks() || self.encloses_steps() || matches!(self, Self::Call | Self::Finally | Self::Try { .. })
    }
}

/// A tree with its subtrees written out, each as an *instance*. Its nodes are numbered in pre-order.
pub struct Plan<'p> {
    outline: Outline<'p>,
    entries: Vec<Entry<'p>>,
    /// For each instance, where the numbers of its nodes start in `numbers`.
    starts: Vec<u32>,
    numbers: Vec<u32>,
}

struct Entry<'p> {
    node: &'p Node<'p>,
    instance: u32,
    local: u32,
}

impl<'p> Plan<'p> {
    /// Also gives the tree of each instance. `called` gives the tree that a node calls.
    ///
    /// # Panics
    ///
    /// If the nodes of a tree do not have the children that they say.
    pub fn new<T>(root: T, nodes: impl Fn(&T) -> &'p [Node<'p>], called: impl Fn(&T, u32) -> T) -> (Self, Vec<T>) {
        let (mut entries, mut starts) = (Vec::with_capacity(nodes(&root).len()), alloc::vec![0]);
        let mut numbers = alloc::vec![0; nodes(&root).len()];
        let (mut trees, mut open) = (alloc::vec![root], alloc::vec![(0_u32, 0_u32)]);
        while let Some((instance, first)) = open.pop() {
            for (local, node) in (first..).zip(&nodes(&trees[instance as usize])[first as usize..]) {
                numbers[(starts[instance as usize] + local) as usize] = entries.len() as u32;
                entries.push(Entry { node, instance, local });
                if node.role == Role::Call {
                    let subtree = called(&trees[instance as usize], local);
                    starts.push(numbers.len() as u32);
                    numbers.resize(numbers.len() + nodes(&subtree).len(), 0);
                    open.extend([(instance, local + 1), (trees.len() as u32, 0)]);
                    trees.push(subtree);
                    break;
                }
            }
        }
        let line = |&Entry { node, .. }: &Entry<'p>| {
            let children = node.children + u32::from(node.role == Role::Call);
            Line::new(children, node.name_hash, node.hashes, node.keyword.into(), node.cleans_up)
        };
        let parameters = entries[0].node.parameters.iter().map(|&name| name.into()).collect();
        let outline = Outline::new(entries.iter().map(line).collect(), parameters).expect("the nodes make up a tree");
        (Self { outline, entries, starts, numbers }, trees)
    }

    #[must_use]
    pub fn outline(&self) -> &Outline<'p> {
        &self.outline
    }

    #[must_use]
    pub fn flat(&self, instance: u32, local: u32) -> u32 {
        self.numbers[(self.starts[instance as usize] + local) as usize]
    }

    /// Its instance, and its number in that tree.
    #[must_use]
    pub fn local(&self, node: u32) -> (u32, u32) {
        let entry = &self.entries[node as usize];
        (entry.instance, entry.local)
    }

    /// The instance that a node calls.
    #[must_use]
    pub fn callee(&self, instance: u32, local: u32) -> u32 {
        self.local(self.flat(instance, local) + 1).0
    }

    /// A node that `node` refers to by its number in their tree.
    pub(crate) fn beside(&self, node: u32, local: u32) -> u32 {
        self.flat(self.local(node).0, local)
    }

    pub(crate) fn has(&self, node: u32, facet: Facet) -> bool {
        self[node].facets.has(facet)
    }

    /// Differs if a run may mean something else here than in another tree.
    pub(crate) fn fingerprint(&self) -> u64 {
        let absorb = |hash: Hash, Entry { node, .. }: &Entry<'_>| {
            let number = match node.role {
                Role::Sequence { threshold, .. } | Role::Parallel { threshold, .. } => threshold as u64,
                Role::Leaf | Role::Control => 1 + u64::from(node.facets.has(Facet::State)),
                _ => 0,
            };
            let number = number << 1 | u64::from(node.facets.has(Facet::Memory));
            hash.word(u64::from(node.hashes.text) << 36 | u64::from(node.children) << 18 | number)
        };
        self.entries.iter().fold(Hash::EMPTY, absorb).0
    }

    /// The node and those around it in its own tree, outermost first, but for the root.
    fn descent(&self, node: u32) -> impl Iterator<Item = u32> {
        let outwards: Vec<_> = self.outline.outwards(node).take_while(|&node| self[node].role != Role::Root).collect();
        outwards.into_iter().rev()
    }

    /// The child indices that lead to a node from the root of its own tree.
    pub(crate) fn path(&self, node: u32) -> String {
        path(self.descent(node).map(|node| self.outline.position(node)))
    }

    /// The node that a path names in the tree of this root.
    pub(crate) fn find(&self, root: u32, path: &str) -> Option<u32> {
        let mut steps = path.strip_prefix('/')?.split_terminator('/');
        let node = steps.try_fold(root, |node, step| self.outline.children(node).nth(step.parse().ok()?));
        node.filter(|&node| self.beside(node, 0) == root && self.path(node) == path)
    }

    /// As in `node /0/1, Sentry > sequence > wait`.
    pub(crate) fn describe(&self, node: u32) -> String {
        let names: Vec<_> = [self.beside(node, 0)].into_iter().chain(self.descent(node)).collect();
        let names: Vec<_> = names.into_iter().map(|node| self[node].label()).collect();
        format!("node {}, {}", self.path(node), names.join(" > "))
    }

    /// A sentence about a node.
    pub(crate) fn about(&self, node: u32, predicate: impl Display) -> String {
        format!("{}, {predicate}", self.describe(node))
    }
}

impl<'p> Index<u32> for Plan<'p> {
    type Output = Node<'p>;

    fn index(&self, node: u32) -> &Node<'p> {
        self.entries[node as usize].node
    }
}

/// `/` for a tree itself, and otherwise the child indices that lead to a node: `/0/2/1`.
pub fn path(indices: impl Iterator<Item = usize>) -> String {
    let path: String = indices.map(|index| format!("/{index}")).collect();
    if path.is_empty() { "/".into() } else { path }
}
