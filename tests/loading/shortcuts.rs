//! The interpreter's short ways at their limits, which small random trees do not reach.

use crate::npc::*;

#[test]
fn a_flag_that_is_read_far_from_its_routines_start_is_stored() {
    let branch =
        |x| format!("guard(npc.x == {x}, observer_abort = both) {{ join {{ say(\"{x}\"); work(\"w\", 2) }} }}");
    let branches: String = (0..300).map(branch).collect();
    let (mut tree, mut npc) = (load(&format!("selector {{ {branches} }}")), Npc::new());
    for (x, said) in [(299, "299 w1"), (299, "w2"), (299, "299 w1"), (298, "halted@1 298 w1"), (298, "w2")] {
        npc.x = x;
        tree.tick(&mut npc, at(0));
        assert_eq!(npc.said(), said);
    }
}

#[test]
#[allow(clippy::too_many_arguments, reason = "six literals are the most that go the short way")]
fn literals_reach_a_leaf_whole() {
    #[action]
    fn six(npc: &mut Npc, a: i8, b: u64, c: i64, d: f32, e: char, f: &str) {
        npc.log.push(format!("{a} {b} {c} {d} {e} {f}"));
    }

    #[action]
    fn seven(npc: &mut Npc, a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: bool) {
        npc.log.push(format!("{a}{b}{c}{d}{e}{f} {g}"));
    }

    let nodes = "six(-128, 18446744073709551615, -9223372036854775808, 0.1, 'é', \"text\");
        seven(1, 2, 3, 4, 5, 6, true); length(1ns); length(5000000h * 2)";
    let file = library!(Npc: six, seven, length).parse("test.bt", &text(nodes)).unwrap();
    let mut npc = Npc::new();
    file.tree("Root").unwrap().tick(&mut npc, at(0));
    assert_eq!(npc.said(), format!("-128 {} {} 0.1 é text 123456 true 1ns 36000000000s", u64::MAX, i64::MIN));
}

#[test]
fn a_field_is_compared_with_a_literal_as_in_rust() {
    for speed in [0.05, 0.1, 0.2, f32::NAN] {
        let answers = [
            ("==", speed == 0.1),
            ("!=", speed != 0.1),
            ("<", speed < 0.1),
            ("<=", speed <= 0.1),
            (">", speed > 0.1),
            (">=", speed >= 0.1),
        ];
        for (operator, holds) in answers {
            let mut tree = load(&format!("guard(npc.speed {operator} 0.1) {{ success }}"));
            assert_eq!(tree.tick(&mut Npc { speed, ..Npc::new() }, at(0)).is_success(), holds, "{speed} {operator}");
        }
    }
}
