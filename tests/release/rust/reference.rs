//! The examples of the release's API reference, each named for the file that held it.

#[test]
fn balance_compare() -> ludolog::Result<()> {
    use ludolog::balance::{Comparison, Matchups};
    let roster = ludolog::facts::Roster::of_names(["imp", "ogre"])?;
    let [old, new] = [0.25, 0.75].map(|share| Matchups::from_fn(&roster, |_, _| share));
    let found = Comparison::new([&roster, &roster], [Ok([old?, new?])], 10)?;
    assert_eq!(found.flips[0].shares, [0.25, 0.75]);
    Ok(())
}

#[test]
fn balance_equilibrium() -> ludolog::Result<()> {
    use ludolog::{balance::Matchups, battle::Battles, facts::Facts};
    let matchups = Matchups::new(&Battles::new(Facts::classic()), 50)?;
    let mix = matchups.equilibrium(std::time::Duration::from_secs(60))?;
    assert!(mix[0].share > 0.0 && mix.iter().all(|pick| pick.score <= 0.0));
    Ok(())
}

#[test]
fn balance_matchups() -> ludolog::Result<()> {
    use ludolog::{balance::Matchups, facts::Roster};

    let roster = Roster::parse("name,power\nimp,1\nogre,3")?;
    let power = |id| roster.stat(id, "power").unwrap_or(0.0);
    let matchups = Matchups::from_fn(&roster, |a, b| power(a) / (power(a) + power(b)))?;
    assert_eq!(matchups.share(roster.find("imp")?, roster.find("ogre")?), 0.25);
    assert_eq!(roster.name(matchups.ranking()[0].species), "ogre");
    Ok(())
}

#[test]
fn balance_report() -> ludolog::Result<()> {
    use ludolog::{balance::Report, battle::Battles, facts::Facts};
    let page = Report::new().title("My game").level(30).html(&Battles::new(Facts::classic()))?;
    assert!(page.starts_with("<!doctype html>"));
    Ok(())
}

#[test]
fn balance_results() -> ludolog::Result<()> {
    let results = ludolog::balance::Results::parse("deck,opponent,wins,games\naggro,control,6,10")?;
    let roster = results.roster();
    let matchups = results.matchups(roster)?;
    assert_eq!(matchups.share(roster.find("control")?, roster.find("aggro")?), 0.4);
    Ok(())
}

#[test]
fn balance_tune() -> ludolog::Result<()> {
    use ludolog::balance::{Contest, Formula, tune};
    let roster = ludolog::facts::Roster::parse("name,power\nimp,1\nogre,3")?;
    let rules = "matchup(A, B, P / (P + Q)) :- stat(A, power, P), stat(B, power, Q).";
    let (imp, mut contest) = (roster.find("imp")?, Formula::new(roster, rules, 50)?);
    assert_eq!(tune(&mut contest, imp, "power", 0.5, None)?.after, 0.5);
    assert_eq!(contest.roster().stat(imp, "power"), Some(3.0));
    Ok(())
}

#[test]
fn battle_fights_1() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let id = |name| battles.facts().find_species(name);
    let attack = battles.pokemon_attack(id("pikachu")?, 15, id("ekans")?, 12)?.next().unwrap();
    assert_eq!(attack.damage, 10.375);
    Ok(())
}

#[test]
fn battle_fights_2() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let id = |name| battles.facts().find_species(name);
    let rounds = battles.rounds(id("pikachu")?, 15, id("ekans")?, 12)?;
    let ekans: Vec<_> = rounds.map(|[_, hp]| hp).collect();
    assert_eq!(ekans, [59.0, 48.625, 38.25, 27.875, 17.5, 7.125, -3.25]);
    Ok(())
}

#[test]
fn battle_fights_3() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    use ludolog::battle::Outcome;
    let mewtwo = battles.facts().find_species("mewtwo")?;
    let mut upsets = battles.pokemon_fight(None, 40, mewtwo, 50)?;
    assert!(upsets.any(|fight| fight.outcome() == Outcome::Win));
    assert_eq!(battles.pokemon_fight(None, 50, None, 50)?.count(), 70 * 70);
    Ok(())
}

#[test]
fn battle_lookups_1() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let charmander = facts.find_species("charmander")?;
    let (_, evolved) = battles.find_pokemon_evolution(20, charmander)?.next().unwrap();
    assert_eq!(facts[evolved].name, "charmeleon");
    Ok(())
}

