//! `on_halt` in each of its forms, and `on_exit`. Each asks the stage what to do.

use crate::leaves::{commit, outcome};
use crate::world::World;
use bt_runtime::Status;
use send_wrapper::SendWrapper;
use std::task::Poll;
use test_model::stage::{Entry, NAMELESS};
use test_model::syntax::Id;

/// No node has the id 0, so a hook of one that has never been called is caught.
fn id_of(entered: &Option<Id>) -> Id {
    entered.unwrap_or(0)
}

pub fn halted(w: &mut World, entered: &mut Option<Id>) {
    w.hook(id_of(entered), Entry::Halt(id_of(entered)));
}

pub fn exited(w: &mut World, entered: &mut Option<Id>) {
    w.hook(id_of(entered), Entry::Exit(id_of(entered)));
}

pub fn by_status(w: &mut World, entered: &mut Option<Id>) -> Result<Status, String> {
    Ok(outcome(w.staged(|stage| stage.clean(id_of(entered))))?.status())
}

pub fn by_poll(w: &mut World, entered: &mut Option<Id>) -> Poll<Result<(), String>> {
    w.staged(|stage| stage.clean(id_of(entered))).map(|result| result.map(drop).map_err(commit))
}

pub fn by_future(w: &mut World, entered: &mut Option<Id>) -> impl Future<Output = Result<(), String>> + Send + use<> {
    let (id, line) = (id_of(entered), w.line.clone());
    let due = w.stage().start_cleaning(id);
    SendWrapper::new(async move {
        line.delivery(due).await;
        let result = line.stage.borrow_mut().finish_cleaning(id);
        result.map(drop).map_err(commit)
    })
}

pub fn nameless_exited(w: &mut World) {
    exited(w, &mut Some(NAMELESS));
}

pub fn nameless_by_status(w: &mut World) -> Result<Status, String> {
    by_status(w, &mut Some(NAMELESS))
}

pub fn nameless_by_poll(w: &mut World) -> Poll<Result<(), String>> {
    by_poll(w, &mut Some(NAMELESS))
}

pub fn nameless_by_future(w: &mut World) -> impl Future<Output = Result<(), String>> + Send + use<> {
    by_future(w, &mut Some(NAMELESS))
}
