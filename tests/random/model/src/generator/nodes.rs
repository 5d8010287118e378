//! A maker for each kind of node. One that cannot give the value that is asked for returns `None`.

use super::{Generator, Place, pick};
use crate::additions::Addition;
use crate::syntax::{After, Expr, Habits, Id, Items, Kind, Manner, Node, Pace, Reactive, Repeat, Yield};
use crate::values::Type;

pub type Leaf = fn(&mut Generator, Option<&Type>, &Place) -> Option<Kind>;
pub type Branch = fn(&mut Generator, &Request) -> Option<Node>;

pub struct Request<'a> {
    pub id: Id,
    pub ty: Option<&'a Type>,
    /// Of all its children.
    pub size: usize,
    pub place: &'a Place,
}

pub fn fits(wanted: Option<&Type>, given: Type) -> bool {
    wanted.is_none_or(|wanted| *wanted == given)
}

const FAILURE: Leaf = |_, _, _| Some(Kind::Failure);
const RUNNING: Leaf = |g, ty, _| (ty.is_none() || g.chance(1)).then_some(Kind::Running);
const LONG_WAIT: Leaf = |g, ty, _| fits(ty, Type::UNIT).then(|| Kind::Wait(g.span(|g| Expr::Literal(g.rng.i32(4..8)))));
const SAY: Leaf = |g, ty, place| fits(ty, Type::UNIT).then(|| Kind::Say(g.expr(place)));
const ASYNC: Leaf = |g, ty, _| fits(ty, Type::Number).then(|| Kind::Async(g.hooks()));
const SUCCESS: Leaf = |_, ty, _| fits(ty, Type::UNIT).then_some(Kind::Success);
const CONDITION: Leaf = |g, ty, place| fits(ty, Type::UNIT).then(|| g.condition(place));
const ATTEMPT: Leaf = |_, ty, _| fits(ty, Type::Number).then_some(Kind::Attempt);
pub const VALUE: Leaf = |g, _, place| Some(Kind::Value(g.expr(place)));

pub const LEAVES: &[Leaf] = &[
    |g, ty, place| fits(ty, Type::Number).then(|| Kind::Act(g.safe_expr(place), g.habits())),
    SUCCESS,
    FAILURE,
    RUNNING,
    |g, ty, place| fits(ty, Type::UNIT).then(|| Kind::Wait(g.duration(place))),
    LONG_WAIT,
    |g, ty, place| fits(ty, Type::UNIT).then(|| Kind::WaitUntil(g.cond(place, true))),
    CONDITION,
    ATTEMPT,
    SAY,
    |_, ty, _| fits(ty, Type::Number).then_some(Kind::Inline),
    ASYNC,
    |g, ty, place| {
        (fits(ty, Type::Number) && (!place.is_in_dyn || g.additions.has(Addition::Events))).then_some(Kind::Listen)
    },
    |_, ty, _| fits(ty, Type::UNIT).then_some(Kind::Script),
    VALUE,
];

/// Leaves that never ask for the next tick.
pub const SLEEPY_LEAVES: &[Leaf] = &[FAILURE, RUNNING, LONG_WAIT, LONG_WAIT, SAY, SAY, ASYNC];

/// Nodes that are never running, unless a child is.
pub const INSTANT_LEAVES: &[Leaf] = &[SUCCESS, CONDITION, CONDITION, ATTEMPT, ATTEMPT, SAY, VALUE];
pub const INSTANT_BRANCHES: &[Branch] =
    &[SEQUENCE, SELECTOR, GUARD, INVERTER, ALWAYS_SUCCESS, Generator::decision, Generator::subtree];

pub const SEQUENCE: Branch = |g, request| g.sequence(request, Manner::Plain);
pub const SELECTOR: Branch = |g, request| g.selector(request, Kind::Selector { is_reactive: false });
const RACE: Branch = |g, request| Some(request.with(Kind::Race, g.alternatives(request, request.ty, 0)));
const INVERTER: Branch = |g, request| g.valueless(request, Kind::Inverter);
const ALWAYS_SUCCESS: Branch = |g, request| g.valueless(request, Kind::AlwaysSuccess);
const TIMEOUT: Branch = |g, request| Some(request.around(Kind::Timeout(g.duration(request.place)), g));
pub const GUARD: Branch = |g, request| Some(g.guarded(request.id, request.ty, request.size, request.place));