#[test]
fn battle_lookups_2() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let closure = battles.evolution_closure(facts.find_species("squirtle")?, None);
    let named: Vec<_> = closure.map(|(_, to, level)| (&*facts[to].name, level)).collect();
    assert_eq!(named, [("wartortle", 16), ("blastoise", 36)]);
    Ok(())
}

#[test]
fn battle_lookups_3() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let squirtle = battles.facts().find_species("squirtle")?;
    let (_, stats) = battles.pokemon_level_stats(30, squirtle)?.next().unwrap();
    assert_eq!((stats.hp, stats.attack, stats.defense), (104, 78, 95));
    Ok(())
}

#[test]
fn battle_lookups_4() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let chart = battles.facts().chart();
    let cells = battles.single_type_multiplier(None, chart.find_type("poison")?);
    let strong: Vec<_> = cells.filter(|cell| cell.2 == 2.0).map(|c| chart.name(c.0)).collect();
    assert_eq!(strong, ["ground", "psychic"]);
    Ok(())
}

#[test]
fn battle_lookups_5() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    use ludolog::facts::Typing;
    let kind = |name| battles.facts().chart().find_type(name);
    let defender = Typing::new(kind("grass")?, Some(kind("ground")?));
    let ice = kind("ice")?;
    assert!(battles.type_multiplier(ice, defender).eq([(ice, 4.0)]));
    Ok(())
}

#[test]
fn battle_lookups_6() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let pairs = battles.pokemon_type_multiplier(None, facts.find_species("charizard")?);
    let feared: Vec<_> = pairs.filter(|p| p.2 == 4.0).map(|p| &facts[p.0].name).collect();
    assert_eq!(feared, ["geodude", "graveler", "golem", "onix"]);
    Ok(())
}

#[test]
fn battle() -> ludolog::Result<()> {
    use ludolog::{battle::Battles, facts::Facts};

    let battles = Battles::new(Facts::classic());
    let pikachu = battles.facts().find_species("pikachu")?;
    let ekans = battles.facts().find_species("ekans")?;

    let fight = battles.fight(pikachu, 15, ekans, 12)?;
    assert_eq!((fight.hp, fight.rounds), ([11.872727272727257, -3.25], 6));

    let longest = battles.pokemon_fight(pikachu, 50, None, 50)?.max_by_key(|fight| fight.rounds);
    assert!(longest.is_some_and(|fight| fight.rounds > 6));
    Ok(())
}

#[test]
fn battle_picks_1() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let best = battles.best_pokemon(facts.find_species("charizard")?, 42)?.next().unwrap();
    assert_eq!((&*facts[best.species].name, best.hp), ("golem", 144.17441860465118));
    Ok(())
}

#[test]
fn battle_picks_2() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let (_, team) = battles.best_pokemon_team(facts.find_trainer("ash")?).next().unwrap();
    let names: Vec<_> = team.iter().map(|best| &facts[best.species].name).collect();
    assert_eq!(names, ["golem", "mewtwo", "gyarados", "exeggutor"]);
    Ok(())
}

#[test]
fn battle_picks_3() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let ghost = [facts.chart().find_type("ghost")?];
    let ghosts = battles.pokemon_types(&ghost, facts.species_ids());
    assert!(ghosts.map(|id| &facts[id].name).eq(["gastly", "haunter", "gengar"]));
    Ok(())
}

#[test]
fn battle_picks_4() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    use ludolog::battle::Criterion;
    let facts = battles.facts();
    let (water, ice) = (facts.chart().find_type("water")?, facts.chart().find_type("ice")?);
    let team = battles.generate_pokemon_team(&[water], &[ice], Criterion::Defense, 2);
    assert!(team.iter().map(|&id| &facts[id].name).eq(["blastoise", "gyarados"]));
    Ok(())
}

#[test]
fn battle_standings_1() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let top = battles.rank(41..=50)?[0];
    assert_eq!(battles.facts()[top.species].name, "gyarados");
    assert_eq!(top.wins + top.losses + top.draws, 69 * 10);
    Ok(())
}

#[test]
fn battle_standings_2() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let id = |name| battles.facts().find_species(name);
    let top = battles.rank_against(50..=50, &[id("onix")?, id("golem")?])?[0];
    assert_eq!(top.wins, 2);
    Ok(())
}

