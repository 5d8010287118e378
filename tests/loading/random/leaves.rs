//! The context and the leaves of random trees in files. Most are those of the compiled random trees.

pub use test_random::leaves::*;

use bt_runtime::__private::load::{Field as Described, Form, Shape, Types, Variant, describe};
use send_wrapper::SendWrapper;
use std::any::Any;
use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use test_model::syntax::Id;
use test_random::world::Line;

thread_local! {
    /// An async action has no context, and a file can give it only numbers.
    pub static LINE: RefCell<Option<Rc<Line>>> = const { RefCell::new(None) };
}

/// It borrows, as a context that is made anew for each tick does.
pub struct Stagehand<'a> {
    pub world: &'a mut World,
    pub hooks: &'a [Id],
}

#[derive(Fields, Serialize, Deserialize)]
pub struct Text(pub i32);

impl Deref for Stagehand<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}

impl DerefMut for Stagehand<'_> {
    fn deref_mut(&mut self) -> &mut World {
        self.world
    }
}

impl bt_runtime::Context for Stagehand<'static> {
    type At<'a> = Stagehand<'a>;
}

/// The derive does not look through `Deref`.
impl Fields for Stagehand<'_> {
    fn shape(types: &mut Types) -> Shape {
        describe!(types, Option<i32>, "");
        let [key, target] = [describe!(types, Key<i32>, ""), describe!(types, Key<Option<i32>>, "")];
        let [plain, alarm] = [describe!(types, i32, ""), describe!(types, Signal, "")];
        let fields = [("a", key), ("b", key), ("c", key), ("target", target), ("plain", plain), ("alarm", alarm)];
        let fields = fields.map(|(name, ty)| Described { name, ty: Some(ty), is_reference: false }).into();
        Shape::Struct(Variant { name: "Stagehand", form: Form::Named, fields })
    }

    fn part(&self, index: usize) -> &dyn Any {
        [&self.a as &dyn Any, &self.b, &self.c, &self.target, &self.plain, &self.alarm][index]
    }
}

impl ScriptContext for Stagehand<'_> {
    type View = World;

    fn attached(&mut self) -> &mut Scripts<World> {
        self.world.scripts()
    }

    fn shared(&mut self) -> &mut Blackboard<()> {
        self.world.blackboard()
    }

    fn control_entity(&mut self) -> &mut World {
        self.world
    }
}

#[action]
pub fn report(w: &mut World, error: &ControlFlowError) {
    test_random::leaves::report(w, error);
}

#[action]
pub fn begins(w: &World, id: Id) {
    w.note(Entry::Enter(id));
}

#[action]
pub fn picked(w: &World, id: Id) {
    w.note(Entry::Picked(id));
}

#[action]
pub async fn fetch(id: Id) -> Result<Outcome<i32>, String> {
    SendWrapper::new(test_random::leaves::fetch(LINE.with_borrow(Clone::clone).expect("a world is being played"), id))
        .await
}

macro_rules! hooks {
    ($($index:literal $finally:ident $completed:ident)*) => {
        $(
            #[action]
            pub fn $finally(w: &mut Stagehand<'_>) {
                let id = w.hooks[$index];
                w.hook(id, Entry::Finally(id, 0));
            }

            #[action]
            pub fn $completed(w: &mut Stagehand<'_>, status: Status) {
                let id = w.hooks[$index];
                w.hook(id, Entry::Completed(id, status.into()));
            }
        )*

        pub fn library() -> Library<Stagehand<'static>> {
            library!(Stagehand<'_>:
                a_over, b_over, c_over, flaky, event_over, odd_phase, attempt, say, listen, begins, picked, fetch, report,
                act, act_status, act_poll, act_future, act_exit, act_status_exit, act_poll_exit, act_future_exit, act_event,
                $($finally, $completed,)* type Text, type (i32, Text), type [i32; 1]
            )
        }
    };
}

hooks! {
    0 finally_0 completed_0 1 finally_1 completed_1 2 finally_2 completed_2 3 finally_3 completed_3
    4 finally_4 completed_4 5 finally_5 completed_5 6 finally_6 completed_6 7 finally_7 completed_7
    8 finally_8 completed_8 9 finally_9 completed_9 10 finally_10 completed_10 11 finally_11 completed_11
}
