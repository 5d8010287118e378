//! Translates one tree of a file.

use super::fields::push;
use super::metadata::{Definition, Metadata};
use super::sites::Ready;
use super::{FEATURES, MAX_NODES, routines};
use crate::expressions::Sources;
use crate::intern;
use crate::library::{Callee, Contents, Facts, Parameter, Role, Signature};
use crate::machine::code::{Holds, Index, Observer, Region, Stop};
use crate::machine::store::{Blueprint, NewCell, NewSubtree};
use crate::machine::{Code, Tables};
use crate::types::{Context, Ty, Types};
use crate::typing::{Checked, Checker, Matcher, Reported, all};
use bt_compiler::ast::{Manner, Repeat};
use bt_compiler::ir::{self, FieldId, NodeId, Part, Program, Purpose, RegionId, Site, SiteId};
use bt_compiler::kinds::Kind;
use bt_compiler::layout::{Holder, Layout};
use bt_compiler::parse::MAX_DEPTH;
use bt_compiler::{check, lower, tokens};
use bt_core::machine::{BLANK, Traits};
use bt_core::{ControlFlowError, NodeKind, NodeMetadata};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// The trees of the file that have been translated, as others call them.
pub type Siblings<C> = BTreeMap<String, Checked<Arc<Callee<C>>>>;

pub struct Translator<'t, 'a, 'k, C: Context> {
    pub library: &'t Contents<C>,
    pub trees: &'t Siblings<C>,
    pub checker: &'t mut Checker<'k>,
    pub layout: &'t Layout<'a>,
    /// Whether any tree of the file has a `sequence(resume)`, which may be around this one.
    pub file_keeps_places: bool,
    pub program: &'t Program<'a>,
    pub parameters: Vec<Checked<Ty>>,
    pub event: Checked<Option<Ty>>,
    /// What each node calls.
    pub called: Vec<Option<Arc<Callee<C>>>>,
    pub traits: Traits,
    pub blueprint: Blueprint<C>,
    pub regions: BTreeMap<RegionId, Index>,
    /// By their owner, and the address of the leaf.
    pub holders: BTreeMap<(RegionId, usize), Index>,
    pub values: BTreeMap<FieldId, Checked<(Index, Ty)>>,
    /// By the address of the pattern.
    pub matchers: HashMap<usize, Checked<Arc<Matcher>>>,
    pub signals: BTreeMap<SiteId, Checked<Arc<Sources<C>>>>,
    pub sites: BTreeMap<SiteId, Ready<C>>,
}

/// Code that lacks what has to wait until the whole file is known to be sound.
pub struct Draft<C: Context> {
    code: Code<C>,
    called: Vec<Option<Arc<Callee<C>>>>,
}

pub fn translate<C: Context>(
    library: &Contents<C>,
    checker: &mut Checker<'_>,
    layout: &Layout<'_>,
    number: usize,
    trees: &Siblings<C>,
    file_keeps_places: bool,
) -> (Checked<Arc<Callee<C>>>, Checked<Draft<C>>) {
    let (tree, checked) = (layout.tree, check::tree(layout, checker.errors));
    let program = &lower::tree(layout, &checked, FEATURES);
    super::check_header(tree, checker);
    checker.context = tokens::name_of(&tree.context.name);
    let mut stored = |written: &syn::Type| checker.written_type(written).and_then(|ty| checker.storable(written, ty));
    let parameters: Vec<_> = tree.parameters.iter().map(|parameter| stored(&parameter.ty)).collect();
    let value = tree.value.as_ref().map(stored).transpose();
    let event = tree.attributes.event.as_ref().map(|event| checker.written_type(event)).transpose();
    let (called, mut blueprint, regions, holders, values, matchers, signals, sites): (
        _,
        Blueprint<C>,
        _,
        _,
        _,
        _,
        _,
        _,
    ) = Default::default();
    blueprint.values = parameters.iter().map(|ty| ty.unwrap_or(Ty::BOOL)).collect();
    let mut translator = Translator {
        library,
        trees,
        checker,
        layout,
        file_keeps_places,
        program,
        parameters,
        event,
        called,
        traits: Traits::NONE,
        blueprint,
        regions,
        holders,
        values,
        matchers,
        signals,
        sites,
    };
    translator.find_callees(&checked.instant);
    let repeats_move = translator.check_moves(&checked.repeats);
    let callee = translator.as_callee(number, value, repeats_move);
    let draft = translator.draft(callee.as_ref().map_err(|reported| *reported));
    (callee.map(Arc::new), draft)
}

