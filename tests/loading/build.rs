//! Writes the files of a few random trees, and a module that compiles each.

#[path = "random/files.rs"]
#[allow(dead_code, reason = "only the text is needed here")]
mod files;

use std::fmt::Write;
use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=COMPILED");
    println!("cargo::rerun-if-changed=random/files.rs");
    let (folder, count) =
        (PathBuf::from(env::var("OUT_DIR")?), env::var("COMPILED").map_or(Ok(12), |count| count.parse())?);
    let (mut modules, mut twins) = (String::new(), String::new());
    for (seed, file) in (0..).filter_map(|seed| Some((seed, files::File::new(seed)?))).take(count) {
        let path = folder.join(format!("{seed}.bt"));
        fs::write(&path, file.text)?;
        writeln!(modules, "mod tree_{seed} {{ use crate::leaves::*; include_bt!({path:?}); }}")?;
        writeln!(
            twins,
            "({seed}, {path:?}, |file, scenario| crate::traced(file, scenario, tree_{seed}::Root::new().with_seed({seed})), crate::saving::read_compiled::<tree_{seed}::Root, _>),"
        )?;
    }
    Ok(fs::write(folder.join("twins.rs"), format!("{modules}pub const TWINS: &[crate::Twin] = &[\n{twins}];\n"))?)
}