#[test]
fn battle_tournaments_1() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let last = battles.trainer_lineup(facts.find_trainer("ash")?).last().unwrap();
    assert_eq!((last.slot, &*facts[last.evolved].name, last.level), (4, "blastoise", 50));
    Ok(())
}

#[test]
fn battle_tournaments_2() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let (ash, misty) = (facts.find_trainer("ash")?, facts.find_trainer("misty")?);
    let tournament = battles.pokemon_tournament(ash, misty)?.next().unwrap();
    assert!(tournament.bouts.iter().map(|bout| bout.winner).eq([ash, ash, misty, ash]));
    Ok(())
}

#[test]
fn bridge_balance_fight_coverage() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let coverage = ludolog::balance::coverage(&battles, &[facts.find_species("pikachu")?]);
    assert!(coverage.weak_to().eq([facts.chart().find_type("ground")?]));
    Ok(())
}

#[test]
fn bridge_balance_fight_diff() -> ludolog::Result<()> {
    use ludolog::{battle::Battles, facts::Facts};
    let (old, new) = (Battles::new(Facts::classic()), Battles::new(Facts::classic().inverse()));
    let diff = ludolog::balance::diff(&old, &new, 50..=50, 3)?;
    assert!(diff.flips.len() == 3 && diff.flipped > 3 && diff.added.is_empty());
    Ok(())
}

#[test]
fn bridge_balance_fight_team_1() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let mewtwo = battles.facts().find_species("mewtwo")?;
    let counters = ludolog::balance::counters(&battles, mewtwo, 50)?;
    assert!(counters.iter().all(|fight| fight.hp[0] > fight.hp[1]));
    Ok(())
}

#[test]
fn bridge_balance_fight_team_2() -> ludolog::Result<()> {
    let battles = ludolog::battle::Battles::new(ludolog::facts::Facts::classic());
    let facts = battles.facts();
    let owned = [(facts.find_species("squirtle")?, Some(30)), (facts.find_species("abra")?, None)];
    let team = ludolog::balance::choose_team(&battles, facts.find_trainer("brock")?, &owned)?;
    assert!(team.len() == 2 && team[0].won());
    Ok(())
}

#[test]
fn bridge_balance_formula() -> ludolog::Result<()> {
    use ludolog::balance::{Contest, Formula};
    let roster = ludolog::facts::Roster::parse("name,power\nimp,1\nogre,3")?;
    let rules = "matchup(A, B, P / (P + Q)) :- stat(A, power, P), stat(B, power, Q).";
    let ranking = Formula::new(roster, rules, 50)?.matchups()?.ranking();
    assert_eq!(ranking[0].score, 0.75);
    Ok(())
}

#[test]
fn bridge_balance_playoff() -> ludolog::Result<()> {
    use ludolog::balance::{Contest, Playoff};
    let roster = ludolog::facts::Roster::parse("die,sides\nd4,4\nd20,20")?;
    let rules = "chance[0](die(Seat), Roll, 1) :-
        entrant(Seat, Die), stat(Die, sides, N), between(1, N, Roll).
    legal[0](Seat, roll) :- entrant(Seat, _).
    score[n](Seat, Roll) :- does[n](die(Seat), Roll).  over[1].";
    let mut playoff = Playoff::new(roster, rules, 50, ludolog::game::Simulate::new(500))?;
    assert!((playoff.matchups()?.ranking()[0].score - 0.9).abs() < 0.05);
    Ok(())
}

#[test]
fn bridge_battle_host() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};
    use ludolog::{battle::Battles, bridge, facts::Facts};

    let predicates = bridge::battle::predicates(&Battles::new(Facts::classic()));
    let program = Program::builder().predicates(predicates).compile()?;
    let mut world = World::new(&program);
    let best = world.query::<String>("best_pokemon(charizard, 42, _, Best)")?.next();
    assert_eq!(best.transpose()?.as_deref(), Some("golem"));
    Ok(())
}

#[test]
fn bridge_chart() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let predicates = ludolog::bridge::chart::predicates(&ludolog::facts::Chart::gen2());
    let mut world = World::new(&Program::builder().predicates(predicates).compile()?);
    let mut walls =
        world.query::<(u32, Vec<String>)>("smallest_combination(solid_defense, N, T)")?;
    assert_eq!(walls.next().transpose()?, Some((2, vec!["ghost".into(), "dark".into()])));
    Ok(())
}

