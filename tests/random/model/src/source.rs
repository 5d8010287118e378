//! Writes a tree as the contents of a `bt!`.

use crate::syntax::{
    After, COUNTS, Cond, Expr, Field, Guard, Habits, Hook, Id, Items, Kind, Manner, Node, Pace, Reactive, Repeat, Span,
    Tree, Yield,
};
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Bound;

/// Defines `Root` and its subtrees.
pub fn source(tree: &Tree, is_saved: bool) -> String {
    let derives = given(is_saved, "#[derive(Serialize, Deserialize)] ");
    let mut subtrees = BTreeMap::<Id, String>::new();
    for node in tree.root.all() {
        let parameter = match node.kind {
            Kind::Subtree { argument: Some(_) } => format!(", v{}: i32", node.id),
            Kind::Subtree { argument: None } | Kind::Dyn(_) => String::new(),
            _ => continue,
        };
        let body = &node.children[0];
        let event = given(body.hears(), "#[event(i32)] ");
        subtrees
            .insert(node.id, format!("{derives}{event}{}", definition(&format!("Sub{}", node.id), &parameter, body)));
    }
    let (reports, propagates) =
        (given(tree.reports, "#[on_error(report)] "), given(tree.propagates, "#[panics(propagate)] "));
    let root = format!("{derives}#[event(i32)] {reports}{propagates}\n{}", definition("Root", "", &tree.root));
    [root].into_iter().chain(subtrees.into_values()).collect()
}

fn definition(name: &str, parameter: &str, body: &Node) -> String {
    format!("pub tree {name}(w: World{parameter}){} {}\n", option(" -> ", &body.ty), only(body))
}

fn given(is_given: bool, text: &str) -> &str {
    if is_given { text } else { "" }
}

fn option(prefix: &str, value: &Option<impl fmt::Display>) -> String {
    value.as_ref().map_or(String::new(), |value| format!("{prefix}{value}"))
}

fn block(items: impl IntoIterator<Item = String>) -> String {
    let lines: String = items.into_iter().map(|item| format!("    {}\n", item.replace('\n', "\n    "))).collect();
    format!("{{\n{lines}}}")
}

/// The braces of a node that takes one child. Several nodes in them form a sequence.
fn only(child: &Node) -> String {
    match &child.kind {
        Kind::Sequence { threshold: None, yields, manner: Manner::Plain } if child.children.len() > 1 => {
            items(child, yields.as_ref())
        }
        _ => block([child.to_string()]),
    }
}

fn items(parent: &Node, yields: Option<&Yield>) -> String {
    let children = parent.children.iter().map(|child| match (&parent.kind, &child.rank, &child.ty) {
        (Kind::UtilitySelector(_), Some(score), _) => format!("#[score = score({score})] {child};"),
        (_, Some(weight), _) => format!("#[weight = {weight}] {child};"),
        (_, _, Some(ty)) if child.is_bound => {
            format!("let v{}{} = {child};", child.id, given(needs_type(child), &format!(": {ty}")))
        }
        _ => format!("{child};"),
    });
    block(children.chain(yields.map(|yields| match yields {
        Yield::Filled(expr) => format!("yield {}", filled(parent, expr)),
        Yield::Moved(id) => format!("yield v{id}"),
    })))
}

/// Whether something in it has a type that the macro may be unable to name.
fn needs_type(node: &Node) -> bool {
    node.all().iter().any(|node| match &node.kind {
        Kind::Act(..)
        | Kind::Async(_)
        | Kind::Guard(_)
        | Kind::Timeout(_)
        | Kind::Cooldown { .. }
        | Kind::Decision(_) => false,
        Kind::Selector { .. } | Kind::Race | Kind::Join { .. } | Kind::Sequence { yields: None, .. } => {
            node.children.is_empty()
        }
        _ => true,
    })
}

fn filled(node: &Node, expr: &Expr) -> String {
    node.ty.as_ref().map_or(expr.to_string(), |ty| format!("filled::<{ty}>({expr})"))
}

fn duration(expr: &Expr) -> String {
    if let Expr::Literal(millis) = expr { format!("{millis}ms") } else { format!("millis({expr})") }
}

/// The function that has these habits, of those whose name starts with `stem`.
fn function(stem: &str, Habits { on_halt, on_exit, hears }: Habits) -> String {
    let hook = match on_halt {
        Hook::Instant => "",
        Hook::Status => "_status",
        Hook::Poll => "_poll",
        Hook::Future => "_future",
    };
    [stem, hook, given(on_exit, "_exit"), given(hears, "_event")].concat()
}

fn count(expr: &Expr) -> String {
    if let Expr::Literal(count) = expr { count.to_string() } else { format!("{expr} % {COUNTS}") }
}

