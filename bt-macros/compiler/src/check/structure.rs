//! The rules that a node and its children show. A node that breaks one is replaced.

use crate::ast::{Binding, Cond, Derivable, Node, Order, Parallel, Pattern, Repeat, Tree};
use crate::compile::Features;
use crate::diagnostics::Errors;
use crate::kinds::Kind;
use crate::tokens::{Code, name_of};
use crate::types;

use std::collections::BTreeSet;

pub fn trees(trees: &mut Vec<Tree>, features: Features, errors: &mut Errors) {
    unique_names(trees, errors);
    no_recursion(trees, errors);
    for tree in trees {
        stores_nothing_generic(tree, errors);
        let (is_generic, is_cloned) = (tree.is_generic(), tree.derives(Derivable::Clone));
        let context = name_of(&tree.context.name);
        each_node(&mut tree.root, &mut |node| {
            threshold_in_range(node, errors);
            bindings_in_sequences(node, errors);
            context_not_hidden(node, &context, errors);
            ranks_match_selector(node, errors);
            dynamic_is_storable(node, is_generic, is_cloned, errors);
            if !features.alloc {
                needs_no_heap(node, errors);
            }
        });
    }
}

fn dynamic_is_storable(node: &mut Node, is_generic: bool, is_cloned: bool, errors: &mut Errors) {
    let message = match node.kind {
        Kind::Dynamic { .. } if is_generic => {
            "`dyn(..)` stores a tree for one context, so this tree's context cannot be generic"
        }
        Kind::Dynamic { .. } if is_cloned => {
            "this tree derives `Clone`, which the tree in a `dyn(..)` cannot: remove the derive"
        }
        _ => return,
    };
    node.kind = Kind::Invalid(errors.at(node.span, message));
}

fn needs_no_heap(node: &mut Node, errors: &mut Errors) {
    let boxes_items = matches!(&node.kind, Kind::Loop(Repeat::ForEach { items, .. }, _) if items.range().is_none());
    if boxes_items || matches!(node.kind, Kind::Dynamic { .. } | Kind::Script) {
        let message = format!("`{}` needs a heap: turn on the feature `alloc` of `bt-runtime`", node.label.keyword);
        node.kind = Kind::Invalid(errors.at(node.span, message));
        // They may name the item, which is no longer bound.
        node.children.clear();
    }
}

fn each_node(node: &mut Node, visit: &mut impl FnMut(&mut Node)) {
    visit(node);
    node.children.iter_mut().for_each(|child| each_node(child, visit));
}

fn unique_names(trees: &mut Vec<Tree>, errors: &mut Errors) {
    let mut seen = BTreeSet::new();
    trees.retain(|tree| {
        let is_conditional = tree.attributes.shared.iter().any(|attribute| attribute.path().is_ident("cfg"));
        let is_new = is_conditional || seen.insert(tree.name.to_string());
        if !is_new {
            errors.at(tree.name.span(), format!("there is a tree named `{}` already: rename one", tree.name));
        }
        is_new
    });
}

/// A tree's state holds its subtrees' states, so it cannot be among them.
fn no_recursion(trees: &mut [Tree], errors: &mut Errors) {
    let names: Vec<_> = trees.iter().map(|tree| tree.name.to_string()).collect();
    let mut callees = vec![BTreeSet::<usize>::new(); trees.len()];
    for (caller, tree) in trees.iter_mut().enumerate() {
        each_node(&mut tree.root, &mut |node| {
            let Kind::Subtree(call) = &node.kind else { return };
            let is_local = call.is_bare() || call.path.to_string().replace(' ', "") == format!("self::{}", call.name);
            let Some(callee) = names.iter().position(|name| is_local && call.name == name) else { return };
            let (mut reached, mut pending) = (BTreeSet::from([callee]), vec![callee]);
            while let Some(next) = pending.pop() {
                pending.extend(callees[next].iter().filter(|&&further| reached.insert(further)));
            }
            if reached.contains(&caller) {
                let through = if callee == caller { String::new() } else { format!(", through `{}`", names[callee]) };
                let message =
                    format!("`{}` contains itself{through}: use a loop, or `dyn(..)` to recurse", names[caller]);
                node.kind = Kind::Invalid(errors.at(node.span, message));
            } else {
                callees[caller].insert(callee);
            }
        });
    }
}