#[test]
fn bridge_grid() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let program = Program::builder().predicates(ludolog::bridge::grid::predicates()).compile()?;
    let mut world = World::new(&program);
    let mut paths = world.query::<(Vec<Vec<i32>>,)>("mazepath(0, 0, [[s, dl]], Path)")?;
    assert_eq!(paths.next().transpose()?, Some((vec![vec![0, 0], vec![1, 0]],)));
    Ok(())
}

#[test]
fn bridge_loader() -> ludolog::Result<()> {
    use ludolog::table::{Header, Table};
    use ludolog::{Source, bridge::Loader, facts::Facts};

    let bosses = Table::parse(Source::new("boss.csv", "charizard,42"), Header::Absent)?;
    let (mut world, warnings) = Loader::new(Facts::classic())
        .source("answer(Best) :- boss(Name, Level), best_pokemon(Name, Level, _, Best).")
        .tables([bosses])
        .world()?;
    assert!(warnings.is_empty() && world.holds("answer", "golem")?);
    Ok(())
}

#[test]
fn bridge_roster() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};
    let roster = ludolog::facts::Roster::parse("Ship,Top Speed\nWasp,31\nOx,12")?;
    let program = Program::builder().predicates(ludolog::bridge::roster::predicates(&roster));
    let mut world = World::new(&program.compile()?);
    assert_eq!(world.query::<u32>("stat(wasp, top_speed, S)")?.first()?, Some(31));
    Ok(())
}

#[test]
fn chart_fraction() -> ludolog::Result<()> {
    let resisted: ludolog::chart::Fraction = "0.625".parse()?;
    assert_eq!((resisted.to_string().as_str(), resisted.to_f64()), ("5/8", 0.625));
    Ok(())
}

#[test]
fn chart() -> ludolog::Result<()> {
    use ludolog::chart::Question;
    use ludolog::facts::Chart;

    let chart = Chart::gen2();
    let wall = Question::named(&chart, "solid-defense")?.solve()?.expect("there is one");
    assert_eq!(wall.display(&chart).to_string(), "ghost+dark");

    let glass = Question::named(&chart, "worst-defense")?;
    let conflict = glass.conflict()?.expect("there is no such combination");
    assert_eq!(conflict.to_string(), "nothing is weak to normal");
    Ok(())
}

#[test]
fn chart_profile() -> ludolog::Result<()> {
    use ludolog::chart::{Combination, Side, profile};

    let chart = ludolog::facts::Chart::gen6();
    let wall = Combination::parse(&chart, "water*2+steel")?;
    let taken = profile(&chart, Side::Defense, &wall)?;
    assert_eq!(taken[chart.find_type("ice")?.index()].to_string(), "1/8");
    Ok(())
}

#[test]
fn chart_question() -> ludolog::Result<()> {
    use ludolog::chart::{Question, Side};

    let chart = ludolog::facts::Chart::gen6();
    let mut question = Question::new(&chart, Side::Defense);
    question
        .every("<=1".parse()?)
        .bound(chart.find_type("ground")?, "=0".parse()?)
        .ban(chart.find_type("dragon")?);
    let wall = question.solve()?.expect("there is such a combination");
    assert_eq!(wall.display(&chart).to_string(), "water+ground+flying+steel");
    assert_eq!(question.combinations(wall.size()).count(), 1);
    Ok(())
}

#[test]
fn chart_top() -> ludolog::Result<()> {
    use ludolog::chart::{Side, Top};

    let chart = ludolog::facts::Chart::gen6();
    let best = Top::new(&chart, Side::Defense, 2).solve()?;
    assert_eq!(best.score.to_string(), "241/16");
    assert_eq!(best.combinations[0].display(&chart).to_string(), "steel+fairy");
    Ok(())
}

#[test]
fn export_file() -> ludolog::Result<()> {
    use std::io::Write;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("notes.txt");
    let mut file = ludolog::export::OutputFile::create(&path)?;
    writeln!(file, "all or nothing")?;
    assert!(!path.exists());
    file.commit()?;
    assert!(path.exists());
    Ok(())
}

