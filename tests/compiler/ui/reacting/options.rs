use bt_runtime::prelude::*;

bt! {
    tree Sentry(hp: u32) {
        // error
        selector(reactiv) { success }
        // error
        selector(reactive = yes) { success }
        // error
        selector(reactive, polling_rate = 1s) { success }
        // error
        selector(resume) { success }
        // error
        random_selector(reactive) { success }
        // error
        parallel(reactive) { success }
        // error
        decision(*hp > 0, reactive) { success }
        // error
        sequence(reactive, resume) { success }
        // error
        sequence(reactive, success_threshold = 1) { success }
        // error
        utility_selector(margin = 0.1) { #[score = 1] success }
        // error
        utility_selector(reactive, margin = -0.1) { #[score = 1] success }
        // error
        switch(*hp, polling_rate = 1s) { _ => success }
        // error
        switch(*hp, reactive, margin = 1) { _ => success }
        // error
        switch(*hp, reactive, polling_rate = 5) { _ => success }
        // error
        repeat_n(2, every = 1s, pause = 1s) { success }
        // error
        repeat_n(2, every = 1s, backoff = 2) { success }
        // error
        repeat_n(2, every = 100) { success }
        // error
        cooldown(1s, after = fail) { success }
        // error
        wait(3s..1s);
        // error
        wait(1..3s);
        // error
        wait(1s..);
        // error
        wait(..3s);
    }
}

fn main() {}