/// Generics belong to the impl, so the struct cannot hold anything that names them.
fn stores_nothing_generic(tree: &mut Tree, errors: &mut Errors) {
    let (generics, errors_before) = (tree.generics.clone(), errors.count());
    let mut check = |ty: &mut syn::Type| {
        let message = match types::generics_in(&*ty, &generics).first() {
            Some(name) => format!(
                "a tree stores this, so it cannot depend on `{name}`, which belongs to the context: use a concrete type"
            ),
            None if types::borrows(ty) => {
                "a tree stores this between ticks, so it cannot borrow: use an owned type, or `&'static`".to_owned()
            }
            None => return,
        };
        *ty = errors.over(&ty, message).ty();
    };
    let parameters = tree.parameters.iter_mut().map(|parameter| &mut parameter.ty);
    parameters.chain(&mut tree.value).chain(&mut tree.attributes.event).for_each(&mut check);
    each_node(&mut tree.root, &mut |node| {
        node.binding.iter_mut().flat_map(|binding| &mut binding.ty).for_each(&mut check);
        match &mut node.kind {
            Kind::Switch { ty, .. } => ty.iter_mut().for_each(&mut check),
            kind => own_binding(kind).into_iter().flat_map(|binding| &mut binding.ty).for_each(&mut check),
        }
    });
    if errors.count() > errors_before {
        // rustc would report those that nothing uses any more.
        tree.generics = types::generics_for(&tree.context.ty, &generics);
    }
}

fn threshold_in_range(node: &mut Node, errors: &mut Errors) {
    let (Kind::Sequence { threshold, .. } | Kind::Parallel(Parallel::Threshold { threshold, .. })) = &mut node.kind
    else {
        return;
    };
    let Some(written) = threshold else { return };
    let children = node.children.len();
    let message = match written.integer() {
        Some(literal) if (0..=children as i128).contains(&literal) => return,
        Some(literal) => {
            format!("`success_threshold` must be in `0..={children}`, the number of children, but it is {literal}")
        }
        None if written.literal().is_some() => {
            format!("`success_threshold` counts children: write a whole number in `0..={children}`")
        }
        None => return,
    };
    errors.over(written.raw(), message);
    *written = Code(code!(0).into_iter().collect());
}

fn bindings_in_sequences(node: &mut Node, errors: &mut Errors) {
    let message = match node.kind {
        Kind::Sequence { threshold: None, .. } | Kind::Invalid(_) => return,
        Kind::Sequence { .. } => {
            "a sequence with a `success_threshold` goes on after a failure, so it cannot have a `let`".to_owned()
        }
        _ => format!(
            "`let` belongs in a sequence, not in `{}`: wrap it and the nodes that use it in `sequence {{ .. }}`",
            node.label.keyword
        ),
    };
    if let Some(binding) = node.children.iter().find_map(|child| child.binding.as_ref()) {
        node.kind = Kind::Invalid(errors.over(&binding.pattern.written, message));
    }
}

fn context_not_hidden(node: &mut Node, context: &str, errors: &mut Errors) {
    let mut check = |pattern: &Pattern, ty: &mut Option<syn::Type>| {
        if let Some(variable) = pattern.variables.iter().find(|variable| name_of(variable) == context) {
            let message = format!("`{context}` is the tree's context: give this binding another name");
            *ty = Some(errors.at(variable.span(), message).ty());
        }
    };
    node.binding.iter_mut().for_each(|binding| check(&binding.pattern, &mut binding.ty));
    match &mut node.kind {
        Kind::Switch { arms, ty: ty @ Some(_), .. } => arms.iter().for_each(|arm| check(&arm.pattern, ty)),
        kind => own_binding(kind).into_iter().for_each(|binding| check(&binding.pattern, &mut binding.ty)),
    }
}

/// What a node binds for its child.
fn own_binding(kind: &mut Kind) -> Option<&mut Binding> {
    let gate = match kind {
        Kind::Loop(Repeat::ForEach { item, .. }, _) => return Some(item),
        Kind::Guard(guard) => &mut guard.gate,
        Kind::Decision(cond) => cond,
        _ => return None,
    };
    if let Cond::Let(test) = gate { Some(&mut test.binding) } else { None }
}

fn ranks_match_selector(node: &mut Node, errors: &mut Errors) {
    let wanted = match node.kind {
        Kind::Selector(Order::Random) => "weight",
        Kind::Selector(Order::Utility(_)) => "score",
        Kind::Invalid(_) => return,
        _ => "",
    };
    for child in &node.children {
        match &child.rank {
            Some((key, _)) if key != wanted => {
                let owner = if key == "weight" { "random_selector" } else { "utility_selector" };
                errors.at(key.span(), format!("`#[{key}]` belongs on a child of `{owner}`"));
            }
            None if wanted == "score" && !matches!(child.kind, Kind::Invalid(_)) => {
                errors.at(child.span, "each child of `utility_selector` needs a score: put `#[score = ..]` before it");
            }
            _ => {}
        }
    }
}