#[test]
fn export() -> ludolog::Result<()> {
    use ludolog::export::{Column, Format, Kind, RowWriter};
    let columns = [Column::new("name", Kind::Symbol), Column::new("hp", Kind::Int)];
    let mut rows = RowWriter::new(Vec::new(), Format::Prolog, "health", &columns)?;
    rows.row(&["Mr. Mime".into(), 40.into()])?;
    assert_eq!(rows.finish()?, b"health('Mr. Mime', 40).\n");
    Ok(())
}

#[test]
fn facts_builder() -> ludolog::Result<()> {
    use ludolog::facts::{Chart, Facts, Stats};
    let mut builder = Facts::builder();
    builder
        .chart(Chart::new(&["light", "dark"], &[[1.0, 2.0], [0.5, 1.0]])?)
        .species("wisp", ["light"], Stats::new(30, 40, 20))
        .species("eclipse", ["light", "dark"], Stats::new(80, 90, 60))
        .evolution("wisp", "eclipse", 20)
        .trainer("keeper", [("wisp", 25)]);
    assert_eq!(builder.build()?.species().len(), 2);
    Ok(())
}

#[test]
fn facts_chart_1() -> ludolog::Result<()> {
    let chart = ludolog::facts::Chart::gen6();
    let (water, fire) = (chart.find_type("Water")?, chart.find_type("fire")?);
    assert_eq!(chart.multiplier(water, fire), 2.0);
    assert_eq!(chart.inverse().multiplier(water, fire), 0.5);
    Ok(())
}

#[test]
fn facts_chart_2() -> ludolog::Result<()> {
    let chart = ludolog::facts::Chart::new(&["light", "dark"], &[[1.0, 2.0], [0.5, 1.0]])?;
    assert_eq!(chart.types(), ["light", "dark"]);
    Ok(())
}

#[test]
fn facts_condition() -> ludolog::Result<()> {
    use ludolog::facts::{Facts, Roster};
    let first = Roster::from(Facts::national()).filter(&["generation <= 1".parse()?])?;
    assert_eq!(first.names().len(), 151);
    Ok(())
}

#[test]
fn facts_1() -> ludolog::Result<()> {
    let facts = ludolog::facts::Facts::classic();
    let pikachu = &facts[facts.find_species("Pikachu")?];
    assert_eq!((pikachu.stats.hp, facts.chart().name(pikachu.typing.first())), (35, "electric"));
    Ok(())
}

#[test]
fn facts_2() -> ludolog::Result<()> {
    let facts = ludolog::facts::Facts::parse(
        r#"(version: 1, species: [(name: "ember", types: ["fire"], hp: 9, attack: 7, defense: 4)])"#,
    )?;
    assert_eq!(facts.species()[0].name, "ember");
    Ok(())
}

#[test]
fn facts_roster() -> ludolog::Result<()> {
    let roster =
        ludolog::facts::Roster::parse("Ship,Top Speed,Class\nWasp,31,scout\nOx,12,hauler")?;
    let wasp = roster.find("wasp")?;
    assert_eq!(roster.stat(wasp, "top_speed"), Some(31.0));
    assert_eq!(roster.tag(wasp, "class"), Some("scout"));
    assert!(roster.facts().is_err(), "ships have no Hp or types");
    Ok(())
}

#[test]
fn game() -> ludolog::Result<()> {
    use ludolog::game::{Explore, Game, Simulate, Solve};

    let game = Game::compile(
        ":- state heap(-> size).  :- state turn(-> who).
     other(ann, bob). other(bob, ann). heap[0](4). turn[0](ann).
     legal[n](P, take(K)) :- turn[n](P), heap[n](S), between(1, min(S, 2), K).
     heap[n](S - K) :- does[n](_, take(K)), heap[n-1](S).
     turn[n](Q) :- does[n](P, _), other(P, Q).
     over[n] :- heap[n](0).
     score[n](Q, 1) :- over[n], turn[n](P), other(P, Q).",
    )?;
    assert_eq!(game.explore(&Explore::default())?.positions, 8);
    assert_eq!(game.solve(&Solve::default())?.best[0].to_string(), "take(1)");
    let plays = game.simulate(&Simulate::new(100))?.finished()?;
    assert_eq!(plays.players.iter().map(|player| player.wins).sum::<u64>(), 100);
    Ok(())
}