pub const BRANCHES: &[Branch] = &[
    SEQUENCE,
    GUARD,
    Generator::counting_sequence,
    Generator::wide_selector,
    Generator::wide_selector,
    |g, request| g.selector(request, Kind::RandomSelector),
    |g, request| g.selector(request, Kind::UtilitySelector(None)),
    Generator::parallel,
    Generator::join,
    RACE,
    Generator::decision,
    |g, request| g.switch(request, None),
    Generator::control,
    |g, request| fits(request.ty, Type::UNIT).then(|| request.with(Kind::Script, g.alternatives(request, None, 0))),
    Generator::subtree,
    Generator::subtree,
    Generator::dynamic,
    INVERTER,
    ALWAYS_SUCCESS,
    |g, request| Some(request.with(Kind::AlwaysFailure, vec![g.node(None, request.size, request.place)])),
    Generator::finally,
    TIMEOUT,
    Generator::cooldown,
    Generator::cooldown,
    Generator::repeat,
    Generator::repeat,
    Generator::repeat,
    Generator::repeat,
];

/// What each addition puts on the palette: its own nodes, or those that bring it out.
pub const ADDED: &[(Addition, Branch)] = &[
    (Addition::Tests, Generator::tested),
    (Addition::IsOpen, Generator::control),
    (Addition::ReactiveSelector, |g, request| g.selector(request, Kind::Selector { is_reactive: true })),
    (Addition::ReactiveSequence, |g, request| g.sequence(request, Manner::Reactive)),
    (Addition::ReactiveUtility, Generator::reactive_utility),
    (Addition::ReactiveSwitch, Generator::reactive_switch),
    (Addition::Resume, |g, request| g.sequence(request, Manner::Resume)),
    (Addition::Let, Generator::decision),
    (Addition::Every, Generator::repeat),
    (Addition::AfterFailure, Generator::cooldown),
    (Addition::ForEach, Generator::repeat),
    (Addition::SlowHooks, TIMEOUT),
    (Addition::FutureHooks, RACE),
    (Addition::Try, Generator::attempt),
    (Addition::Uninterruptible, Generator::section),
    (Addition::Uninterruptible, Generator::section),
];

impl Request<'_> {
    pub fn with(&self, kind: Kind, children: Vec<Node>) -> Node {
        Node::new(self.id, kind, children, self.ty.cloned())
    }

    /// A node that passes on the value of its only child.
    pub fn around(&self, kind: Kind, generator: &mut Generator) -> Node {
        self.with(kind, vec![generator.node(self.ty, self.size, self.place)])
    }
}

impl Generator {
    fn valueless(&mut self, request: &Request, kind: Kind) -> Option<Node> {
        fits(request.ty, Type::UNIT).then(|| request.with(kind, vec![self.node(None, request.size, request.place)]))
    }

    /// Children of one type.
    fn alternatives(&mut self, request: &Request, ty: Option<&Type>, least: usize) -> Vec<Node> {
        let count = self.width(request.size).max(least);
        self.children(request, &vec![ty; count])
    }

    fn children(&mut self, request: &Request, types: &[Option<&Type>]) -> Vec<Node> {
        let sizes = self.shares(request.size, types.len());
        types.iter().zip(sizes).map(|(&ty, size)| self.node(ty, size, request.place)).collect()
    }

