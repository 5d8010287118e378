//! `.bt` files as assets.

use bevy_app::App;
use bevy_asset::io::Reader;
use bevy_asset::prelude::*;
use bevy_asset::{AssetLoader, LoadContext};
use bevy_reflect::TypePath;
use std::io;

/// The text of a `.bt` file (feature `load`). It is checked when a [`TreeFrom`](crate::TreeFrom) first asks for it.
#[derive(Asset, TypePath, Debug)]
pub struct TreeAsset(pub String);

#[derive(TypePath)]
struct Loader;

impl AssetLoader for Loader {
    type Asset = TreeAsset;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, reader: &mut dyn Reader, (): &(), _: &mut LoadContext<'_>) -> io::Result<TreeAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        String::from_utf8(bytes)
            .map(TreeAsset)
            .map_err(|_| io::Error::other("it is not UTF-8: save it in that encoding"))
    }

    fn extensions(&self) -> &[&str] {
        &["bt"]
    }
}

/// Several kinds of tree may ask for this.
pub(crate) fn register(app: &mut App) {
    assert!(app.world().contains_resource::<AssetServer>(), "add Bevy's `AssetPlugin` before `TreeFrom::plugin(..)`");
    if !app.world().contains_resource::<Assets<TreeAsset>>() {
        app.init_asset::<TreeAsset>().register_asset_loader(Loader);
    }
}
