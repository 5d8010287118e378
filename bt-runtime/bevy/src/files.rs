//! Gives agents trees from assets, and takes up edits of those.

use crate::{Agent, AgentTree, Behavior, Own, TreeAsset, TreePlugin};
use bevy_app::PreUpdate;
use bevy_asset::AssetTrackingSystems;
use bevy_asset::prelude::*;
use bevy_ecs::entity::EntityIndexSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bt_runtime::__private::load::{Shape, Types};
use bt_runtime::{Context, Fields, Library, LoadError, LoadedTree, Parameters, TreeFile};
use core::any::Any;
use core::marker::PhantomData;
use std::collections::HashMap;

/// Files see the world only through leaves.
impl<O: Own> Fields for Agent<'_, O> {
    fn shape(_: &mut Types) -> Shape {
        Shape::Opaque
    }
}

impl<O: Own> Context for Agent<'static, O> {
    type At<'a> = Agent<'a, O>;
}

/// What is in the [`Behavior`] that a [`TreeFrom`] gives (feature `load`).
pub type AssetTree<O = (), Value = (), Event = ()> = LoadedTree<Agent<'static, O>, Value, Event>;

type File<O> = TreeFile<Agent<'static, O>>;
type Make<O, Value, Event> = dyn Fn(&File<O>) -> Result<AssetTree<O, Value, Event>, LoadError> + Send + Sync;

/// Gives its entity a [`Behavior`] with a tree of a `.bt` file, as soon as that has loaded without mistakes (feature `load`).
///
/// The agent follows edits of the file for as long as it has this. Inserting another replaces its tree.
/// `O` is that of the [`Agent`]. With `()` for `Value` or `Event`, the tree's value is dropped or it is given no events.
#[derive(Component)]
#[component(immutable)]
pub struct TreeFrom<O: Own = (), Value: Any = (), Event: Any = ()> {
    file: Handle<TreeAsset>,
    make: Box<Make<O, Value, Event>>,
}

impl<O: Own, Value: Any, Event: Any + Send + Sync> TreeFrom<O, Value, Event> {
    /// Asks for the tree of this name.
    pub fn new(file: Handle<TreeAsset>, name: impl Into<String>) -> Self {
        Self::with(file, name, ())
    }

    /// The same for a tree that has parameters, with a tuple of its arguments.
    pub fn with(
        file: Handle<TreeAsset>,
        name: impl Into<String>,
        arguments: impl Parameters + Clone + Send + Sync + 'static,
    ) -> Self {
        let name = name.into();
        Self { file, make: Box::new(move |file| file.tree_with(&name, arguments.clone())) }
    }

    /// The plugin that checks files against a library, and ticks their trees. Mistakes in a file are logged.
    ///
    /// Add it after Bevy's `AssetPlugin` and the [`BehaviorPlugin`](crate::BehaviorPlugin).
    pub fn plugin(library: Library<Agent<'static, O>>) -> TreePlugin<AssetTree<O, Value, Event>, O, Value, Event> {
        AssetTree::plugin().adding(move |app, _| {
            crate::assets::register(app);
            let mut asking = app.world_mut().query_filtered::<Entity, With<Self>>();
            let (waiting, known) = (asking.iter(app.world()).collect(), HashMap::new());
            app.insert_resource(Files::<O, Self> { library: library.clone(), known, waiting, kind: PhantomData })
                .add_observer(|on: On<Insert<Self>>, mut files: ResMut<Files<O, Self>>| {
                    _ = files.waiting.insert(on.entity)
                })
                .add_systems(PreUpdate, (Self::take_up_edits, Self::give_trees).chain().after(AssetTrackingSystems));
        })
    }

    fn take_up_edits(
        mut events: MessageReader<AssetEvent<TreeAsset>>,
        assets: Res<Assets<TreeAsset>>,
        mut files: ResMut<Files<O, Self>>,
        agents: Query<&Behavior<AssetTree<O, Value, Event>>, Allow<Disabled>>,
    ) {
        let Files { library, known, waiting, .. } = &mut *files;
        for event in events.read() {
            match *event {
                AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                    if let (Some(known), Some(TreeAsset(text))) = (known.get_mut(&id), assets.get(id))
                        && known.take_up(library, text)
                    {
                        waiting.extend(known.refused.drain(..));
                        agents.iter().for_each(Behavior::wake);
                    }
                }
                AssetEvent::Unused { id } => drop(known.remove(&id)),
                AssetEvent::Removed { .. } | AssetEvent::LoadedWithDependencies { .. } => {}
            }
        }
    }

    fn give_trees(
        asking: Query<&Self, Allow<Disabled>>,
        assets: Res<Assets<TreeAsset>>,
        mut files: ResMut<Files<O, Self>>,
        mut commands: Commands,
    ) {
        let Files { library, known, waiting, .. } = &mut *files;
        waiting.retain(|&entity| {
            let Ok(Self { file, make }) = asking.get(entity) else { return false };
            let Some(TreeAsset(text)) = assets.get(file) else { return true };
            let known = known.entry(file.id()).or_insert_with(|| Known::new(library, file, text));
            match known.trees.as_ref().map(make) {
                Some(Ok(tree)) => _ = commands.entity(entity).try_insert(Behavior::new(tree)),
                refusal => {
                    refusal.and_then(Result::err).into_iter().for_each(|mistake| known.report(mistake));
                    known.refused.insert(entity);
                }
            }
            false
        });
    }
}

#[derive(Resource)]
struct Files<O: Own, Kind: 'static> {
    library: Library<Agent<'static, O>>,
    known: HashMap<AssetId<TreeAsset>, Known<O>>,
    /// Those who have asked for a tree, and whose file has yet to load.
    waiting: EntityIndexSet,
    kind: PhantomData<fn() -> Kind>,
}

struct Known<O: Own> {
    name: String,
    /// `None` until it has had a text without mistakes.
    trees: Option<File<O>>,
    /// What has been logged since its trees last changed.
    reported: Vec<LoadError>,
    /// Those whom it could not give a tree. They ask again after an edit.
    refused: EntityIndexSet,
}

impl<O: Own> Known<O> {
    fn new(library: &Library<Agent<'static, O>>, file: &Handle<TreeAsset>, text: &str) -> Self {
        let name = file.path().map_or_else(|| file.id().to_string(), ToString::to_string);
        let mut known = Self { name, trees: None, reported: Vec::new(), refused: EntityIndexSet::new() };
        known.take_up(library, text);
        known
    }

    /// Says whether its trees have changed.
    fn take_up(&mut self, library: &Library<Agent<'static, O>>, text: &str) -> bool {
        let result = match &self.trees {
            Some(trees) => trees.replace(text),
            None => library.parse(&self.name, text).map(|trees| self.trees.replace(trees).is_none()),
        };
        let has_changed = result.map_err(|mistakes| self.report(mistakes)) == Ok(true);
        if has_changed {
            self.reported.clear();
        }
        has_changed
    }

    fn report(&mut self, mistakes: LoadError) {
        if !self.reported.contains(&mistakes) {
            log::error!("{mistakes}");
            self.reported.push(mistakes);
        }
    }
}
