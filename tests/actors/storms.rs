//! Seeded storms of events. Each tick is held to a plain statement of what must follow the last.

use crate::{program, read};
use fastrand::Rng;
use ludolog::Value;
use ludolog::lang::{Program, World};
use std::collections::{BTreeMap, BTreeSet};

type Actors = BTreeSet<String>;
type Pairs = BTreeSet<(String, String)>;
type Spawn = (Value, String, String);

const START: &str = "
    thing(a). thing(b). thing(gem). thing(orb). thing(rice). thing(egg). thing(shield).
    alive[0](A) :- thing(A).
    position[0](A, here) :- thing(A).
    friedRice[0](rice). omelet[0](egg). stealShield[0](shield).
    spawn[0](p, makeNPC, here). spawn[0](q, makeNPC, there).
    owner[n](Who) :- parent[n](Who, I), inventory[n](I).";

/// What holds in one tick.
struct Tick {
    number: u64,
    alive: Actors,
    despawn: Actors,
    owner: Actors,
    shielded: Actors,
    compounds: Actors,
    whole: Actors,
    parent: Pairs,
    set_child: Pairs,
    remove_child: Pairs,
    position: Pairs,
    move_to: Pairs,
    below: Pairs,
    stack: Pairs,
    unstack: Pairs,
    has_item: Pairs,
    pickup: Pairs,
    steal: Vec<(String, String, String)>,
    spawn: BTreeSet<Spawn>,
    refused: BTreeSet<Spawn>,
    spawned: Vec<(String, Value, String, String)>,
}

impl Tick {
    fn play(world: &mut World) -> Self {
        Self {
            number: world.step().unwrap(),
            alive: read(world, "alive"),
            despawn: read(world, "despawn"),
            owner: read(world, "owner"),
            shielded: read(world, "hasStealShield"),
            compounds: either(world, ["omurice", "burger"]),
            whole: either(world, ["wholeOmurice", "wholeBurger"]),
            parent: read(world, "parent"),
            set_child: read(world, "setChild"),
            remove_child: read(world, "removeChild"),
            position: read(world, "position"),
            move_to: read(world, "moveTo"),
            below: read(world, "below"),
            stack: read(world, "stack"),
            unstack: read(world, "unstack"),
            has_item: read(world, "hasItem"),
            pickup: read(world, "pickupItem"),
            steal: read(world, "stealItem"),
            spawn: read(world, "spawn"),
            refused: read(world, "spawnRefused"),
            spawned: read(world, "spawned"),
        }
    }

    fn both_alive(&self, (a, b): &(String, String)) -> bool {
        self.alive.contains(a) && self.alive.contains(b)
    }

    /// The claims that survive, sifted in the documented order.
    fn granted(&self, seen: &mut Seen) -> Pairs {
        let mut best = BTreeMap::new();
        for (parent, child) in &self.set_child {
            let dead_parent = parent != "null" && !self.alive.contains(parent);
            if !seen.note("claim by the dead", dead_parent)
                && !seen.note("claim on the dead", !self.alive.contains(child))
            {
                seen.note("rival claims", *best.entry(child).or_insert(parent) != parent);
            }
        }
        let mut claims: Pairs = best.into_iter().map(|(c, p)| (p.clone(), c.clone())).collect();
        let graph = &claims | &self.parent;
        claims.retain(|(parent, child)| {
            let cycle = descendants(&graph, child).contains(parent);
            let through_links = descendants(&self.parent, child).contains(parent);
            seen.note("cycle through links", through_links);
            seen.note("cycle of several claims", cycle && !through_links && parent != child);
            !cycle
        });
        claims
    }
}

fn either(world: &mut World, relations: [&str; 2]) -> Actors {
    relations.into_iter().flat_map(|relation| read::<_, Actors>(world, relation)).collect()
}

fn descendants<'a>(links: &'a Pairs, actor: &'a String) -> BTreeSet<&'a String> {
    let (mut found, mut waiting) = (BTreeSet::new(), vec![actor]);
    while let Some(actor) = waiting.pop() {
        let children = links.iter().filter(|link| link.0 == *actor).map(|link| &link.1);
        waiting.extend(children.filter(|child| found.insert(*child)));
    }
    found
}