#[test]
fn game_position() -> ludolog::Result<()> {
    use ludolog::game::Game;

    let game = Game::compile(
        "legal[n](you, Door) :- member(Door, [left, right]).
     over[n] :- does[n](_, _).
     score[n](you, 5) :- does[n](you, right).",
    )?;
    let start = game.start()?;
    assert_eq!(start.moves("you"), ["left".into(), "right".into()]);
    let end = start.after([("you", "right")])?;
    assert!(end.is_over() && end.scores()? == [("you".into(), 5.0)]);
    Ok(())
}

#[test]
fn game_report() -> ludolog::Result<()> {
    use ludolog::game::{Game, Report, Simulate};

    let game = Game::compile("legal[n](you, rest). over[n] :- does[n](you, rest).")?;
    let page = Report::new("Resting").run("", &game.simulate(&Simulate::new(5))?).html();
    assert!(page.starts_with("<!doctype html>"));
    Ok(())
}

#[test]
fn game_vary() -> ludolog::Result<()> {
    use ludolog::game::{Game, Simulate, Vary};

    let game = Game::compile(
        "prize(gold, 1).  legal[n](you, dig).  over[n] :- does[n](you, dig).
     score[n](you, Worth) :- prize(gold, Worth).",
    )?;
    let vary: Vary = "prize(gold, [5, 50])".parse()?;
    let plays = game.varied(&vary, &vary.values()[1])?.simulate(&Simulate::new(10))?;
    assert_eq!(plays.players[0].score.unwrap().mean, 50.0);
    Ok(())
}

#[test]
fn grid_chase() -> ludolog::Result<()> {
    use ludolog::grid::{Chase, Field, Pos};

    let mut chase = Chase::new(Field::new(6, 1)?);
    let mut enemies = [Pos::new(4, 0), Pos::new(3, 0)];
    for step in chase.tick(Pos::new(0, 0), Some(7), &enemies)? {
        enemies[step.enemy] = step.to;
    }
    assert_eq!(enemies, [Pos::new(3, 0), Pos::new(2, 0)]);
    Ok(())
}

#[test]
fn grid_field() -> ludolog::Result<()> {
    use ludolog::grid::{Field, Pos};

    let mut field = Field::new(3, 2)?;
    field.set_obstacle(Pos::new(1, 0), true)?;
    field.spread(&[Pos::new(0, 0)], None)?;
    assert_eq!(field.distance(Pos::new(2, 0)), Some(4));
    Ok(())
}

#[test]
fn grid_maze_1() -> ludolog::Result<()> {
    use ludolog::grid::{Maze, Pos, Route};

    let maze = Maze::parse("s f dl")?;
    let Route::Path(path) = maze.solve(Pos::new(1, 0))? else { panic!("there is a way") };
    assert_eq!(path, [1, 0, 1, 2].map(|x| Pos::new(x, 0)));
    Ok(())
}

#[test]
fn grid_maze_2() -> ludolog::Result<()> {
    use ludolog::grid::{Maze, Pos, Verdict};

    let maze = Maze::parse("f sd sk s sd dl")?;
    let Verdict::Softlock(lock) = maze.find_softlock(Pos::new(2, 0))? else { panic!() };
    assert_eq!(lock.doors, [Pos::new(1, 0)]);
    Ok(())
}

#[test]
fn grid_room() -> ludolog::Result<()> {
    use ludolog::grid::{Chase, Pos, Room};

    let room = Room::parse("grid_size(9, 6). player(pos(1, 1), 7). enemy(rat, pos(5, 1)).")?;
    let mut chase = Chase::new(room.field);
    let moves = chase.tick(room.player, room.visibility, &room.enemies)?;
    assert_eq!((room.ids[moves[0].enemy].as_str(), moves[0].to), ("rat", Pos::new(4, 1)));
    Ok(())
}

#[test]
fn grid_svg() -> ludolog::Result<()> {
    use ludolog::grid::{Maze, Pos, Route};

    let maze = Maze::parse("s f dl")?;
    let Route::Path(path) = maze.solve(Pos::new(1, 0))? else { panic!("there is a way") };
    let mut picture = Vec::new();
    maze.write_svg(&mut picture, "Sword & lord", &path)?;
    assert!(String::from_utf8_lossy(&picture).contains("<title>Sword &amp; lord</title>"));
    Ok(())
}

