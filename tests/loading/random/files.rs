//! Random trees, in the subset of Rust that a file may have.

use regex_lite::{Captures, Regex};
use std::ops::Bound;
use std::sync::LazyLock;
use test_model::syntax::{Cond, Expr, Field, Habits, Id, Items, Kind, Node, Pace, Reactive, Repeat, Span, Tree, Yield};
use test_model::{generator, source::source};

/// A hook in a file takes no arguments, so each of this many has a name of its own.
pub const HOOKS: usize = 12;

pub struct File {
    pub tree: Tree,
    pub text: String,
    /// The node that each hook stands for.
    pub hooks: Vec<Id>,
}

/// What is plain Rust in a compiled random tree, and what a file has for it.
const SPELLINGS: [(&str, &str); 9] = [
    (r"\(w: World", "(w: Stagehand<'_>"),
    (r"millis\(([^()]*)\)", "(1ms * ($1 % 8) as u32)"),
    (r"score\(([^()]*)\)", "$1 as f64 * ($1 as f64 / $1 as f64)"),
    (r"f64::from\(([^()]*)\)", "$1"),
    (r"value\(w.note\(Entry::Enter\((\d+)\)\)\)", "begins($1)"),
    (r"value\(w.note\(Entry::Picked\((\d+)\)\)\)", "picked($1)"),
    (r"let Some\((\w+)\): Option<i32> = w.nonzero\(([^()]*)\)", "let $1 @ 1..: i32 = $2"),
    (r"w.line.clone\(\), ", ""),
    (r"String", "Text"),
];

impl File {
    /// `None` if it has too many hooks.
    pub fn new(seed: u64) -> Option<Self> {
        Self::of(generator::tree(seed))
    }

    pub fn of(mut tree: Tree) -> Option<Self> {
        static PLAIN: LazyLock<[Regex; 9]> =
            LazyLock::new(|| SPELLINGS.map(|(pattern, _)| Regex::new(pattern).unwrap()));
        static FILLED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"filled::<(.*)>\(([^()]*)\)").unwrap());
        static HOOK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\|w[^|]*\| w.hook\((\d+), Entry::(\w+)\(\d+, (0|status.into\(\))\)\)").unwrap()
        });

        let mut hooks = Vec::new();
        restrict(&mut tree.root);
        let spell = |text: String, (pattern, (_, spelling)): (&Regex, (_, &str))| {
            pattern.replace_all(&text, spelling).into_owned()
        };
        let text = PLAIN.iter().zip(SPELLINGS).fold(source(&tree, true), spell);
        let text = FILLED.replace_all(&text, |found: &Captures| {
            let shape = found[1].replace("; 1", "").replace("Option<", "Some(").replace('>', ")");
            shape.replace("Text", "Text(i32)").replace("i32", &found[2])
        });
        let text = HOOK.replace_all(&text, |found: &Captures| {
            hooks.push(found[1].parse().unwrap());
            format!("{}_{}", found[2].to_lowercase(), hooks.len() - 1)
        });
        let text = text.into_owned();
        (hooks.len() <= HOOKS).then_some(Self { tree, text, hooks })
    }
}

fn restrict(node: &mut Node) {
    node.children.iter_mut().for_each(restrict);
    node.rank.iter_mut().for_each(expr);
    match &mut node.kind {
        kind @ Kind::Inline => *kind = Kind::Attempt,
        kind @ Kind::Control(_) => *kind = Kind::Script,
        kind @ Kind::Dyn(_) => *kind = Kind::Subtree { argument: None },
        Kind::Async(habits) => *habits = Habits::default(),
        Kind::Finally(shown) => *shown = Expr::Literal(0),
        Kind::Value(value) | Kind::Act(value, _) | Kind::Say(value) | Kind::Subtree { argument: Some(value) } => {
            expr(value)
        }
        Kind::Sequence { yields: Some(Yield::Filled(value)), .. } => expr(value),
        Kind::Wait(length) | Kind::Timeout(length) | Kind::Cooldown { period: length, .. } => span(length),
        Kind::WaitUntil(test) | Kind::Condition(test) | Kind::Decision(test) => cond(test),
        Kind::UtilitySelector(options) => options.iter_mut().for_each(reactive),
        Kind::Switch { on, reactive: options, .. } => {
            expr(on);
            options.iter_mut().for_each(reactive);
        }
        Kind::Guard(guard) => {
            [&mut guard.cond].into_iter().chain(&mut guard.evaluate_for_observer).for_each(cond);
            guard.polling_rate.iter_mut().chain(&mut guard.retry_after).for_each(span);
            guard.observe.extend(guard.observe.contains(&Field::Target).then_some(Field::A));
        }
        Kind::Loop(repeat, pace) => {
            if let Some(Pace::Pause { first: length, .. } | Pace::Every(length)) = pace {
                span(length);
            }
            match repeat {
                Repeat::While(test) | Repeat::Until(test) | Repeat::DoWhile(test) => cond(test),
                Repeat::Times(count) | Repeat::Retry { attempts: count, .. } => expr(count),
                Repeat::ForEach(count, items) => {
                    expr(count);
                    *items = if let Items::Iterator = items { Items::Range } else { *items };
                }
                _ => {}
            }
        }
        _ => {}
    }
}

fn expr(value: &mut Expr) {
    match *value {
        Expr::Read(Field::Target) | Expr::Risky(Field::Target) => *value = Expr::Read(Field::A),
        Expr::Risky(field) => *value = Expr::Read(field),
        Expr::Name { is_number: false, .. } => *value = Expr::Literal(1),
        _ => {}
    }
}

fn span(length: &mut Span) {
    expr(&mut length.start);
    if let Bound::Included(end) | Bound::Excluded(end) = &mut length.end {
        expr(end);
    }
    // Ends that have become literals are checked, so they must be in order.
    if let (Expr::Literal(start), Bound::Excluded(Expr::Literal(end)) | Bound::Included(Expr::Literal(end))) =
        (&mut length.start, &mut length.end)
    {
        (*start, *end) = ((*start).min(*end), (*start).max(*end));
    }
}

fn reactive(options: &mut Reactive) {
    options.margin.iter_mut().for_each(expr);
    options.polling_rate.iter_mut().for_each(span);
}

fn cond(test: &mut Cond) {
    match test {
        Cond::Over(_, value) | Cond::KeyEquals(_, value) | Cond::KeyGreater(_, value) | Cond::Hears(value) => {
            expr(value)
        }
        Cond::Greater(left, right) => [left, right].into_iter().for_each(expr),
        Cond::Let { number, more, .. } => {
            expr(number);
            more.iter_mut().for_each(|more| cond(more));
        }
        Cond::Not(inner) => cond(inner),
        Cond::And(both) | Cond::Or(both) => both.iter_mut().for_each(cond),
        Cond::Flaky { .. } | Cond::KeyExists | Cond::OddPhase => {}
    }
}
