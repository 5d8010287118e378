//! Writes random trees, each with some edited versions, for `patches.rs`. `FAMILIES=100..200` picks other seeds.

use fastrand::Rng;
use std::fmt::Write;
use std::{env, error::Error, fs, path::Path};

#[derive(Clone)]
struct Node {
    /// `#` stands for its literal. A job has none.
    head: &'static str,
    id: usize,
    literal: u8,
    children: Vec<Self>,
}

const LISTS: [&str; 9] = [
    "sequence",
    "sequence",
    "sequence",
    "sequence(resume)",
    "sequence(uninterruptible)",
    "selector",
    "selector",
    "selector(reactive)",
    "parallel",
];
const WRAPPERS: [&str; 7] = [
    "guard(*w.a || w.plain > 10#, observer_abort = both)",
    "guard(!*w.b, observer_abort = both)",
    "timeout(70ms)",
    "repeat_n(2)",
    "cooldown(40ms)",
    "try",
    "subtree",
];

struct Author {
    dice: Rng,
    jobs: usize,
}

impl Author {
    fn job(&mut self) -> Node {
        self.jobs += 1;
        Node { head: "", id: self.jobs, literal: 0, children: Vec::new() }
    }

    fn wrapped(&mut self, child: Node) -> Node {
        let head = WRAPPERS[self.dice.usize(..WRAPPERS.len())];
        let clause = (head == "try").then(|| self.job());
        Node { head, id: 0, literal: 0, children: [child].into_iter().chain(clause).collect() }
    }

    fn node(&mut self, depth: u8) -> Node {
        match self.dice.u8(..5) + 2 * u8::from(depth == 3) {
            choice if depth == 0 || choice == 0 => self.job(),
            1 => {
                let child = self.node(depth - 1);
                self.wrapped(child)
            }
            _ => {
                let children = (0..self.dice.u8(2..=3)).map(|_| self.node(depth - 1)).collect();
                Node { head: LISTS[self.dice.usize(..LISTS.len())], id: 0, literal: 0, children }
            }
        }
    }

    /// A list inside a node, and whether a parallel is around it.
    fn list<'a>(&mut self, node: &'a mut Node, is_forked: bool) -> (&'a mut Node, bool) {
        let index = self.dice.usize(..node.children.len());
        if LISTS.contains(&node.head) && (self.dice.u8(..3) == 0 || !node.children[index].has_list()) {
            return (node, is_forked);
        }
        let (index, forks) = (if node.children[index].has_list() { index } else { 0 }, node.head == "parallel");
        self.list(&mut node.children[index], is_forked || forks)
    }

    fn edit(&mut self, tree: &mut Node) {
        let children = &mut self.list(tree, false).0.children;
        let [one, other] = [(); 2].map(|()| self.dice.usize(..children.len()));
        match self.dice.u8(..6) {
            0 if children.len() > 1 => drop(children.remove(one)),
            1 => children.swap(one, other),
            2 => children[one] = self.wrapped(children[one].clone()),
            3 => children[one] = children[one].children.first().cloned().unwrap_or_else(|| self.job()),
            _ => children.insert(one, self.node(1)),
        }
    }
}

impl Node {
    fn has_list(&self) -> bool {
        LISTS.contains(&self.head) || self.children.iter().any(Self::has_list)
    }

    fn jobs(&self) -> Vec<usize> {
        if self.head.is_empty() { vec![self.id] } else { self.children.iter().flat_map(Self::jobs).collect() }
    }

    fn change_literals(&mut self, dice: &mut Rng) {
        self.literal = dice.u8(..3);
        self.children.iter_mut().for_each(|child| child.change_literals(dice));
    }

    /// Pairs of a job and one that is an earlier step of a sequence around it.
    fn needs(&self) -> Vec<(usize, usize)> {
        let mut needs: Vec<_> = self.children.iter().flat_map(Self::needs).collect();
        for (index, step) in self.children.iter().enumerate().filter(|_| self.head.starts_with("sequence")) {
            let later = self.children[index + 1..].iter().flat_map(Self::jobs);
            needs.extend(later.filter(|_| step.head.is_empty()).map(|job| (job, step.id)));
        }
        needs
    }

    fn source(&self, subtrees: &mut Vec<String>) -> String {
        let children: Vec<_> = self.children.iter().map(|child| child.source(subtrees)).collect();
        match self.head {
            "" => format!("job(J{}, {})", self.id, self.literal),
            "try" => format!("try {{ {} }} undo {{ {} }}", children[0], children[1]),
            "subtree" => {
                subtrees.push(format!("tree Part{}(w: World) {{ {} }}", subtrees.len(), children[0]));
                format!("Part{}", subtrees.len() - 1)
            }
            head => format!("{} {{ {} }}", head.replace('#', &self.literal.to_string()), children.join("; ")),
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs\ncargo::rerun-if-env-changed=FAMILIES");
    let seeds = env::var("FAMILIES").unwrap_or("0..8".into());
    let (start, end) = seeds.split_once("..").ok_or("FAMILIES must be a range, such as 100..200")?;
    let mut text: String = (1..100).map(|id| format!("const J{id}: usize = {id};\n")).collect();
    let mut families = String::new();
    for seed in start.parse()?..end.parse::<u64>()? {
        let mut author = Author { dice: Rng::with_seed(seed), jobs: 0 };
        let [first, mut tuned, mut extended, mut rewritten] = std::array::repeat(author.node(3));
        tuned.change_literals(&mut author.dice);
        let (added, (list, is_forked)) = (author.job(), author.list(&mut extended, false));
        let (beside, is_fork, added_id) = (list.jobs(), list.head == "parallel", added.id);
        list.children.push(added);
        (0..author.dice.u8(1..=4)).for_each(|_| author.edit(&mut rewritten));

        let mut versions = String::new();
        for (index, tree) in [first, tuned, extended, rewritten].iter().enumerate() {
            let (mut trees, module) = (Vec::new(), format!("tree_{seed}_{index}"));
            let body = tree.source(&mut trees);
            trees.push(format!("pub tree Root(w: World) {{ {body} }}"));
            let derived: String =
                trees.iter().map(|tree| format!("#[derive(Serialize, Deserialize)] {tree}\n")).collect();
            writeln!(text, "mod {module} {{ use super::*; bt! {{\n{derived}}} }}")?;
            write!(versions, "Version::of::<{module}::Root>({:?}, &{:?}),", trees.join("\n"), tree.needs())?;
        }
        let addition =
            format!("Addition {{ job: {added_id}, beside: &{beside:?}, is_fork: {is_fork}, is_forked: {is_forked} }}");
        writeln!(families, "Family {{ versions: [{versions}], addition: {addition} }},")?;
    }
    writeln!(text, "pub const FAMILIES: &[Family] = &[\n{families}];")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("families.rs"), text)?)
}
