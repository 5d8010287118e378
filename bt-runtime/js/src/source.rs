//! A script's file, and the newest version of it that compiled.

use super::program::Program;
use super::{JsEngine, JsError, lock};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use bt_script::ScriptView;
use core::fmt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// A JavaScript file that [`JsEngine`] has loaded. Clones refer to the same script.
///
/// Each entity that it is attached to gets its own instance of the class. A reload counts as replacing
/// the script on all of them: a node that is running it is halted and fails, and the next entry makes a
/// new instance.
pub struct JsScript<V: ScriptView>(Arc<Source<V>>);

struct Source<V: ScriptView> {
    engine: JsEngine<V>,
    name: Arc<str>,
    file: Option<File>,
    /// The version in use, with its text.
    current: Mutex<(Arc<Program>, String)>,
}

pub(super) struct File {
    path: PathBuf,
    last_read: Mutex<Result<String, JsError>>,
}

impl<V: ScriptView> JsScript<V> {
    pub(super) fn new(engine: JsEngine<V>, name: Arc<str>, source: &str, file: Option<File>) -> Result<Self, JsError> {
        let current = Mutex::new((compile(&engine, &name, source)?, source.into()));
        Ok(Self(Arc::new(Source { engine, name, file, current })))
    }

    pub(super) fn from_file(engine: JsEngine<V>, path: &Path) -> Result<Self, JsError> {
        let name = path.display().to_string();
        // Absolute, so that a reload finds it from any working directory.
        let path = std::path::absolute(path).map_err(|error| JsError::new(&name, error))?;
        let source = read(&name, &path)?;
        Self::new(engine, name.into(), &source, Some(File { path, last_read: Mutex::new(Ok(source.clone())) }))
    }

    /// Reads the file again, and switches to it unless its text is in use already. Says whether it switched.
    ///
    /// It is cheap enough to call a few times a second. A script that has no file never changes.
    ///
    /// # Errors
    ///
    /// As for [`JsEngine::load`]. The old version then stays in use. Each bad version is reported once.
    pub fn reload(&self) -> Result<bool, JsError> {
        let Some(file) = &self.0.file else { return Ok(false) };
        let source = read(&self.0.name, &file.path);
        if core::mem::replace(&mut *lock(&file.last_read), source.clone()) == source {
            return Ok(false);
        }
        let source = source?;
        if lock(&self.0.current).1 == source {
            return Ok(false);
        }
        self.replace(&source).map(|()| true)
    }

    /// Switches to this source text.
    ///
    /// # Errors
    ///
    /// As for [`JsEngine::compile`]. The old version then stays in use.
    pub fn replace(&self, source: &str) -> Result<(), JsError> {
        let program = compile(&self.0.engine, &self.0.name, source)?;
        let (old, _) = core::mem::replace(&mut *lock(&self.0.current), (program, source.into()));
        old.mark_replaced();
        Ok(())
    }

    /// What errors call it.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub(super) fn engine(&self) -> &JsEngine<V> {
        &self.0.engine
    }

    pub(super) fn program(&self) -> Arc<Program> {
        lock(&self.0.current).0.clone()
    }
}

fn read(name: &str, path: &Path) -> Result<String, JsError> {
    std::fs::read_to_string(path).map_err(|error| JsError::new(name, format!("it cannot be read: {error}")))
}

fn compile<V: ScriptView>(engine: &JsEngine<V>, name: &Arc<str>, source: &str) -> Result<Arc<Program>, JsError> {
    let functions = engine.functions.iter().map(|function| (function.owner, function.name.as_str()));
    Program::compile(name, source, &engine.settings, functions).map_err(|mut error| {
        let is_typescript = Path::new(&**name).extension().is_some_and(|it| it == "ts" || it == "mts");
        if is_typescript && error.message.starts_with("SyntaxError") {
            error.message.push_str(" (TypeScript must have its types stripped first, as `tsc` does)");
        }
        error
    })
}

impl<V: ScriptView> Clone for JsScript<V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<V: ScriptView> fmt::Debug for JsScript<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("JsScript").field(&self.name()).finish()
    }
}
