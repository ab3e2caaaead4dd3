//! Whole stories, tick for tick. `+` starts to hold, `-` stops holding, and a bare atom is an event.
//! A tick that is not listed changes nothing, and an event of the script is not repeated.

use crate::{program, read};
use ludolog::Value;
use ludolog::lang::World;
use std::collections::BTreeSet;

const EVENTS: &str = "spawned spawnRefused setChild removeChild despawn unstack";
const STATES: &str = "alive parent below friedRice omelet omurice burger patty topBun bottomBun \
                      inventory hasStealShield";
const IDS: [(&str, &str); 9] = [
    ("O", "1_rice&egg_makeOmurice"),
    ("B", "1_cook_makeBurger"),
    ("bot", "2_1_cook_makeBurger_makeBurger_bottomBun"),
    ("pat", "2_1_cook_makeBurger_makeBurger_patty"),
    ("top", "2_1_cook_makeBurger_makeBurger_topBun"),
    ("An", "1_a_makeNPC"),
    ("Bn", "1_b_makeNPC"),
    ("Ia", "2_1_a_makeNPC_makeInventory"),
    ("Ib", "2_1_b_makeNPC_makeInventory"),
];
const TICKS: usize = 14;

const RICE: &str = "t0 alive(rice) alive(egg) friedRice(rice) omelet(egg) stack(rice,egg)";
const COOK: &str = "t0 alive(cook) alive(cheese) position(cook,grill) makeBurger(cook)";
const NPCS: &str =
    "t0 spawn(a,makeNPC,here) spawn(b,makeNPC,there) alive(gem) alive(shield) stealShield(shield)";
const PICKUP: &str = "t3 pickupItem(An,gem)";

/// The atoms of a text such as `t1 p(a) q(b) t2 p(b)`, each with its tick.
fn atoms(text: &str) -> BTreeSet<(usize, String)> {
    let (mut atoms, mut tick) = (BTreeSet::new(), 0);
    for word in text.split_whitespace() {
        match word.strip_prefix('t').and_then(|digits| digits.parse().ok()) {
            Some(number) => tick = number,
            None => _ = atoms.insert((tick, word.to_owned())),
        }
    }
    atoms
}

fn as_fact((tick, atom): &(usize, String)) -> String {
    let (name, args) = atom.trim_end_matches(')').split_once('(').unwrap();
    let id = |arg| format!("'{}'", IDS.iter().find(|id| id.0 == arg).map_or(arg, |id| id.1));
    format!("{name}[{tick}]({}).\n", args.split(',').map(id).collect::<Vec<_>>().join(", "))
}

fn as_atom(name: &str, row: &[Value]) -> String {
    let short = |value: &Value| {
        let symbol = value.as_symbol().unwrap();
        IDS.iter().find(|id| id.1 == symbol).map_or(symbol, |id| id.0).to_owned()
    };
    let shown = if name == "spawned" { &row[..1] } else { row };
    format!("{name}({})", shown.iter().map(short).collect::<Vec<_>>().join(","))
}

/// Plays a script, and compares all that happens from tick `from` on.
#[track_caller]
fn assert_trace(script: &[&str], from: usize, expected: &str) {
    let script = atoms(&script.join(" "));
    let mut world = World::new(&program(&script.iter().map(as_fact).collect::<String>()));
    let mut trace = BTreeSet::new();
    for tick in 0..TICKS {
        world.step().unwrap();
        for name in EVENTS.split_whitespace() {
            let rows: Vec<Vec<Value>> = read(&mut world, name);
            trace.extend(rows.iter().map(|row| (tick, as_atom(name, row))));
        }
        for name in STATES.split_whitespace() {
            for (sign, rows) in [('+', world.appeared(name)), ('-', world.vanished(name))] {
                let rows = rows.unwrap().map(Result::<Vec<Value>, _>::unwrap);
                trace.extend(rows.map(|row| (tick, format!("{sign}{}", as_atom(name, &row)))));
            }
        }
    }
    trace.retain(|atom| atom.0 >= from && !script.contains(atom));
    assert_eq!(trace, atoms(expected));
}

#[test]
fn assembly() {
    let expected = "
        t1 spawned(O) setChild(O,egg) setChild(O,rice) +alive(O) +omurice(O) +below(rice,egg)
        t2 +parent(O,egg) +parent(O,rice)";
    assert_trace(&[RICE], 1, expected);
    assert_trace(&[RICE, "t0 position(rice,plate) t3 stack(rice,egg)"], 1, expected);
}

#[test]
fn omelet_taken() {
    let expected = "
        t3 removeChild(O,egg)
        t4 removeChild(O,rice) despawn(O) -parent(O,egg)
        t5 despawn(O) -alive(O) -parent(O,rice)
        t6 despawn(O) -omurice(O)";
    assert_trace(&[RICE, "t3 setChild(null,egg)"], 3, expected);
}

#[test]
fn omelet_eaten() {
    let expected = "
        t4 removeChild(O,egg) -alive(egg)
        t5 removeChild(O,rice) despawn(O) -omelet(egg) -below(rice,egg) -parent(O,egg)
        t6 despawn(O) -alive(O) -parent(O,rice)
        t7 despawn(O) -omurice(O)";
    assert_trace(&[RICE, "t3 despawn(egg)"], 3, expected);
}

#[test]
fn disassemble() {
    let expected = "
        t4 unstack(rice,egg)
        t5 removeChild(O,egg) removeChild(O,rice) despawn(O) -below(rice,egg)
        t6 despawn(O) -alive(O) -parent(O,egg) -parent(O,rice)
        t7 despawn(O) -omurice(O)";
    assert_trace(&[RICE, "t3 disassemble(O)"], 3, expected);
}

