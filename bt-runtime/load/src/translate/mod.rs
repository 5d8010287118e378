//! From a file's text to code that can be run, through the compiler's own stages.

mod callees;
mod conditions;
mod fields;
mod liveness;
mod metadata;
mod routines;
mod saved;
mod sites;
mod threading;
mod tree;
mod versions;

pub use metadata::Metadata;

use crate::LoadError;
use crate::library::Contents;
use crate::machine::Code;
use crate::types::Context;
use crate::typing::Checker;
use bt_compiler::ast::Tree;
use bt_compiler::diagnostics::Errors;
use bt_compiler::ir::NodeId;
use bt_compiler::kinds::Kind;
use bt_compiler::layout::Layout;
use bt_compiler::tokens::name_of;
use bt_compiler::{Features, check, parse};
use std::collections::BTreeMap;
use std::sync::Arc;

pub const MAX_BYTES: usize = 1 << 20;
const MAX_TREES: usize = 500;
/// Counted with each subtree written out wherever it is called, since an agent has state for each call.
const MAX_NODES: usize = 100_000;
/// How many steps the checks that a file's `switch`es cover all cases may take.
const FUEL: usize = 20_000_000;
/// The compiler's stages recurse through the nodes, with large frames in a debug build.
const STACK_BYTES: usize = 64 << 20;
const FEATURES: Features = Features { alloc: true, trace: cfg!(feature = "trace"), load: true };

pub type Trees<C> = BTreeMap<String, Arc<Code<C>>>;

pub fn file<C: Context>(library: &Contents<C>, name: &str, text: &str) -> Result<Trees<C>, LoadError> {
    if text.len() > MAX_BYTES {
        return Err(LoadError::about(name, format_args!("a tree file can have at most {MAX_BYTES} bytes: split it")));
    }
    let text = bt_compiler::source::normalised(text);
    let work = || {
        let mut errors = Errors::default();
        let trees = translate(library, name, &text, &mut errors);
        match trees {
            _ if errors.count() > 0 => Err(LoadError::new(name, &text, errors)),
            Some(trees) if !trees.is_empty() => Ok(trees),
            _ => Err(LoadError::about(name, "it has no trees")),
        }
    };
    // The lexer keeps each text until its thread ends, and the caller's stack may be small.
    std::thread::scope(|scope| {
        match std::thread::Builder::new().name("bt-load".into()).stack_size(STACK_BYTES).spawn_scoped(scope, work) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(),
        }
    })
}

fn translate<C: Context>(library: &Contents<C>, name: &str, text: &str, errors: &mut Errors) -> Option<Trees<C>> {
    let mut trees = parse::trees(bt_compiler::source::tokens(text, errors)?, errors);
    if let Some(extra) = trees.get(MAX_TREES) {
        errors.at(extra.name.span(), format!("a file can have at most {MAX_TREES} trees: split it"));
        return None;
    }
    check::structure(&mut trees, FEATURES, errors);
    let layouts: Vec<_> = trees.iter().map(Layout::restartable).collect();
    let numbers: BTreeMap<_, _> =
        trees.iter().enumerate().map(|(number, tree)| (name_of(&tree.name), number)).collect();
    let (context_names, context_shape) = (&library.context_names, &library.context);
    let (types, context, variables) = (crate::types::Types::clone(&library.types), String::new(), BTreeMap::new());
    let mut checker = Checker { types, errors, context_names, context_shape, context, variables, depth: 0, fuel: FUEL };
    let (mut callees, mut drafts) = (BTreeMap::new(), Vec::new());
    let keeps_places = layouts.iter().any(|layout| layout[NodeId::ROOT].may.keep_place);
    for number in callees_first(&layouts, &numbers) {
        let (callee, draft) = tree::translate(library, &mut checker, &layouts[number], number, &callees, keeps_places);
        callees.insert(name_of(&trees[number].name), callee);
        drafts.push((number, draft));
    }
    if checker.errors.count() > 0 {
        return None;
    }
    let (types, mut done) = (Arc::new(checker.types), BTreeMap::new());
    for (number, draft) in drafts {
        let code = draft.ok()?.finish(name, &layouts[number], &types, &done);
        done.insert(number, Arc::new(code));
    }
    Some(done.into_iter().map(|(number, code)| (name_of(&trees[number].name), code)).collect())
}

/// The compiler has cut each circle of calls.
fn callees_first(layouts: &[Layout<'_>], numbers: &BTreeMap<String, usize>) -> Vec<usize> {
    fn visit(tree: usize, calls: &[Vec<usize>], is_seen: &mut [bool], order: &mut Vec<usize>) {
        if !std::mem::replace(&mut is_seen[tree], true) {
            calls[tree].iter().for_each(|&callee| visit(callee, calls, is_seen, order));
            order.push(tree);
        }
    }
    let called = |layout: &Layout<'_>| {
        let calls = layout
            .ids()
            .filter_map(|id| if let Kind::Subtree(call) = &layout[id].node.kind { Some(call) } else { None });
        calls.filter(|call| call.is_bare()).filter_map(|call| numbers.get(&call.keyword()).copied()).collect()
    };
    let (calls, mut is_seen, mut order): (Vec<_>, _, _) =
        (layouts.iter().map(called).collect(), vec![false; layouts.len()], Vec::new());
    (0..layouts.len()).for_each(|tree| visit(tree, &calls, &mut is_seen, &mut order));
    order
}

/// Refuses what a header may have in `bt!`, but cannot here.
fn check_header(tree: &Tree, checker: &mut Checker<'_>) {
    let written = crate::types::without_paths(&tree.context_text.replace(' ', ""));
    let head = |name: &str| name.split('<').next().unwrap_or_default().replace(' ', "");
    let is_alias = |name: &str| checker.context_names.iter().any(|known| head(known) == head(name));
    if tree.is_generic() || tree.generics.where_clause.is_some() {
        _ = checker.refuse::<()>(&tree.name, "a loaded tree cannot be generic: name the library's context");
    } else if !is_alias(&written) && !written.contains("compile_error") {
        let message = format!("this library is for another context: write `{}`", checker.context_names[0]);
        _ = checker.refuse::<()>(&tree.context.ty, message);
    }
    for attribute in tree.attributes.shared.iter().chain(&tree.attributes.outer) {
        if !["doc", "allow", "warn"].iter().any(|name| attribute.path().is_ident(name)) {
            _ = checker.refuse::<()>(attribute, "a tree file cannot have this attribute: remove it");
        }
    }
}
