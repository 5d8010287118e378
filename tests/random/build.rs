//! Writes the trees for a range of seeds, such as `SEEDS=100..200`, with the additions in `ADDITIONS`.

use std::fmt::Write;
use std::{env, error::Error, fs, path::Path};
use test_model::{generator, source::source, twins::Twin};

const QUICK_SET: &str = "0..45";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=SEEDS");
    println!("cargo::rerun-if-env-changed=ADDITIONS");
    let additions = env::var("ADDITIONS").unwrap_or("all".into());
    println!("cargo::rustc-env=ADDITIONS={additions}");
    let additions = additions.parse()?;
    let seeds = env::var("SEEDS").unwrap_or(QUICK_SET.into());
    let (start, end) = seeds.split_once("..").ok_or("SEEDS must be a range, such as 100..200")?;
    let (mut modules, mut subjects) = (String::new(), String::new());
    for seed in start.parse()?..end.parse::<u64>()? {
        let tree = generator::tree_with(seed, additions);
        let twin = Twin::for_seed(seed).map(|twin| twin.of(&tree));
        let mut module =
            |name, text| writeln!(modules, "mod {name}_{seed} {{ use crate::leaves::*; bt! {{\n{text}}} }}");
        module("tree", source(&tree, twin.is_none()))?;
        let extra = match twin {
            Some(twin) => {
                module("twin", source(&twin, false))?;
                format!("Extra::Twin(|| Typed::boxed(twin_{seed}::Root::new().with_seed({seed})))")
            }
            None => format!("Extra::Saving(reload::<tree_{seed}::Root, _>)"),
        };
        writeln!(subjects, "subject!({seed}, tree_{seed}::Root, {extra}),")?;
    }
    let text = format!("{modules}pub const SUBJECTS: &[Subject] = &[\n{subjects}];\n");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("trees.rs"), text)?)
}