#[test]
fn burger_birth() {
    let expected = "
        t1 spawned(B) +alive(B)
        t2 spawned(bot) spawned(pat) spawned(top) setChild(B,bot) setChild(B,pat) setChild(B,top)
           +alive(bot) +alive(pat) +alive(top) +burger(B) +patty(pat) +topBun(top) +bottomBun(bot)
        t3 +parent(B,bot) +parent(B,pat) +parent(B,top)";
    assert_trace(&[COOK], 1, expected);
}

#[test]
fn patty_eaten() {
    let expected = "
        t5 removeChild(B,pat) -alive(pat)
        t6 removeChild(B,bot) removeChild(B,top) despawn(B) -patty(pat) -parent(B,pat)
        t7 despawn(B) -alive(B) -parent(B,bot) -parent(B,top)
        t8 despawn(B) -burger(B)";
    assert_trace(&[COOK, "t4 despawn(pat)"], 4, expected);
}

#[test]
fn patty_taken_ends_the_burger_a_tick_sooner() {
    let expected = "
        t4 removeChild(B,pat)
        t5 removeChild(B,bot) removeChild(B,top) despawn(B) -parent(B,pat)
        t6 despawn(B) -alive(B) -parent(B,bot) -parent(B,top)
        t7 despawn(B) -burger(B)";
    assert_trace(&[COOK, "t4 setChild(null,pat)"], 4, expected);
}

#[test]
fn extra_cheese() {
    let expected = "t5 +parent(B,cheese) t6 removeChild(B,cheese) t7 -parent(B,cheese)";
    assert_trace(&[COOK, "t4 setChild(B,cheese) t6 setChild(null,cheese)"], 4, expected);
}

#[test]
fn inventory() {
    let expected = "
        t1 spawned(An) spawned(Bn) +alive(An) +alive(Bn)
        t2 spawned(Ia) spawned(Ib) setChild(An,Ia) setChild(Bn,Ib) +alive(Ia) +alive(Ib)
           +inventory(Ia) +inventory(Ib)
        t3 +parent(An,Ia) +parent(Bn,Ib)";
    assert_trace(&[NPCS], 1, expected);
    assert_trace(&[NPCS, "t1 pickupItem(An,gem)"], 1, expected);
}

#[test]
fn pickup() {
    assert_trace(&[NPCS, PICKUP], 4, "t4 setChild(Ia,gem) t5 +parent(Ia,gem)");
    assert_trace(&[NPCS, "t2 pickupItem(An,gem)"], 4, "t4 +parent(Ia,gem)");
}

#[test]
fn pickup_leaves_an_item_that_has_just_been_taken() {
    let script = [NPCS, PICKUP, "t4 pickupItem(Bn,gem)"];
    assert_trace(&script, 4, "t4 setChild(Ia,gem) t5 +parent(Ia,gem)");
}

#[test]
fn drop() {
    let expected = "t6 removeChild(Ia,gem) t7 -parent(Ia,gem)";
    assert_trace(&[NPCS, PICKUP, "t5 dropItem(An,gem)"], 6, expected);
}

#[test]
fn steal() {
    let expected = "t6 setChild(Ib,gem) removeChild(Ia,gem) t7 +parent(Ib,gem) -parent(Ia,gem)";
    assert_trace(&[NPCS, PICKUP, "t5 stealItem(Bn,An,gem)"], 6, expected);
}

#[test]
fn the_shield_guards_everything_and_itself() {
    let expected = "
        t4 setChild(Ia,gem) setChild(Ia,shield)
        t5 +parent(Ia,gem) +parent(Ia,shield) +hasStealShield(An)";
    for theft in ["t5 stealItem(Bn,An,gem)", "t5 stealItem(Bn,An,shield)"] {
        assert_trace(&[NPCS, PICKUP, "t3 pickupItem(An,shield)", theft], 4, expected);
    }
}

#[test]
fn the_shield_is_read_in_the_tick_of_the_theft() {
    let script = [NPCS, PICKUP, "t4 pickupItem(An,shield) t5 stealItem(Bn,An,gem)"];
    let expected = "
        t6 +parent(Ia,shield) +hasStealShield(An) setChild(Ib,gem) removeChild(Ia,gem)
        t7 +parent(Ib,gem) -parent(Ia,gem)";
    assert_trace(&script, 6, expected);
}

#[test]
fn an_owner_takes_its_inventory_and_items_with_it() {
    let expected = "
        t6 despawn(Ia) despawn(gem)
        t7 -alive(An) -alive(Ia) -alive(gem) removeChild(An,Ia) removeChild(Ia,gem)
        t8 -inventory(Ia) -parent(An,Ia) -parent(Ia,gem)";
    assert_trace(&[NPCS, PICKUP, "t6 despawn(An)"], 6, expected);
}

#[test]
fn an_owner_who_dies_at_birth_leaves_no_inventory() {
    let script = "t0 spawn(a,makeNPC,here) t1 despawn(An)";
    assert_trace(&[script], 3, "t3 despawn(Ia) t4 -alive(Ia) t5 -inventory(Ia)");
}

#[test]
fn spawns_that_spell_one_id() {
    let script = "t0 spawn(a_b,c,here) spawn(a,b_c,here) spawn(a,b_c,there)";
    let expected = "
        t1 spawned(1_a_b_c) +alive(1_a_b_c) spawnRefused(a,b_c,there) spawnRefused(a_b,c,here)";
    assert_trace(&[script], 1, expected);
}
