//! What a recorder keeps of the values that it hears.

use bt_runtime::prelude::*;
use bt_runtime::trace::{Detail, Value, ValueRole};
use std::fmt::{self, Debug};
use test_world::*;

type Reads<'a> = &'a [(&'static str, &'a dyn Debug)];

/// Has a guard read the next of these in each look.
struct Reading<'a>(Recorder, std::slice::Iter<'a, Reads<'a>>);

impl Tracer for Reading<'_> {
    fn hear(&mut self, event: &TraceEvent<'_>) {
        self.0.hear(event);
    }

    fn hear_detail(&mut self, event: &TraceEvent<'_, Detail>) {
        if let Detail::Polled(_) = event.kind {
            for &(text, value) in *self.1.next().unwrap() {
                self.0.hear_value(&event.with(Value { role: ValueRole::Read, text, value }));
            }
        }
        self.0.hear_detail(event);
    }
}

/// What a recorder's page is given.
pub fn batch(recorder: &Recorder) -> serde_json::Value {
    let page = recorder.to_html();
    let json = page.split_once("id=\"recording\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str::<serde_json::Value>(json).unwrap()[0]["batches"][0].take()
}

fn kept(looks: &[Reads<'_>]) -> Vec<String> {
    let guard = tree!(w { guard(w.plain == 0, observer_abort = self) { running } });
    let mut tree = Traced::new(guard, Reading(Recorder::new(3), looks.iter()));
    World::default().ticks(&mut tree, looks.len() as u64 + 1);
    assert_eq!(tree.tracer().0.dropped(), 0, "values push no events out");
    let batch = batch(&tree.tracer().0);
    let text =
        |position: &serde_json::Value| batch["texts"][position.as_u64().unwrap() as usize].as_str().unwrap().into();
    batch["said"].as_array().unwrap().iter().map(text).collect()
}

#[test]
fn the_values_of_one_look_stay_together_and_only_a_change_is_kept() {
    let both: Reads<'_> = &[("a", &1), ("b", &"x")];
    assert_eq!(
        kept(&[both, both, &[("a", &1)], &[], &[], both]),
        ["a = 1, b = \"x\"", "a = 1", "", "a = 1, b = \"x\""]
    );
}

#[test]
fn a_value_that_is_endless_or_panics_is_cut_short() {
    struct Endless;
    impl Debug for Endless {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            std::iter::repeat("日本").try_for_each(|part| f.write_str(part))
        }
    }
    struct Broken;
    impl Debug for Broken {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            std::panic::resume_unwind(Box::new(()))
        }
    }
    assert_eq!(kept(&[&[("a", &Endless), ("b", &Broken)]]), [format!("a = {}…, b = …", "日本".repeat(33))]);
}