#[test]
fn lang_host() -> ludolog::Result<()> {
    use ludolog::lang::{Predicate, Program, World};

    let letter = Predicate::new("letter(+Word, -Letter)", |call| {
        let word: String = call.input(0)?;
        word.chars().try_for_each(|letter| call.answer((&word, letter)))
    });
    let program = Program::builder().predicates([letter]).compile()?;
    let mut world = World::new(&program);
    let letters: String = world.query::<char>("letter(banana, L)")?.collect::<Result<_, _>>()?;
    assert_eq!(letters, "ban");
    Ok(())
}

#[test]
fn lang() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let program = Program::compile(
        "reach(A, B) :- link(A, B).
     reach(A, C) :- reach(A, B), link(B, C).",
    )?;
    let mut world = World::new(&program);
    world.extend("link", [("hall", "stairs"), ("stairs", "vault")])?;
    let rooms: Vec<String> = world.query("reach(hall, Room)")?.into_vec()?;
    assert_eq!(rooms, ["stairs", "vault"]);
    Ok(())
}

#[test]
fn lang_settings() -> ludolog::Result<()> {
    use ludolog::{
        ErrorKind,
        lang::{Program, World},
    };

    let mut world = World::new(&Program::compile("up(0). up(X + 1) :- up(X).")?);
    world.settings_mut().max_rounds = 1_000;
    assert_eq!(world.evaluate().unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn lang_why() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let mut world = World::new(&Program::compile("key(red). opens(C) :- key(C).")?);
    assert!(world.why("opens(red)")?.holds());
    assert!(world.why("opens(blue)")?.to_string().contains("stops at key(blue)"));
    Ok(())
}

#[test]
fn lang_world_checksum() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let program = Program::compile(":- state hp(unit -> points). hp[0](rat, 9).")?;
    let mut host = World::new(&program);
    host.step()?;
    let mut guest = host.clone();
    assert_eq!(host.checksum(), guest.checksum());
    guest.insert("hp", ("rat", 99))?;
    assert_ne!(host.checksum(), guest.checksum());
    let found = host.differences(&guest);
    assert_eq!(found[0].to_string(), "hp[1](rat, 99) is inserted only in the other world");
    Ok(())
}

#[test]
fn lang_world_handle() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let program = Program::compile(":- state at(unit -> x, y).")?;
    let (at, mut world) = (program.handle("at")?, World::new(&program));
    world.relation(&at)?.insert(("rat", 3, 4))?;
    world.step()?;
    for row in world.relation(&at)?.appeared()?.iter() {
        assert_eq!((row.symbol(0), row.int(1)), (Some("rat"), Some(3)));
    }
    Ok(())
}

#[test]
fn lang_world_lookup() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let mut world = World::new(&Program::compile("hp(hero, 7). hp(bat, 1).")?);
    assert_eq!(world.facts_of::<u32>("hp", "hero")?.first()?, Some(7));
    assert!(world.holds("hp", ("bat", 1))?);
    Ok(())
}

#[test]
fn lang_world_save() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let program = Program::compile("age[0](0). age[n](A + 1) :- age[n-1](A).")?;
    let mut world = World::new(&program);
    world.step()?;
    let mut restored = World::restore(&program, world.save())?;
    restored.step()?;
    assert_eq!(restored.facts::<u32>("age")?.next().transpose()?, Some(1));
    Ok(())
}

#[test]
fn lang_world_ticks() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let program = Program::compile("lit[n](X) :- (spark[n](X) ; lit[n-1](X)), !doused[n](X).")?;
    let mut world = World::new(&program);
    world.insert("spark", "torch")?;
    world.step()?;
    world.insert("doused", "torch")?;
    assert_eq!(world.step()?, 1);
    assert_eq!(world.vanished::<String>("lit")?.next().transpose()?.as_deref(), Some("torch"));
    Ok(())
}

#[test]
fn lib_1() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};

    let program = Program::compile(
        "burning[n](Room) :- spark[n](Room).
     burning[n](Room) :- burning[n-1](Room).
     burning[n](Next) :- burning[n-1](Room), door(Room, Next).",
    )?;
    let mut world = World::new(&program);
    world.extend("door", [("hall", "stairs"), ("stairs", "vault")])?;
    world.insert("spark", "hall")?;
    world.step()?;
    world.step()?;
    assert_eq!(world.appeared::<String>("burning")?.into_vec()?, ["stairs"]);
    assert!(!world.holds("burning", "vault")?);
    Ok(())
}