/// A keyword with the arguments that are not empty. Those may start with a comma.
fn call(keyword: &str, arguments: &[&str]) -> String {
    match arguments.concat().trim_start_matches(", ") {
        "" => keyword.to_owned(),
        arguments => format!("{keyword}({arguments})"),
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.id;
        let many = |head: &str| format!("{head} {}", items(self, None));
        let one = |head: &str| format!("{head} {}", only(&self.children[0]));
        f.write_str(&match &self.kind {
            Kind::Success => "success".into(),
            Kind::Failure => "failure".into(),
            Kind::Running => "running".into(),
            Kind::Wait(span) => format!("wait({span})"),
            Kind::WaitUntil(cond) => format!("wait_until({cond})"),
            Kind::Condition(cond) => format!("condition({cond})"),
            Kind::Value(expr) => format!("value({})", filled(self, expr)),
            Kind::Act(expr, habits) => format!("{}({id}, {expr})", function("act", *habits)),
            Kind::Inline => format!("action(w.inline({id}))"),
            Kind::Attempt => format!("attempt({id})"),
            Kind::Async(habits) => format!("{}(w.line.clone(), {id})", function("fetch", *habits)),
            Kind::Listen => "listen".into(),
            Kind::Say(expr) => format!("say({id}, {expr})"),
            Kind::Begin(node) => format!("value(w.note(Entry::Enter({node})))"),
            Kind::Pick(child) => format!("value(w.note(Entry::Picked({child})))"),

            Kind::Sequence { threshold, yields, manner } => {
                let manner = match manner {
                    Manner::Plain => "",
                    Manner::Reactive => ", reactive",
                    Manner::Resume => ", resume",
                    Manner::Uninterruptible => ", uninterruptible",
                };
                format!(
                    "{} {}",
                    call("sequence", &[&option("success_threshold = ", threshold), manner]),
                    items(self, yields.as_ref())
                )
            }
            Kind::Selector { is_reactive } => many(&call("selector", &[given(*is_reactive, "reactive")])),
            Kind::RandomSelector => many("random_selector"),
            Kind::UtilitySelector(reactive) => many(&call("utility_selector", &[&option("", reactive)])),
            Kind::Parallel { threshold, wait_all } => {
                many(&call("parallel", &[&option("success_threshold = ", threshold), given(*wait_all, ", wait_all")]))
            }
            Kind::Join { wait_all } => many(&call("join", &[given(*wait_all, "wait_all")])),
            Kind::Race => many("parallel_race"),
            Kind::Decision(cond) => {
                one(&format!("decision({cond})")) + &option(" else ", &self.children.get(1).map(only))
            }
            Kind::Switch { on, binds, reactive } => {
                let rest = if *binds { format!("v{id}") } else { "_".into() };
                let patterns = (0..self.children.len() - 1).map(|number| number.to_string()).chain([rest]);
                let arms = patterns.zip(&self.children).map(|(pattern, child)| format!("{pattern} => {child},"));
                format!("switch({on}{}{}) {}", given(*binds, ": i32"), option(", ", reactive), block(arms))
            }
            Kind::Control(habits) => many(&format!("{}({id})", function("direct", *habits))),
            Kind::Script if self.children.is_empty() => format!("s:direct(id = \"{id}\")"),
            Kind::Script => many(&format!("s:direct(id = \"{id}\")")),
            Kind::Subtree { argument } => call(&format!("Sub{id}"), &[&option("", argument)]),
            Kind::Dyn(expr) => {
                format!(
                    "dyn(({expr} != 0).then(|| boxed::<{}>(Sub{id}::new())))",
                    if self.hears() { "i32" } else { "()" }
                )
            }

            Kind::Inverter => one("inverter"),
            Kind::AlwaysSuccess => one("always_success"),
            Kind::AlwaysFailure => one("always_failure"),
            Kind::Finally(shown) => one(&format!("finally(|w| w.hook({id}, Entry::Finally({id}, {shown})))")),
            Kind::Try { undoes, .. } => {
                let keywords = ["try"].into_iter().chain(undoes.then_some(" undo")).chain([" finally"]);
                keywords.zip(&self.children).map(|(keyword, child)| format!("{keyword} {}", only(child))).collect()
            }
            Kind::Timeout(span) => one(&format!("timeout({span})")),
            Kind::Cooldown { period, after, observes } => {
                let after = match after {
                    After::Success => "",
                    After::Failure => ", after = failure",
                    After::Any => ", after = any",
                };
                let abort = given(*observes, ", observer_abort = lower_priority");
                one(&call("cooldown", &[&period.to_string(), after, abort]))
            }
            Kind::Guard(guard) => one(&guard_head(id, guard)),
            Kind::Loop(repeat, pace) => one(&loop_head(id, repeat, pace)),
        })
    }
}

