//! A file's trees, and the later versions of them.

use crate::intern::lock;
use crate::machine::Code;
use crate::reload::Latest;
use crate::translate::{self, MAX_BYTES, Trees};
use crate::types::{Context, Parameters};
use crate::{Library, LoadError, LoadedTree};
use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// The trees of one file. Clones are handles to the same one.
pub struct TreeFile<C: Context>(Arc<Shared<C>>);

struct Shared<C: Context> {
    name: String,
    /// `None` for a text that was given to `parse`.
    path: Option<PathBuf>,
    library: Library<C>,
    trees: Mutex<BTreeMap<String, Arc<Latest<C>>>>,
    texts: Mutex<Texts>,
}

struct Texts {
    /// That of the trees.
    current: String,
    /// The latest that was tried, or why there was none.
    seen: Result<String, LoadError>,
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

fn has_same_header<C: Context>(old: &Code<C>, new: &Code<C>) -> bool {
    let (was, is) = (&old.signature, &new.signature);
    old.shares(
        was.parameters.iter().map(|parameter| parameter.ty),
        new,
        is.parameters.iter().map(|parameter| parameter.ty),
    ) && old.shares(was.value, new, is.value)
        && old.shares(was.event, new, is.event)
}

impl<C: Context> TreeFile<C> {
    pub(crate) fn read(library: &Library<C>, path: &Path) -> Result<Self, LoadError> {
        let name = path.display().to_string();
        let text = read(&name, path)?;
        Self::new(library, name, Some(path), &text)
    }

    pub(crate) fn parse(library: &Library<C>, name: &str, text: &str) -> Result<Self, LoadError> {
        Self::new(library, name.to_owned(), None, text)
    }

    fn new(library: &Library<C>, name: String, path: Option<&Path>, text: &str) -> Result<Self, LoadError> {
        let trees = translate::file(&library.0, &name, text)?.into_iter();
        let trees = Mutex::new(trees.map(|(name, code)| (name, Arc::new(Latest::new(code)))).collect());
        let texts = Mutex::new(Texts { current: text.to_owned(), seen: Ok(text.to_owned()) });
        // The working directory may change.
        let path = path.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
        Ok(Self(Arc::new(Shared { name, path, library: library.clone(), trees, texts })))
    }

    /// Reads the file again, and says whether its trees have changed. Each agent takes the change up in its next tick.
    ///
    /// # Errors
    ///
    /// As [`replace`](Self::replace), and if the file cannot be read.
    pub fn reload(&self) -> Result<bool, LoadError> {
        let mut texts = lock(&self.0.texts);
        self.0.path.as_ref().map_or(Ok(false), |path| self.take_up(&mut texts, read(&self.0.name, path)))
    }

    /// [`reload`](Self::reload), with a text from anywhere.
    ///
    /// # Errors
    ///
    /// If it has mistakes, or a tree that has agents is gone or has other types in its header. The old trees stay, and
    /// the same text is not reported again.
    pub fn replace(&self, text: &str) -> Result<bool, LoadError> {
        self.take_up(&mut lock(&self.0.texts), Ok(text.to_owned()))
    }

    fn take_up(&self, texts: &mut Texts, text: Result<String, LoadError>) -> Result<bool, LoadError> {
        // An editor may empty a file before it writes it.
        if text == texts.seen || text.as_ref().is_ok_and(String::is_empty) {
            return Ok(false);
        }
        texts.seen.clone_from(&text);
        let text = text?;
        if text == texts.current {
            return Ok(false);
        }
        self.install(translate::file(&self.0.library.0, &self.0.name, &text)?)?;
        texts.current = text;
        Ok(true)
    }

    fn install(&self, new: Trees<C>) -> Result<(), LoadError> {
        let mut trees = lock(&self.0.trees);
        for (name, latest) in trees.iter().filter(|(_, latest)| Arc::strong_count(latest) > 1) {
            let problem = match new.get(name) {
                None => "put it back",
                Some(code) if !has_same_header(&latest.get().0, code) => {
                    "keep the types of its parameters, value and events"
                }
                Some(_) => continue,
            };
            return Err(LoadError::about(&self.0.name, format_args!("the program is running `{name}`: {problem}")));
        }
        trees.retain(|name, _| new.contains_key(name));
        for (name, code) in new {
            let edit = |latest: &mut Arc<Latest<C>>| latest.set(Arc::clone(&code));
            trees.entry(name).and_modify(edit).or_insert_with(|| Arc::new(Latest::new(code)));
        }
        Ok(())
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
        self.with_tree(name, |latest| LoadedTree::new(latest, arguments.stored()))
    }

    /// The error of `make` is what is wrong with the tree.
    pub(crate) fn with_tree<T>(
        &self,
        name: &str,
        make: impl FnOnce(Arc<Latest<C>>) -> Result<T, String>,
    ) -> Result<T, LoadError> {
        let trees = lock(&self.0.trees);
        let Some(latest) = trees.get(name) else {
            let advice = crate::typing::advice(name, trees.keys().map(String::as_str), "check its spelling");
            return Err(LoadError::about(&self.0.name, format_args!("it has no tree `{name}`: {advice}")));
        };
        make(Arc::clone(latest)).map_err(|problem| LoadError::about(&self.0.name, format_args!("`{name}` {problem}")))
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
