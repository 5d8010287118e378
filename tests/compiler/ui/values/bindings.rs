use bt_runtime::prelude::*;

struct Npc {
    hp: Key<u32>,
    x: i32,
}

#[action]
fn walk_to(npc: &mut Npc, x: i32) {
    npc.x = x;
}

#[action]
fn say(_: &mut Npc, _text: String) {}

bt! {
    tree Sentry(npc: Npc) {
        // error
        walk_to(later);
        let later: i32 = value(1);
        // error
        selector { let x: i32 = value(1); walk_to(x) }
        // error
        sequence(success_threshold = 1) { let x: i32 = value(1); walk_to(x) }
        // error
        sequence { let npc: i32 = value(1); walk_to(npc.x) }
        // error
        sequence { let x = 5; walk_to(x) }
        // error
        sequence { let x = npc.x + 1; walk_to(x) }
        // error
        sequence { let x: i32; walk_to(x) }
        // error
        sequence { let text: String = value(String::new()); say(text) }
        // error
        sequence { yield 1; walk_to(1) }
        // error
        selector { failure; yield 1 }
        // error
        switch(Some(npc.x)) { Some(x) => { walk_to(x); walk_to(x) }, None => failure }
        // error
        switch(npc.x) { 0 => success }
        // error
        switch(npc.x) { "a" => success, _ => failure }
    }

    tree Other(npc: Npc) {
        // error
        walk_to(cx.x);
        // error
        walk_to(state);
    }
}

fn main() {}
