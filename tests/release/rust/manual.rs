//! The Rust examples of the release's README and manual. Only their paths lead elsewhere.

mod readme {
    use ludolog::lang::{Program, World};

    #[test]
    fn main() -> ludolog::Result<()> {
        let program = Program::compile(
            "burning[n](B) :- (lit[n](B) ; burning[n-1](B)).
         burning[n](B) :- burning[n-1](A), beside(A, B).",
        )?;
        let mut world = World::new(&program);
        world.extend("beside", [("barn", "mill"), ("mill", "inn")])?;
        world.insert("lit", "barn")?;
        world.step()?;
        world.step()?;
        assert_eq!(world.facts::<String>("burning")?.into_vec()?, ["barn", "mill"]);
        Ok(())
    }
}

#[test]
fn balance_1() -> ludolog::Result<()> {
    use ludolog::balance::{self, Matchups};
    use ludolog::{battle::Battles, facts::Facts};

    let battles = Battles::new(Facts::classic());
    let facts = battles.facts();
    for found in Matchups::new(&battles, 50)?.dominated().take(3) {
        println!("{} can replace {}", facts[found.by].name, facts[found.species].name);
    }
    let inverse = Battles::new(facts.inverse());
    assert!(balance::diff(&battles, &inverse, 50..=50, 10)?.flipped > 0);
    Ok(())
}

#[test]
fn balance_2() -> ludolog::Result<()> {
    use ludolog::balance::{Contest, Formula, Report, tune};
    use ludolog::facts::Roster;

    let roster = Roster::parse("Card,Power\nImp,1\nOgre,3\nTroll,3")?;
    let imp = roster.find("imp")?;
    let rules = "matchup(A, B, P / (P + Q)) :- stat(A, power, P), stat(B, power, Q).";
    let mut formula = Formula::new(roster, rules, 50)?;
    assert_eq!(tune(&mut formula, imp, "power", 0.5, None)?.before, 0.25);
    let matchups = formula.matchups()?;
    assert!(Report::new().html_of(formula.roster(), &matchups)?.contains("cards"));
    Ok(())
}

#[test]
fn battles() -> ludolog::Result<()> {
    use ludolog::battle::{Battles, Outcome};
    use ludolog::facts::Facts;

    let battles = Battles::new(Facts::national());
    let facts = battles.facts();
    let (pikachu, ekans) = (facts.find_species("pikachu")?, facts.find_species("ekans")?);

    assert_eq!(battles.fight(pikachu, 15, ekans, 12)?.outcome(), Outcome::Win);

    for fight in battles.pokemon_fight(pikachu, 50, None, 50)?.filter(|fight| fight.rounds > 7) {
        println!("{} holds out for {} rounds", facts[fight.species[1]].name, fight.rounds);
    }
    Ok(())
}

mod embedding_1 {
    use ludolog::lang::{Program, World};

    #[test]
    fn main() -> ludolog::Result<()> {
        let program = Program::compile(
            ":- dynamic door/2.
         reach(A, B) :- door(A, B).
         reach(A, C) :- reach(A, B), door(B, C).",
        )?;
        let mut world = World::new(&program);
        world.extend("door", [("hall", "stairs"), ("stairs", "vault")])?;
        assert_eq!(world.facts::<(String, String)>("reach")?.len(), 3);
        assert!(world.holds("reach", ("hall", "vault"))?);
        assert_eq!(world.facts_of::<String>("door", "hall")?.first()?.as_deref(), Some("stairs"));

        world.remove("door", ("stairs", "vault"))?;
        let rooms: Vec<String> = world.query("reach(hall, Room)")?.into_vec()?;
        assert_eq!(rooms, ["stairs"]);
        Ok(())
    }
}

mod embedding_2 {
    use ludolog::lang::{Program, World};
    use serde::{Deserialize, Serialize};

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Pos {
        x: i32,
        y: i32,
    }

    #[derive(Serialize)]
    enum Kind {
        Goblin,
        CaveTroll,
    }

    #[derive(Serialize)]
    struct Monster {
        id: u32,
        kind: Kind,
        at: Pos,
    }

    #[derive(Debug, PartialEq, Deserialize)]
    struct Step {
        id: u32,
        to: Pos,
    }

    #[test]
    fn main() -> ludolog::Result<()> {
        let program =
            Program::compile("step(Id, pos(X + 1, Y)) :- monster(Id, goblin, pos(X, Y)).")?;
        let mut world = World::new(&program);
        world.insert("monster", Monster { id: 1, kind: Kind::Goblin, at: Pos { x: 4, y: 2 } })?;
        world
            .insert("monster", Monster { id: 2, kind: Kind::CaveTroll, at: Pos { x: 0, y: 0 } })?;

        let steps: Vec<Step> = world.facts("step")?.into_vec()?;
        assert_eq!(steps, [Step { id: 1, to: Pos { x: 5, y: 2 } }]);

        // Rows are converted one at a time, and a misfit names its column.
        let misfit = world.facts::<(u32, u32)>("step")?.first().unwrap_err();
        assert!(misfit.to_string().contains("column 2"));
        Ok(())
    }
}