#[test]
fn lib_2() -> ludolog::Result<()> {
    use ludolog::battle::{Battles, Outcome};
    use ludolog::facts::Facts;

    let battles = Battles::new(Facts::classic());
    let pikachu = battles.facts().find_species("pikachu")?;
    let ekans = battles.facts().find_species("ekans")?;
    assert_eq!(battles.fight(pikachu, 15, ekans, 12)?.outcome(), Outcome::Win);
    Ok(())
}

#[test]
fn lib_3() -> ludolog::Result<()> {
    use ludolog::{balance::Matchups, battle::Battles, facts::Facts};

    let battles = Battles::new(Facts::classic());
    let magikarp = battles.facts().find_species("magikarp")?;
    let matchups = Matchups::new(&battles, 50)?;
    assert!(matchups.dominated().any(|found| found.species == magikarp));
    Ok(())
}

#[test]
fn lp() -> ludolog::Result<()> {
    use ludolog::lp::{Model, Status};

    let mut farm = Model::new();
    farm.maximize([("wheat", 143.0), ("barley", 60.0)])
        .constrain("money", [("wheat", 120.0), ("barley", 210.0)], ..=15000.0)
        .constrain("storage", [("wheat", 110.0), ("barley", 30.0)], ..=4000.0)
        .constrain("land", [("wheat", 1.0), ("barley", 1.0)], ..=75.0);
    let plan = farm.solve()?;
    assert_eq!((plan.status, plan.objective), (Status::Optimal, Some(6315.625)));
    assert_eq!(plan.value("wheat"), Some(21.875));
    Ok(())
}

#[test]
fn lp_model() -> ludolog::Result<()> {
    use ludolog::lp::Model;

    let mut model = Model::from_matrix(&[[2.0, 2.0]], &[9.0], &[-1.0, 0.0])?;
    assert_eq!(model.integer("x1").solve()?.objective, Some(-4.0));
    Ok(())
}

#[test]
fn lp_reader() -> ludolog::Result<()> {
    let model = ludolog::lp::Model::parse("max: 3 x; limit: 2 x <= 9;\nint x;")?;
    assert_eq!(model.solve()?.objective, Some(12.0));
    Ok(())
}

#[test]
fn lp_solve() -> ludolog::Result<()> {
    let solution = ludolog::lp::Model::parse("min: x; 3 x >= 2;")?.solve()?;
    assert!(solution.is_rounded());
    assert_eq!(solution.exact_values().collect::<Vec<_>>(), ["2/3"]);
    Ok(())
}

#[test]
fn table() -> ludolog::Result<()> {
    use ludolog::lang::{Program, World};
    use ludolog::table::{self, Header};
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("link.csv"), "from;to\nhall;vault\n")?;

    let mut world = World::new(&Program::compile("room(R) :- link(_, R).")?);
    for table in table::read_folder(&folder, Header::Present)? {
        let warnings = world.load_table(&table)?;
        assert!(warnings.is_empty());
    }
    assert!(world.holds("room", "vault")?);
    Ok(())
}

#[test]
fn table_relation() -> ludolog::Result<()> {
    use ludolog::table::{Header, Table};
    use ludolog::{Source, Value};

    let table = Table::parse(Source::new("weight.csv", "item;kg\nrope;2,5"), Header::Present)?;
    assert_eq!((table.name(), table.arity()), ("weight", Some(2)));
    assert_eq!(table.header(), ["item", "kg"]);
    let mut rows = Vec::new();
    table.for_each_row(|row| rows.push(row.to_vec()))?;
    assert_eq!(rows, [[Value::from("rope"), Value::from(2.5)]]);
    Ok(())
}

#[test]
fn term_source() -> ludolog::Result<()> {
    let source = ludolog::Source::from_bytes("rules.dl", b"\xef\xbb\xbfa.\r\n".to_vec())?;
    assert_eq!(source.text(), "a.\n");
    Ok(())
}

#[test]
fn term_value() {
    use ludolog::Value;
    let at = Value::compound("pos", [1.into(), 2.5.into()]);
    assert_eq!(Value::list([at, "Mr. Mime".into()]).to_string(), "[pos(1, 2.5), 'Mr. Mime']");
}