impl<C: Context> Translator<'_, '_, '_, C> {
    fn find_callees(&mut self, instant: &[NodeId]) {
        let layout = self.layout;
        let mut uses = Vec::new();
        for id in layout.ids() {
            let node = layout[id].node;
            let callee = match (node.kind.call(), &node.kind, &self.library.scripts) {
                (Some(call), ..) => self.callee(call).ok(),
                (_, Kind::Script, None) => {
                    self.checker.refuse(self.at(id), "this context has no scripts: implement `Scripted` for it").ok()
                }
                (_, Kind::Script, scripts) => scripts.clone(),
                _ => None,
            };
            uses.extend(callee.iter().map(|callee| (callee.facts.traits, 1)));
            self.called.push(callee);
            let tested = node.conditions().into_iter().flat_map(|cond| cond.calls());
            uses.extend(tested.filter_map(|call| Some((self.callee(call).ok()?.facts.traits, 0))));
            if let Some(written) = node.threshold().filter(|written| written.integer().is_none()) {
                _ = self
                    .checker
                    .refuse::<()>(written.raw(), "in a tree file, `success_threshold` is a number that is written out");
            }
        }
        for &id in instant.iter().filter(|id| {
            self.called[id.0]
                .as_ref()
                .map_or(matches!(layout[**id].node.kind, Kind::Inline(_)), |callee| callee.facts.can_run)
        }) {
            self.checker.errors.at(layout[id].node.span, check::regroup(layout[id].node));
        }
        let bt_compiler::traits::Own { arms, is_random, can_err, lingers, protects, cleans_up } =
            bt_compiler::traits::own(layout, self.program);
        let (nodes, regions) = (layout.ids().len(), layout.regions().count());
        self.traits = Traits { arms, is_random, can_err, lingers, protects, cleans_up, nodes, regions, ..Traits::NONE }
            .with(&uses);
    }

    /// Whether an edit can leave it something to halt.
    pub fn renews(&self) -> bool {
        self.traits.cleans_up || self.traits.lingers
    }

    pub fn callees_in(&self, id: NodeId) -> impl Iterator<Item = &Facts> {
        self.called[id.0..self.layout[id].end.0].iter().flatten().map(|callee| &callee.facts)
    }

    /// A file moves nothing, but its compiled subtrees may. Says whether a `sequence(resume)` around the tree would repeat that.
    fn check_moves(&mut self, repeats: &check::Repeats) -> bool {
        let repeats_move = |id: NodeId| self.called[id.0].as_ref().is_some_and(|callee| callee.facts.repeats_move);
        for proviso in repeats.provisos.iter().filter(|proviso| repeats_move(proviso.callee)) {
            self.checker.errors.at(proviso.span, proviso.message.clone());
        }
        repeats.when_resumed.iter().flatten().any(|&(id, _)| repeats_move(id))
    }

    fn as_callee(&mut self, number: usize, value: Checked<Option<Ty>>, repeats_move: bool) -> Checked<Callee<C>> {
        let (layout, tree) = (self.layout, self.layout.tree);
        let mut depths = vec![0; layout.ids().len()];
        layout.ids().for_each(|id| depths[id.0] = layout[id].parent.map_or(0, |parent| depths[parent.0] + 1));
        let below = |(depth, callee): (&usize, &Option<Arc<Callee<C>>>)| {
            depth + callee.as_ref().map_or(0, |callee| callee.facts.depth)
        };
        let depth = depths.iter().zip(&self.called).map(below).max().unwrap_or(0);
        if self.traits.nodes > MAX_NODES {
            return self.checker.refuse(
                &tree.name,
                format!("with its subtrees written out, this tree has over {MAX_NODES} nodes: call fewer"),
            );
        }
        if depth > MAX_DEPTH && self.called.iter().flatten().any(|callee| callee.facts.depth > 0) {
            return self.checker.refuse(
                &tree.name,
                format!("with its subtrees written out, this tree is nested over {MAX_DEPTH} deep: flatten it"),
            );
        }
        let parameters = all(self.parameters.iter().map(|ty| ty.map(|ty| Parameter { ty, is_reference: false })))?;
        let signature = Signature {
            parameters,
            value: value?.or(self.checker.types.find::<()>()),
            event: self.event?,
            ..Signature::default()
        };
        let metadata = NodeMetadata { kind: NodeKind::Tree, parameters: super::metadata::parameters(tree), ..BLANK };
        let body = NodeId::ROOT.first_child();
        let facts = Facts {
            metadata: &intern::nodes(vec![metadata])[0],
            traits: self.traits.as_subtree(),
            children: (0, usize::MAX),
            can_run: bt_compiler::traits::waits(layout) || self.callees_in(NodeId::ROOT).any(|facts| facts.can_run),
            repeats_move,
            is_test: lower::may_be_test(layout, body) && self.callees_in(body).all(|facts| facts.is_test),
            is_volatile: false,
            hears: false,
            depth,
        };
        Ok(Callee { signature, facts, role: Role::Loaded(number) })
    }

    fn draft(mut self, callee: Checked<&Callee<C>>) -> Checked<Draft<C>> {
        let (layout, program) = (self.layout, self.program);
        let placed = self.place_fields();
        let sites = all(program.sites.iter().map(|(&id, site)| self.site(id, site).map(|ready| (id, ready))));
        let patterns = all(layout.ids().map(|id| self.check_node(id)));
        let error = self.checker.types.find::<ControlFlowError>().map(|ty| Parameter { ty, is_reference: true });
        let on_error =
            layout.tree.attributes.on_error.as_ref().map(|hook| self.hook(NodeId::ROOT, hook, error)).transpose();
        let gathered = self.check_gatherings();
        placed.and(patterns).and(gathered)?;
        if self.checker.errors.count() > 0 {
            return Err(Reported);
        }
        self.sites = sites?.into_iter().collect();

        let regions: Vec<_> = layout.regions().map(|region| self.region(region)).collect();
        let observers = all(layout.ids().filter_map(|id| self.observer(id).transpose()))?;
        let plain = routines::translate(&mut self, &regions, false)?;
        let traced = FEATURES.trace.then(|| routines::translate(&mut self, &regions, true)).transpose()?;
        let code = Code {
            tables: Tables { types: Arc::clone(&self.library.types), metadata: Arc::new(Metadata::empty()) },
            value: self.index(NodeId::ROOT.field(Part::Value)),
            halter: self.index(NodeId::ROOT.field(Part::Halter)),
            parents: layout.ids().map(|id| layout[id].parent.unwrap_or(id).0 as u16).collect(),
            signature: callee?.signature.clone(),
            traits: self.traits,
            on_error: on_error?,
            propagates: layout.tree.attributes.propagates,
            called: BTreeMap::new(),
            description: self.description()?,
            blueprint: self.blueprint,
            plain,
            traced,
            regions,
            observers,
        };
        Ok(Draft { code, called: self.called })
    }

    /// What rustc checks of a node outside its sites.
    fn check_node(&mut self, id: NodeId) -> Checked<()> {
        let node = self.layout[id].node;
        for lint in node.lints.iter().filter(|lint| !["allow", "warn"].iter().any(|level| lint.path().is_ident(level)))
        {
            self.checker.refuse::<()>(lint, "a tree file cannot have this attribute: remove it")?;
        }
        let item = if let Kind::Loop(Repeat::ForEach { item, .. }, _) = &node.kind {
            Some((item.as_ref(), Part::Bound))
        } else {
            None
        };
        for (binding, part) in node.binding.iter().map(|binding| (binding, Part::Value)).chain(item) {
            let (_, ty) = self.value(id.field(part))?;
            let matcher = self.matcher(&binding.pattern, ty)?;
            self.checker.exhaustive(
                &binding.pattern.written,
                &[&matcher.pattern],
                ty,
                "to test a pattern, write `guard(let ..)`",
            )?;
        }
        if let (Kind::Guard(guard), Some(ir::Holds::Stamps(site))) =
            (&node.kind, self.program.fields.get(&id.field(Part::Retrigger)).map(|field| &field.holds))
            && self.sources(*site)?.stamps == 0
            && !self.hears(id)
        {
            let at = guard.retrigger.unwrap_or(node.span);
            self.checker
                .errors
                .at(at, "`retrigger` fires on a signal, but this condition has none: add `observe = [..]`");
        }
        Ok(())
    }

    pub fn hears(&mut self, id: NodeId) -> bool {
        let mut calls =
            self.layout[id].node.conditions().into_iter().last().into_iter().flat_map(|watched| watched.calls());
        calls.any(|call| self.callee(call).is_ok_and(|callee| callee.facts.hears))
    }

    fn check_gatherings(&mut self) -> Checked<()> {
        let operations =
            self.program.routines.values().flat_map(|routine| &routine.blocks).flat_map(|block| &block.operations);
        all(operations.map(|operation| match operation {
            ir::Op::Gather(id, into, ir::Gathering::Tuple(parts)) if parts.is_empty() => {
                self.receiver(*id, into, self.checker.types.find::<()>()).map(drop)
            }
            ir::Op::Gather(id, into, ir::Gathering::Same(from)) => {
                self.value(*from).and_then(|(_, given)| self.receiver(*id, into, Some(given))).map(drop)
            }
            ir::Op::Gather(id, into, _) => self.receiver(*id, into, None).map(drop),
            ir::Op::TakeValue(id, Some(into)) => {
                let given = self.called[id.0].as_ref().ok_or(Reported)?.signature.value;
                self.receiver(*id, into, given).map(drop)
            }
            _ => Ok(()),
        }))
        .map(drop)
    }

    fn region(&mut self, region: RegionId) -> Region {
        let layout = self.layout;
        let stop = |(_, bt_compiler::layout::Stop { node, is_before })| {
            let holds = match (&layout[node].node.kind, self.sites.get(&node.site(Purpose::Act))) {
                _ if is_before => Holds::Nothing,
                (_, Some(Ready::Leaf(leaf))) => Holds::Leaf(Arc::clone(leaf)),
                (Kind::Wait(_), _) => Holds::Deadline,
                _ => self.index(node.field(Part::Subtree)).map_or(Holds::Nothing, Holds::Subtree),
            };
            Stop { node: node.0 as u32, is_before, holds }
        };
        let stops: Vec<_> = [Stop { node: 0, is_before: true, holds: Holds::Nothing }]
            .into_iter()
            .chain(layout.stops(region).map(stop))
            .collect();
        let waits = stops.iter().any(|stop| matches!(stop.holds, Holds::Deadline));
        let keepers = layout.outwards(region.first()).skip(1).filter(|&id| layout[id].manner() == Some(Manner::Resume));
        Region {
            deadline: waits.then(|| push(&mut self.blueprint.cells, NewCell::For(Part::Deadline))),
            renewal: self.index(region.first().field(Part::Renewal)),
            halter: self.index(region.first().field(Part::Halter)),
            is_lasting: layout[region.first()].is_lasting,
            active_at: keepers.map(|id| (self.regions[&layout[id].region], layout[id].stop().0 as u16)).collect(),
            stops,
        }
    }

    fn observer(&mut self, id: NodeId) -> Checked<Option<Observer<C>>> {
        let (layout, entry) = (self.layout, &self.layout[id]);
        let arming = entry.arms().then(|| self.regions.len() + entry.slots.start);
        let mut observer = Observer { node: id.0 as u32, arming, sources: None, is_plain: true, bindings: Vec::new() };
        let guard = match &entry.node.kind {
            _ if !FEATURES.trace => return Ok(None),
            Kind::Guard(guard) if guard.observes() => guard,
            _ => return Ok(arming.map(|_| observer)),
        };
        if let Some(ir::Holds::Stamps(site)) = self.program.fields.get(&id.field(Part::Seen)).map(|field| &field.holds)
        {
            let is_plain = |source: &ir::Source<'_>| source.is_plain(&layout.tree.context.name);
            observer.is_plain =
                matches!(&self.program.sites[site], Site::Signals(signals) if signals.sources.iter().all(is_plain));
            observer.sources = Some(self.sources(*site)?);
            let named = layout.named(id, &guard.uses()).into_iter();
            observer.bindings = named
                .filter_map(
                    |bound| if let Holder::Field { field, .. } = bound.holder { self.index(field) } else { Some(0) },
                )
                .collect();
        }
        Ok(Some(observer))
    }
}

impl<C: Context> Draft<C> {
    /// `done` has the trees that it calls.
    pub fn finish(
        mut self,
        file: &str,
        layout: &Layout<'_>,
        types: &Arc<Types>,
        done: &BTreeMap<usize, Arc<Code<C>>>,
    ) -> Code<C> {
        let definition = |id: NodeId| {
            let callee = self.called[id.0].as_ref().filter(|_| layout[id].node.kind.call().is_some())?;
            Some(match callee.role {
                Role::Loaded(tree) => Definition::Loaded(Arc::clone(&done[&tree].tables.metadata)),
                _ => Definition::Listed(callee.facts.metadata),
            })
        };
        self.code.tables =
            Tables { types: Arc::clone(types), metadata: Arc::new(Metadata::new(file, layout, &definition)) };
        let loaded = self
            .code
            .blueprint
            .subtrees
            .iter()
            .filter_map(|new| if let NewSubtree::Loaded(tree) = new { Some(*tree) } else { None });
        self.code.called = loaded.map(|tree| (tree, Arc::clone(&done[&tree]))).collect();
        self.code
    }
}
