//! Calls nest deeply, and never past the thread's stack.

use super::{checking, engine, run, zombie_with};
use bt_runtime::prelude::*;

fn on_stack_of(bytes: usize, test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(bytes).spawn(test).unwrap().join().unwrap();
}

#[test]
fn calls_nest_600_deep_in_any_build_on_any_thread() {
    for bytes in [128 << 10, 2 << 20, 16 << 20] {
        on_stack_of(bytes, || {
            let body =
                "const down = (n) => (n ? 1 + down(n - 1) : this.note('deep') ?? 0); return down(600) && 'success'";
            assert_eq!(run(&mut zombie_with(&engine(), &checking(body))), "deep Success");
        });
    }
}

#[test]
fn endless_recursion_is_stopped_whatever_it_calls_on_the_way() {
    for bytes in [128 << 10, 16 << 20] {
        on_stack_of(bytes, || {
            for step in ["0", "feed.process(children[0])", "this.take(new Set())"] {
                let body =
                    format!("const down = () => {{ {step}; down() }}; if (children.length) down(); return 'success'");
                let mut z = zombie_with(&engine().method("take", |_, _: Vec<u8>| ()), &checking(&body));
                let error = z.error(&mut mind!(z { s: it { s: it } })).to_string();
                assert!(error.ends_with("Maximum call stack size exceeded"), "{error}");
            }
        });
    }
}