/// How often each interesting case has come up.
#[derive(Debug, Default)]
struct Seen(BTreeMap<&'static str, usize>);

impl Seen {
    fn note(&mut self, case: &'static str, happened: bool) -> bool {
        *self.0.entry(case).or_default() += usize::from(happened);
        happened
    }
}

/// What the storm itself raised in a tick, as opposed to the rules.
#[derive(Default)]
struct Raised {
    despawn: Actors,
    set_child: Pairs,
}

impl Raised {
    fn despawn(&mut self, actor: String) -> String {
        self.despawn.insert(actor.clone());
        actor
    }
}

fn raise_events(world: &mut World, last: &Tick, rng: &mut Rng) -> Raised {
    let mut raised = Raised::default();
    for _ in 0..rng.usize(..14) {
        let mut pick = |actors: &Actors| match rng.u8(..20) {
            0 => rng.choice(&last.despawn).cloned(),
            _ => rng.choice(actors).cloned(),
        };
        let [a, b, who, other, dish] =
            [&last.alive, &last.alive, &last.owner, &last.owner, &last.compounds]
                .map(|actors| pick(actors).unwrap_or_else(|| "nobody".to_owned()));
        let [link, held] = [&last.parent, &last.has_item]
            .map(|pairs| rng.choice(pairs).cloned().unwrap_or((a.clone(), b.clone())));
        let place = rng.choice(["here", "there"]).unwrap();
        let mut claim = |world: &mut World, parent: &str, child: &str| {
            raised.set_child.insert((parent.to_owned(), child.to_owned()));
            world.insert("setChild", (parent, child))
        };
        let inserted = match rng.u8(..40) {
            0..4 => claim(world, &a, &b),
            4 => claim(world, &link.1, &link.0),
            5 => claim(world, &a, &b).and(claim(world, &b, &a)),
            6..8 => claim(world, "null", &a),
            8 => world.insert("removeChild", &link).and(claim(world, &link.0, &link.1)),
            9..12 => world.insert("removeChild", &link),
            12 if rng.bool() => world.insert("despawn", raised.despawn(a)),
            13 if rng.u8(..4) == 0 => world
                .insert("removeChild", &link)
                .and(world.insert("despawn", raised.despawn(link.0))),
            14..16 => world.insert("moveTo", (a, place)),
            16 => world.extend("moveTo", [(&a, "there"), (&a, place)]),
            17..19 => world.insert("stack", (a, b)),
            19 => world.insert("stack", ("rice", "egg")),
            20 => world.extend("unstack", rng.choice(&last.below)),
            21 => world.insert("disassemble", dish),
            22 if rng.bool() => world.insert("makeBurger", a),
            23 if rng.bool() => world.insert("spawn", ("p", "makeNPC", place)),
            24 => world.extend("spawn", [("x_y", "z", place), ("x", "y_z", "here")]),
            25..29 => world.insert("pickupItem", (who, a)),
            29..32 => world.insert("pickupItem", (who, "shield")),
            32 => world.insert("pickupItem", (who, held.1)),
            33 => world.insert("dropItem", held),
            34..39 => world.insert("stealItem", (who, held.0, held.1)),
            _ => world.insert("stealItem", (who, other, a)),
        };
        inserted.unwrap();
    }
    raised
}

fn check_hierarchy(last: &Tick, now: &Tick, seen: &mut Seen) {
    let children: BTreeSet<_> = now.parent.iter().map(|link| &link.1).collect();
    assert_eq!(children.len(), now.parent.len(), "a child has two parents");
    for link in &now.parent {
        assert!(!descendants(&now.parent, &link.0).contains(&link.0), "{link:?} is on a cycle");
        assert!(now.both_alive(link) || last.both_alive(link), "{link:?} outlasts the dead");
        if seen.note("link to the dead", !now.both_alive(link)) {
            assert!(now.remove_child.contains(link));
        }
    }
    let mut expected = &last.parent - &last.remove_child;
    for claim in last.granted(seen) {
        for old in last.parent.iter().filter(|old| old.1 == claim.1 && old.0 != claim.0) {
            assert!(seen.note("change of parent", last.remove_child.contains(old)));
        }
        seen.note("removed and set at once", last.remove_child.contains(&claim));
        expected.extend((claim.0 != "null").then_some(claim));
    }
    assert_eq!(now.parent, expected);
}

fn check_life(last: &Tick, now: &Tick, raised: &Raised, seen: &mut Seen) {
    let mut born = BTreeMap::new();
    for spawn in &last.spawn {
        let source = spawn.0.as_symbol().unwrap_or("rice&egg");
        born.entry(format!("{}_{source}_{}", now.number, spawn.1)).or_insert(spawn.clone());
    }
    let spawned = now.spawned.iter().cloned().map(|(id, s, cause, place)| (id, (s, cause, place)));
    assert_eq!(spawned.collect::<Vec<_>>(), born.clone().into_iter().collect::<Vec<_>>());
    assert_eq!(now.refused, &last.spawn - &born.values().cloned().collect());
    seen.note("spawn refused", !now.refused.is_empty());
    assert_eq!(now.alive, &(&last.alive - &last.despawn) | &born.into_keys().collect());

    let broken = &last.compounds - &now.whole;
    seen.note("compound whole", !now.whole.is_empty());
    seen.note("compound broken", !broken.is_disjoint(&now.alive));
    let orphans = last.spawned.iter().filter(|(_, owner, cause, _)| {
        cause == "makeInventory" && !now.alive.contains(owner.as_symbol().unwrap())
    });
    let causes = raised.despawn.iter().chain(&broken).chain(orphans.map(|orphan| &orphan.0));
    let kept = &now.parent - &now.remove_child;
    let doomed = causes.flat_map(|actor| descendants(&kept, actor).into_iter().chain([actor]));
    assert_eq!(now.despawn, doomed.cloned().collect());
    for link in now.parent.iter().filter(|link| now.despawn.contains(&link.0)) {
        assert!(!broken.contains(&link.0) || now.remove_child.contains(link));
        seen.note("despawned with its parent", kept.contains(link));
        seen.note("released in time", now.both_alive(link) && !now.despawn.contains(&link.1));
    }
}

fn check_places(last: &Tick, now: &Tick, seen: &mut Seen) {
    let mut expected = BTreeMap::new();
    let births = now.spawned.iter().map(|(id, _, _, place)| (id.clone(), place.clone()));
    let living = last.move_to.iter().chain(&last.position).filter(|p| last.alive.contains(&p.0));
    for (actor, place) in births.chain(living.cloned()) {
        expected.entry(actor).or_insert(place);
    }
    assert_eq!(now.position, expected.into_iter().collect());
    let movers: BTreeSet<_> = last.move_to.iter().map(|(actor, _)| actor).collect();
    seen.note("two moves at once", movers.len() < last.move_to.len());

    let mut below = &(&last.below - &last.unstack) | &last.stack;
    below.retain(|pair| !seen.note("stacked on the dead", !last.both_alive(pair)));
    seen.note("unstacked", !last.below.is_disjoint(&last.unstack));
    assert_eq!(now.below, below);
}

/// Whatever the rules claim for an old actor is a pickup of a loose item, or an unshielded theft.
fn check_inventories(last: &Tick, now: &Tick, raised: &Raised, seen: &mut Seen) {
    let newborn = |actor: &String| now.spawned.iter().any(|birth| birth.0 == *actor);
    let loose = |item: &String| now.parent.iter().all(|link| link.1 != *item);
    for (inventory, item) in now.set_child.difference(&raised.set_child) {
        let owns = |who: &String| now.parent.contains(&(who.clone(), inventory.clone()));
        let picked = last.pickup.iter().any(|(who, it)| it == item && owns(who) && loose(item));
        let stolen = last.steal.iter().any(|(thief, victim, it)| {
            let held = now.has_item.contains(&(victim.clone(), item.clone()));
            it == item && held && owns(thief) && !last.shielded.contains(victim)
        });
        let taken = seen.note("pickup", picked) | seen.note("theft", stolen);
        assert!(taken || newborn(inventory) || newborn(item), "{inventory} claims {item}");
    }
    for (who, item) in &last.pickup {
        seen.note("pickup of a held item", now.owner.contains(who) && !loose(item));
    }
    for (thief, victim, item) in &last.steal {
        let held = now.has_item.contains(&(victim.clone(), item.clone()));
        let foiled = held && now.owner.contains(thief) && last.shielded.contains(victim);
        seen.note("theft foiled", foiled);
    }
}

/// Plays one storm. A copy restored from a save at some tick must end in the same state.
fn storm(program: &Program, seed: u64, seen: &mut Seen) {
    let (mut world, mut rng) = (World::new(program), Rng::with_seed(seed));
    let (mut last, mut restored) = (Tick::play(&mut world), None);
    let save_at = rng.u64(1..25);
    while last.number < 25 {
        if last.number == save_at {
            restored = Some(World::restore(program, world.save()).unwrap());
        }
        if let Some(copy) = &mut restored {
            raise_events(copy, &last, &mut rng.clone());
            copy.step().unwrap();
        }
        let raised = raise_events(&mut world, &last, &mut rng);
        let now = Tick::play(&mut world);
        check_hierarchy(&last, &now, seen);
        check_life(&last, &now, &raised, seen);
        check_places(&last, &now, seen);
        check_inventories(&last, &now, &raised, seen);
        last = now;
    }
    assert_eq!(restored.unwrap().save(), world.save());
}

#[test]
fn the_invariants_hold_whatever_events_arrive() {
    let (program, mut seen) = (program(START), Seen::default());
    for seed in 0..30 {
        println!("seed {seed}");
        storm(&program, seed, &mut seen);
    }
    println!("{seen:#?}");
    assert_eq!(seen.0.len(), 20, "{seen:#?}");
    assert!(seen.0.values().all(|&count| count >= 10), "{seen:#?}");
}
