//! A file's trees, and the later versions of them.

use crate::intern::lock;
use crate::translate::{self, MAX_BYTES, Trees};
use crate::types::{Context, Parameters};
use crate::{Library, LoadError, LoadedTree};
use std::any::Any;
use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex};

/// The trees of one file. Clones are handles to the same one.
pub struct TreeFile<C: Context>(Arc<Shared<C>>);

struct Shared<C: Context> {
    name: String,
    trees: Mutex<Trees<C>>,
}

fn read(name: &str, path: &Path) -> Result<String, LoadError> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| LoadError::about(name, format_args!("it cannot be read: {error}")))?;
    if bytes.len() > MAX_BYTES {
        bytes.fill(b' ');
    }
    String::from_utf8(bytes).map_err(|_| LoadError::about(name, "it is not UTF-8: save it in that encoding"))
}

impl<C: Context> TreeFile<C> {
    pub(crate) fn read(library: &Library<C>, path: &Path) -> Result<Self, LoadError> {
        let name = path.display().to_string();
        let text = read(&name, path)?;
        Self::new(library, name, &text)
    }

    pub(crate) fn parse(library: &Library<C>, name: &str, text: &str) -> Result<Self, LoadError> {
        Self::new(library, name.to_owned(), text)
    }

    fn new(library: &Library<C>, name: String, text: &str) -> Result<Self, LoadError> {
        let trees = Mutex::new(translate::file(&library.0, &name, text)?);
        Ok(Self(Arc::new(Shared { name, trees })))
    }

    /// A new agent for one of its trees, which must have no parameters.
    ///
    /// # Errors
    ///
    /// If it has no such tree.
    pub fn tree(&self, name: &str) -> Result<LoadedTree<C>, LoadError> {
        self.tree_with(name, ())
    }

    /// The same for a tree with parameters, a value or events. With `()` for either of those, the agent drops its
    /// value or is given no events.
    ///
    /// # Errors
    ///
    /// If it has no such tree, or that has other types.
    pub fn tree_with<Value: Any, Event: Any>(
        &self,
        name: &str,
        arguments: impl Parameters,
    ) -> Result<LoadedTree<C, Value, Event>, LoadError> {
        let trees = lock(&self.0.trees);
        let Some(code) = trees.get(name) else {
            let advice = crate::typing::advice(name, trees.keys().map(String::as_str), "check its spelling");
            return Err(LoadError::about(&self.0.name, format_args!("it has no tree `{name}`: {advice}")));
        };
        LoadedTree::new(Arc::clone(code), arguments.stored())
            .map_err(|problem| LoadError::about(&self.0.name, format_args!("`{name}` {problem}")))
    }
}

impl<C: Context> Clone for TreeFile<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<C: Context> fmt::Debug for TreeFile<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TreeFile").field(&self.0.name).finish()
    }
}