mod embedding_3 {
    use ludolog::lang::{Predicate, Program, World};

    #[test]
    fn main() -> ludolog::Result<()> {
        let terrain = ["..#", "#.."];
        let open = Predicate::new("open(+Y, -X)", move |call| {
            let y: usize = call.input(0)?;
            for (x, _) in terrain.get(y).unwrap_or(&"").match_indices('.') {
                call.answer((y, x))?;
            }
            Ok(())
        });
        let rules = "passage(X) :- open(0, X), open(1, X).";
        let program = Program::builder().source(rules).predicates([open]).compile()?;
        let passages: Vec<u32> = World::new(&program).facts("passage")?.into_vec()?;
        assert_eq!(passages, [1]);
        Ok(())
    }
}

mod embedding_4 {
    use ludolog::table::{Header, Table};
    use ludolog::{Source, bridge::Loader, facts::Facts};

    #[test]
    fn main() -> ludolog::Result<()> {
        let bosses = Source::new("boss.csv", "name;level\ncharizard;42\n");
        let (mut world, warnings) = Loader::new(Facts::classic())
            .source("bring(Best) :- boss(Name, Level), best_pokemon(Name, Level, _, Best).")
            .tables([Table::parse(bosses, Header::Present)?])
            .world()?;
        assert!(warnings.is_empty());
        assert!(world.holds("bring", "golem")?);

        let more = Table::parse(Source::new("boss.tsv", "onix\t18\n"), Header::Absent)?;
        world.load_table(&more)?;
        assert!(world.holds("boss", ("onix", 18))?);
        Ok(())
    }
}

mod embedding_5 {
    use ludolog::ErrorKind;
    use ludolog::lang::{Cancel, Program, World};

    #[test]
    fn main() -> ludolog::Result<()> {
        let mut world = World::new(&Program::compile("up[n](0). up[n](X + 1) :- up[n](X).")?);
        let cancel = Cancel::default();
        world.settings_mut().max_rounds = 1_000;
        world.settings_mut().cancel = Some(cancel.clone());

        assert_eq!(world.step().unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(world.tick(), None);

        cancel.cancel();
        assert_eq!(world.step().unwrap_err().kind(), ErrorKind::Cancelled);
        Ok(())
    }
}

#[test]
fn facts() -> ludolog::Result<()> {
    use ludolog::facts::{Facts, Stats};

    let mut builder = Facts::builder();
    builder.species("ember", ["fire"], Stats::new(40, 55, 35));
    builder.species("blaze", ["fire", "flying"], Stats::new(80, 100, 70));
    builder.evolution("ember", "blaze", 30).growth(Stats::new(3, 1, 1));
    let facts = builder.build()?;
    assert_eq!(Facts::parse(facts.to_ron())?, facts);
    Ok(())
}

mod frames {
    use ludolog::lang::{Program, World};

    #[test]
    fn main() -> ludolog::Result<()> {
        let program = Program::compile(
            ":- state hp(unit -> points: int).
         hp[0](U, 20) :- between(1, 10000, U).
         hp[n](U, H - 1) :- hit[n](U), hp[n-1](U, H).",
        )?;
        let (hit, hp) = (program.handle("hit")?, program.handle("hp")?);
        let mut world = World::new(&program);
        world.step()?;

        let snapshot = world.clone();
        world.relation(&hit)?.insert(7)?;
        world.step()?;
        for row in world.relation(&hp)?.appeared()?.iter() {
            assert_eq!((row.int(0), row.int(1)), (Some(7), Some(19)));
        }

        world = snapshot;
        assert!(world.holds("hp", (7, 20))?);
        Ok(())
    }
}

mod grids_1 {
    use ludolog::grid::{Chase, Field, Pos};

    #[test]
    fn main() -> ludolog::Result<()> {
        let mut chase = Chase::new(Field::new(9, 6)?);
        chase.field_mut().set_obstacle(Pos::new(2, 1), true)?;
        let mut enemies = [Pos::new(5, 1)];

        for step in chase.tick(Pos::new(1, 1), Some(7), &enemies)? {
            enemies[step.enemy] = step.to;
        }
        assert_eq!(enemies, [Pos::new(4, 1)]);
        assert_eq!(chase.field().distance(Pos::new(4, 1)), Some(5));
        Ok(())
    }
}

mod grids_2 {
    use ludolog::grid::{Maze, Pos, Verdict};

    #[test]
    fn main() -> ludolog::Result<()> {
        let maze = Maze::parse("sk sd s dl")?; // or Maze::new(width, &cells)
        assert_eq!(maze.find_softlock(Pos::new(0, 0))?, Verdict::Safe);
        Ok(())
    }
}

#[test]
fn lp() -> ludolog::Result<()> {
    use ludolog::lp::{Model, Status};

    let mut loot = Model::new();
    loot.maximize([("gems", 7.0), ("gold", 2.0)])
        .constrain("weight", [("gems", 3.0), ("gold", 1.0)], ..=10.0)
        .bound("gold", 0.0..=2.5)
        .integer("gems");
    let best = loot.solve()?;
    assert_eq!((best.status, best.objective), (Status::Optimal, Some(23.0)));
    assert_eq!(best.value("gems"), Some(3.0));

    // A model prints as LP text, and reads back.
    assert_eq!(Model::parse(loot.to_string())?.solve()?, best);

    // From A, b and c: minimise c·x with Ax ≤ b and x ≥ 0. The variables are x1, x2, ...
    let model = Model::from_matrix(&[[1.0, 1.0], [1.0, 0.0]], &[4.0, 1.0], &[-2.0, -1.0])?;
    assert_eq!(model.solve()?.value("x2"), Some(3.0));
    Ok(())
}

mod playtest {
    use ludolog::game::Game;
    use std::time::Duration;