fn guard_head(id: Id, guard: &Guard) -> String {
    let mode = match (guard.aborts_self, guard.aborts_lower) {
        (false, false) => "",
        (true, false) => ", observer_abort = self",
        (false, true) => ", observer_abort = lower_priority",
        (true, true) => ", observer_abort = both",
    };
    let signal = |field: &Field| if *field == Field::Plain { "w.alarm".into() } else { format!("w.{field}") };
    let observe = format!(", observe = [{}]", guard.observe.iter().map(signal).collect::<Vec<_>>().join(", "));
    let hook = format!(", on_child_complete = |w, status| w.hook({id}, Entry::Completed({id}, status.into()))");
    call(
        "guard",
        &[
            &guard.cond.to_string(),
            given(guard.invert, ", invert"),
            mode,
            given(!guard.observe.is_empty(), &observe),
            &option(", polling_rate = ", &guard.polling_rate),
            &option(", evaluate_for_observer = ", &guard.evaluate_for_observer),
            given(guard.retrigger, ", retrigger"),
            &option(", retry_after = ", &guard.retry_after),
            given(guard.on_child_complete, &hook),
        ],
    )
}

fn loop_head(id: Id, repeat: &Repeat, pace: &Option<Pace>) -> String {
    let (keyword, first) = match repeat {
        Repeat::While(cond) => ("repeat_while", cond.to_string()),
        Repeat::Until(cond) => ("repeat_until", cond.to_string()),
        Repeat::DoWhile(cond) => ("do_while", cond.to_string()),
        Repeat::Times(times) => ("repeat_n", count(times)),
        Repeat::Retry { attempts, stops_at_errors } => {
            ("retry", count(attempts) + given(*stops_at_errors, ", when = |failure| failure.error().is_none()"))
        }
        Repeat::UntilSuccess => ("retry_until_success", String::new()),
        Repeat::UntilFailed => ("retry_until_failed", String::new()),
        Repeat::ForEach(end, items) => {
            let items = match items {
                Items::Range => format!("0..{}", count(end)),
                Items::InclusiveRange => format!("0..={} - 1", count(end)),
                Items::Iterator => format!("Vec::from_iter(0..{})", count(end)),
            };
            ("for_each", format!("v{id}: i32 in {items}"))
        }
        Repeat::Forever => ("forever", String::new()),
    };
    call(keyword, &[&first, &option(", ", pace)])
}

impl fmt::Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pause { first, backoff, max } => {
                let max = option(", max_pause = ", &max.map(|max| format!("{max}ms")));
                write!(f, "pause = {first}{}{max}", option(", backoff = ", backoff))
            }
            Self::Every(beat) => write!(f, "every = {beat}"),
        }
    }
}

impl fmt::Display for Reactive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let margin = self.margin.as_ref().map(|margin| match margin {
            Expr::Literal(margin) => margin.to_string(),
            margin => format!("f64::from({margin})"),
        });
        write!(f, "reactive{}{}", option(", margin = ", &margin), option(", polling_rate = ", &self.polling_rate))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = duration(&self.start);
        match &self.end {
            Bound::Unbounded => f.write_str(&start),
            Bound::Excluded(end) => write!(f, "{start}..{}", duration(end)),
            Bound::Included(end) => write!(f, "{start}..={}", duration(end)),
        }
    }
}

impl fmt::Display for Cond {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Over(key, other) => write!(f, "{key}_over({other})"),
            Self::Flaky { panics } => write!(f, "flaky({panics})"),
            Self::Hears(least) => write!(f, "event_over({least})"),
            Self::OddPhase => write!(f, "odd_phase"),
            Self::Let { binds, number, more } => {
                let more = option(" && ", &more.as_ref().map(|more| format!("({more})")));
                match binds {
                    Some(id) => write!(f, "let Some(v{id}): Option<i32> = w.nonzero({number}){more}"),
                    None => write!(f, "let 1.. = {number}{more}"),
                }
            }
            Self::KeyExists => write!(f, "bb_key_exists(w.target)"),
            Self::KeyEquals(key, other) => write!(f, "bb_key_equals(w.{key}, {other})"),
            Self::KeyGreater(key, other) => write!(f, "bb_key_greater(w.{key}, {other})"),
            Self::Greater(left, right) => write!(f, "{left} > {right}"),
            Self::Not(inner) => write!(f, "!({inner})"),
            Self::And(both) => write!(f, "({}) && ({})", both[0], both[1]),
            Self::Or(both) => write!(f, "{} || {}", both[0], both[1]),
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(number) => write!(f, "{number}"),
            Self::Read(Field::Target) => write!(f, "w.target.unwrap_or(0)"),
            Self::Read(Field::Plain) => write!(f, "w.plain"),
            Self::Read(key) => write!(f, "*w.{key}"),
            Self::Risky(field) => write!(f, "w.risky(Field::{field:?})"),
            Self::Name { id, is_number } => write!(f, "v{id}{}", given(!is_number, ".digest()")),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