    /// The type of each child of a node whose value is a tuple.
    fn parts<'a>(&mut self, request: &Request<'a>) -> Option<Vec<Option<&'a Type>>> {
        match request.ty {
            None => Some(vec![None; self.width(request.size)]),
            Some(Type::Tuple(parts)) => Some(parts.iter().map(Some).collect()),
            Some(_) => None,
        }
    }

    pub(super) fn sequence(&mut self, request: &Request, manner: Manner) -> Option<Node> {
        let tuple = self.parts(request);
        let yields = tuple.is_none() || self.chance(self.values);
        let parts = tuple.filter(|_| !yields).unwrap_or_else(|| vec![None; self.rng.usize(1..3)]);
        let (mut place, mut children) = (request.place.clone(), Vec::new());
        let mut sizes = self.shares(request.size, parts.len());
        if let (Manner::Reactive, Some((last, earlier))) = (manner, sizes.split_last_mut()) {
            earlier.iter_mut().for_each(|size| *size = 3.min(*size));
            *last = request.size.saturating_sub(earlier.iter().sum()).max(1);
            place.is_instant = true;
        }
        for (index, (ty, mut size)) in parts.iter().zip(sizes).enumerate() {
            if self.chance(2 * self.values) {
                let (ty, share) = (self.ty(2), self.rng.usize(1..=size.div_ceil(2)));
                let bound = Node { is_bound: true, ..self.node(Some(&ty), share, &place) };
                (place, size) = (place.binding(bound.id, ty == Type::Number), size - share);
                children.push(bound);
            }
            if index + 1 == parts.len() {
                place.is_instant = request.place.is_instant;
            }
            children.push(self.node(*ty, size, &place));
        }
        let yields = yields.then(|| Yield::Filled(self.expr(&place)));
        Some(request.with(Kind::Sequence { threshold: None, yields, manner }, children))
    }

    fn counting_sequence(&mut self, request: &Request) -> Option<Node> {
        let types = self.parts(request)?.into_iter().map(|part| match part {
            None => Some(None),
            Some(Type::Optional(inner)) => Some(Some(&**inner)),
            Some(_) => None,
        });
        let children = self.children(request, &types.collect::<Option<Vec<_>>>()?);
        let threshold = Some(self.rng.usize(0..=children.len()));
        let manners = [(Addition::Resume, Manner::Resume), (Addition::Uninterruptible, Manner::Uninterruptible)];
        let (addition, manner) = pick(&mut self.rng, &manners);
        let manner = if self.tries(addition, 4) { manner } else { Manner::Plain };
        Some(request.with(Kind::Sequence { threshold, yields: None, manner }, children))
    }

    pub(super) fn selector(&mut self, request: &Request, kind: Kind) -> Option<Node> {
        let (ty, place) = (element(request.ty)?, request.place);
        let count = self.width(request.size);
        let mut children = Vec::new();
        for (index, size) in self.shares(request.size, count).into_iter().enumerate() {
            let id = self.id();
            let is_guarded = index + 1 < count && self.chance(5);
            let child = if is_guarded { self.guarded(id, ty, size - 1, place) } else { self.node(ty, size, place) };
            children.push(match kind {
                Kind::RandomSelector => {
                    let id = self.id();
                    Node { rank: self.maybe(5, |this| this.expr(place)), ..self.marked(id, Kind::Pick(id), child) }
                }
                Kind::UtilitySelector(None) => Node { rank: Some(self.expr(place)), ..child },
                Kind::UtilitySelector(Some(_)) => Node { rank: Some(self.changing(place)), ..child },
                _ => child,
            });
        }
        Some(request.with(kind, children))
    }

    /// Many guards that mostly wait for signals, which the compiler treats as a group.
    fn wide_selector(&mut self, request: &Request) -> Option<Node> {
        let ty = element(request.ty).filter(|_| request.size > 8)?;
        let (count, usual) = (self.rng.usize(5..10), (self.polling, self.guard_options));
        (self.polling, self.guard_options) = (usual.0 / 4, usual.1.min(1));
        let mut children = Vec::new();
        for size in self.shares(request.size - 4, count) {
            let id = self.id();
            children.push(self.guarded(id, ty, size - 1, request.place));
        }
        (self.polling, self.guard_options) = usual;
        children.push(self.node(ty, 1, request.place));
        Some(request.with(Kind::Selector { is_reactive: self.tries(Addition::ReactiveSelector, 3) }, children))
    }

    fn guarded(&mut self, id: Id, ty: Option<&Type>, size: usize, place: &Place) -> Node {
        let (guard, inside) = self.guard(id, place);
        Request { id, ty, size, place: &inside }.around(Kind::Guard(Box::new(guard)), self)
    }

    fn control(&mut self, request: &Request) -> Option<Node> {
        fits(request.ty, Type::UNIT)
            .then(|| request.with(Kind::Control(self.habits()), self.alternatives(request, None, 1)))
    }

    fn habits(&mut self) -> Habits {
        if self.tries(Addition::Events, 3) { Habits { hears: true, ..Habits::default() } } else { self.hooks() }
    }

    fn parallel(&mut self, request: &Request) -> Option<Node> {
        let children = fits(request.ty, Type::UNIT).then(|| self.alternatives(request, None, 0))?;
        let threshold = self.maybe(7, |this| this.rng.usize(0..=children.len()));
        Some(request.with(Kind::Parallel { threshold, wait_all: self.chance(3) }, children))
    }

    fn join(&mut self, request: &Request) -> Option<Node> {
        let types = self.parts(request)?;
        Some(request.with(Kind::Join { wait_all: self.chance(3) }, self.children(request, &types)))
    }

    fn decision(&mut self, request: &Request) -> Option<Node> {
        let types = match request.ty {
            None if self.chance(4) => vec![None],
            Some(Type::Optional(inner)) if self.chance(8) => vec![Some(&**inner)],
            ty => vec![ty; 2],
        };
        let (cond, inside) = self.gate(request.id, request.place, true);
        let sizes = self.shares(request.size, types.len());
        let branches = types.into_iter().zip(sizes).zip([&inside, request.place]);
        let children = branches.map(|((ty, size), place)| self.node(ty, size, place)).collect();
        Some(request.with(Kind::Decision(cond), children))
    }

    pub(super) fn switch(&mut self, request: &Request, reactive: Option<Reactive>) -> Option<Node> {
        let on = if reactive.is_some() { self.changing(request.place) } else { self.expr(request.place) };
        let (binds, arms) = (self.chance(5), self.rng.usize(0..3));
        let size = request.size / (arms + 1);
        let mut children: Vec<_> = (0..arms).map(|_| self.node(request.ty, size, request.place)).collect();
        let place = if binds { request.place.binding(request.id, true) } else { request.place.clone() };
        children.push(self.node(request.ty, size, &place));
        Some(request.with(Kind::Switch { on, binds, reactive }, children))
    }

    fn subtree(&mut self, request: &Request) -> Option<Node> {
        // A pending abort may evaluate the argument, like a gate.
        let fresh = self.operand(request.place, !self.propagates);
        let suits = |call: &&Node| call.children[0].ty.as_ref() == request.ty && call.all().len() <= 2 * request.size;
        if let Some(call) = self.subtrees.iter().rfind(suits).cloned()
            && !request.place.is_in_dyn
            && !request.place.is_instant
            && request.ty.is_none()
            && self.chance(5)
        {
            let takes_one = matches!(call.kind, Kind::Subtree { argument: Some(_) });
            return Some(Node { kind: Kind::Subtree { argument: takes_one.then_some(fresh) }, ..call });
        }
        let argument = self.chance(7).then_some(fresh);
        let place = Place { names: argument.iter().map(|_| (request.id, true)).collect(), ..*request.place };
        let call = Request { place: &place, ..*request }.around(Kind::Subtree { argument }, self);
        self.subtrees.push(call.clone());
        Some(call)
    }

    /// The chosen tree would catch panics by its own rule, so a tree that propagates them has none.
    fn dynamic(&mut self, request: &Request) -> Option<Node> {
        (fits(request.ty, Type::UNIT) && !self.propagates).then(|| {
            let body = self.node(None, request.size, &Place { names: Vec::new(), is_in_dyn: true, is_instant: false });
            request.with(Kind::Dyn(self.expr(request.place)), vec![body])
        })
    }

    fn cooldown(&mut self, request: &Request) -> Option<Node> {
        let usual = if self.chance(4) { After::Any } else { After::Success };
        let after = if self.tries(Addition::AfterFailure, 6) { After::Failure } else { usual };
        let kind = Kind::Cooldown { period: self.period(), after, observes: self.chance(6) };
        Some(request.around(kind, self))
    }

    fn repeat(&mut self, request: &Request) -> Option<Node> {
        let place = request.place;
        let repeat = match self.rng.u32(0..9) {
            _ if self.tries(Addition::ForEach, 4) => {
                Repeat::ForEach(self.count(0, place), pick(&mut self.rng, &[Items::InclusiveRange, Items::Iterator]))
            }
            0 => Repeat::While(self.cond(place, true)),
            1 => Repeat::Until(self.cond(place, true)),
            2 => Repeat::DoWhile(self.cond(place, true)),
            3 => Repeat::Times(self.count(0, place)),
            4 => Repeat::Retry { attempts: self.count(1, place), stops_at_errors: self.chance(4) },
            5 => Repeat::UntilSuccess,
            6 => Repeat::UntilFailed,
            7 => Repeat::ForEach(self.count(0, place), Items::Range),
            _ => Repeat::Forever,
        };
        let pace = if self.tries(Addition::Every, 6) {
            Some(Pace::Every(self.duration(place)))
        } else {
            self.maybe(4, |this| Pace::Pause {
                first: this.duration(place),
                backoff: this.maybe(4, |this| this.rng.i64(0..4)),
                max: this.maybe(4, |this| this.rng.i64(0..10)),
            })
        };
        match Kind::Loop(repeat, pace) {
            kind @ Kind::Loop(Repeat::ForEach(..), _) => {
                self.valueless(&Request { place: &place.binding(request.id, true), ..*request }, kind)
            }
            kind @ Kind::Loop(Repeat::UntilFailed | Repeat::Forever, _) => self.valueless(request, kind),
            kind => Some(request.around(kind, self)),
        }
    }
}

/// The type of the children of a selector whose value is a `ty`, if a selector can have such a value.
fn element(ty: Option<&Type>) -> Option<Option<&Type>> {
    match ty {
        None => Some(None),
        Some(Type::Array(only)) => Some(Some(only)),
        Some(_) => None,
    }
}