    #[test]
    fn main() -> ludolog::Result<()> {
        let game = Game::compile(ludolog::Source::read(
            "tests/release/inputs/all/examples/games/tictactoe.dl",
        )?)?;
        let start = game.start()?;
        let position = start.after([("x", start.moves("x")[0].clone())])?;

        let mut opponent = position.opponent("o", 0)?;
        for _frame in 0..10 {
            opponent.think(Duration::from_millis(2))?;
        }
        let position = position.after([("o", opponent.best().clone())])?;
        assert_eq!(position.moves("x").len(), 7);
        Ok(())
    }
}

mod stepping_1 {
    use ludolog::lang::{Program, World};

    #[test]
    fn main() -> ludolog::Result<()> {
        let program = Program::compile(
            ":- dynamic spark[n]/1.
         beside(barn, stable).
         burning[n](B) :- spark[n](B).
         burning[n](B) :- burning[n-1](A), beside(A, B).",
        )?;
        let mut world = World::new(&program);
        world.insert("spark", "barn")?;
        assert_eq!(world.step()?, 0);
        assert_eq!(world.step()?, 1);

        let lit: Vec<String> = world.appeared("burning")?.into_vec()?;
        let out: Vec<String> = world.vanished("burning")?.into_vec()?;
        assert_eq!(lit, ["stable"]);
        assert_eq!(out, ["barn"]);
        Ok(())
    }
}

mod stepping_2 {
    use ludolog::lang::{Program, World};

    #[test]
    fn main() -> ludolog::Result<()> {
        let program = Program::compile(
            ":- state hp(unit: symbol -> points: int).
         hp[0](rat, 9). hp[0](bat, 4). hp[0](imp, 6).
         hp[n](U, H - 1) :- hp[n-1](U, H).",
        )?;
        let mut world = World::new(&program);
        world.step()?;
        world.insert("hp", ("rat", 20))?;
        world.remove("hp", "bat")?;
        world.step()?;
        let all: Vec<(String, i64)> = world.facts("hp")?.into_vec()?;
        assert_eq!(all, [("imp".into(), 5), ("rat".into(), 20)]);
        Ok(())
    }
}

mod stepping_3 {
    use ludolog::lang::{Program, World};

    fn gold(world: &mut World) -> ludolog::Result<Vec<i64>> {
        world.facts("gold")?.into_vec()
    }

    #[test]
    fn main() -> ludolog::Result<()> {
        let program = Program::compile("gold[0](10). gold[n](G + 1) :- gold[n-1](G).")?;
        let mut world = World::new(&program);
        world.step()?;

        let checkpoint = world.clone();
        world.step()?;
        assert_eq!(gold(&mut world)?, [11]);
        world = checkpoint;
        assert_eq!(gold(&mut world)?, [10]);

        let saved: String = world.save();
        assert!(saved.contains("version: "));
        let mut world = World::restore(&program, saved)?;

        world.set_program(&Program::compile("gold[n](G * 2) :- gold[n-1](G).")?)?;
        world.step()?;
        assert_eq!(gold(&mut world)?, [20]);
        Ok(())
    }
}

mod tutorial {
    use ludolog::Source;
    use ludolog::lang::{Program, World};

    #[test]
    fn main() -> ludolog::Result<()> {
        let mut world =
            World::new(&Program::compile(Source::read("tests/release/inputs/tutorial/hero.dl")?)?);
        world.step()?;
        for room in ["hall", "vault", "hall", "gate"] {
            world.insert("walk", ("hero", room))?;
            let tick = world.step()?;
            for row in world.query::<(String, i32)>("position(hero, Room), hp(hero, Hp)")? {
                let (room, hp) = row?;
                println!("{tick}: in the {room} with {hp} Hp");
            }
        }
        Ok(())
    }
}

#[test]
fn types() -> ludolog::Result<()> {
    use ludolog::chart::{Question, Side, profile};
    use ludolog::facts::Chart;

    let chart = Chart::gen2();
    let mut question = Question::named(&chart, "best-defense")?;
    question.ban(chart.find_type("dragon")?);
    match question.solve()? {
        Some(smallest) => {
            let taken = profile(&chart, Side::Defense, &smallest)?;
            assert_eq!(taken[chart.find_type("bug")?.index()].to_string(), "1/8");
            for larger in question.combinations(smallest.size() + 1) {
                println!("{}", larger?.display(&chart));
            }
        }
        None => println!("{}", question.conflict()?.expect("it is infeasible")),
    }
    Ok(())
}
