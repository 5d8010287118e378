//! What has no saved form is an error while it runs, and no obstacle otherwise.

use crate::formats::{FORMATS, Saved, assert_says, in_format_1, json, refusal};
use bt_runtime::prelude::*;
use bt_runtime::save::{self, SaveErrorKind};

#[derive(Default)]
struct Drone {
    job: u8,
    scripts: Scripts<Drone>,
    blackboard: Blackboard<u32>,
}

impl Scripted for Drone {
    type Entity = u32;

    fn scripts(&mut self) -> &mut Scripts<Self> {
        &mut self.scripts
    }

    fn blackboard(&mut self) -> &mut Blackboard<u32> {
        &mut self.blackboard
    }
}

struct Survey;

impl Adapter<Drone> for Survey {
    fn on_check(&mut self) -> impl Check<Drone, Self> {
        |_event, _node, _tree| Status::Running
    }
}

#[action]
async fn upload() {
    std::future::pending().await
}

bt! {
    tree Hover(drone: Drone) { running }

    #[derive(Serialize, Deserialize)]
    tree Mission(drone: Drone) {
        switch(drone.job) {
            0 => wait(1s),
            1 => Transfer,
            2 => dyn(Box::new(Hover::new()) as Box<dyn Tree<Drone>>),
            3 => s:survey { running },
            _ => for_each(_lap: u64 in 0..) { running },
        }
    }

    #[derive(Serialize, Deserialize)]
    tree Transfer(drone: Drone) { timeout(5s) { upload } }
}

fn started(job: u8) -> (Mission, Drone) {
    let (mut tree, mut drone) = (Mission::new(), Drone { job, ..Drone::default() });
    drone.scripts.attach("survey", Survey);
    assert!(tree.tick(&mut drone, Time::ZERO).is_running());
    (tree, drone)
}

#[test]
fn it_is_named_while_it_runs() {
    for (job, node, cause) in [
        (1, "node /0/0, Transfer > timeout > upload", "its future is running"),
        (2, "node /0/2, Mission > switch > dyn", "is a `dyn(..)` that is running"),
        (3, "node /0/3, Mission > switch > survey", "is a script that is running"),
        (4, "node /0/4, Mission > switch > for_each", "may be endless"),
    ] {
        let (mut tree, mut drone) = started(job);
        let error = save::check(&tree).unwrap_err();
        assert_eq!(error.kind(), SaveErrorKind::Unsavable);
        assert_says(&error, node);
        assert_says(&error, cause);
        assert_eq!(serde_json::to_string(&tree).unwrap_err().to_string(), error.to_string());
        assert!(postcard::to_allocvec(&tree).is_err());

        tree.halt(&mut drone);
        assert_eq!(save::check(&tree), Ok(()));
    }
}

#[test]
fn a_tree_that_only_contains_them_saves() {
    assert!(FORMATS.iter().all(|format| format.round_trip(&started(0).0).is_running()));
}

#[test]
fn a_save_cannot_claim_that_one_runs() {
    fn claim<T: Saved>(tree: &T, state: serde_json::Value) -> SaveErrorKind {
        let mut save = in_format_1(tree);
        save["state"] = state;
        refusal::<T>(&save).kind()
    }
    for path in ["/0/2", "/0/3", "/0/3/0"] {
        assert_eq!(claim(&Mission::new(), serde_json::json!({ path: { "running": true } })), SaveErrorKind::Damaged);
    }
    let state = serde_json::json!({ "/0": { "deadline": json(&Time::ZERO) }, "/0/0": { "running": true } });
    assert_eq!(claim(&Transfer::new(), state), SaveErrorKind::Damaged);
}
