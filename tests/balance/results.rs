//! Tables of results, as people keep them.

use crate::table;
use fastrand::Rng;
use ludolog::balance::{Comparison, Matchups, Results};
use ludolog::facts::Roster;

fn read(text: &str) -> Result<Vec<Vec<f64>>, String> {
    let roster = Roster::of_names(["a", "b", "c"]).unwrap();
    let matchups = Results::parse(text).and_then(|results| {
        assert_eq!(results.roster().names().len(), 3, "{text}");
        results.matchups(&roster)
    });
    matchups.map(|matchups| table(&roster, &matchups)).map_err(|error| error.to_string())
}

/// The rows of `text` are split by `|`, and the names must be these.
fn matchups(text: &str, names: &[&str]) -> (Roster, Matchups) {
    let results =
        Results::parse(text.replace('|', "\n")).unwrap_or_else(|it| panic!("{text}\n{it}"));
    assert_eq!(results.roster().names().len(), names.len(), "{text}");
    let roster = Roster::of_names(names).unwrap();
    let matchups = results.matchups(&roster).unwrap();
    (roster, matchups)
}

fn warnings(matchups: &Matchups) -> String {
    Vec::from_iter(matchups.warnings().iter().map(|it| it.message())).join("\n")
}

/// Elf's shares against Orc and Yak and Orc's against Yak, whether they have errors, and the one warning.
#[track_caller]
fn assert_read(text: &str, expected: [f64; 3], is_sampled: bool, warning: &str) {
    let (roster, found) = matchups(text, &["Elf", "Orc", "Yak"]);
    let shares = table(&roster, &found);
    assert_eq!([shares[0][1], shares[0][2], shares[1][2]], expected, "{text}");
    assert_eq!(found.is_sampled(), is_sampled, "{text}");
    assert_eq!(
        found.warnings().len(),
        usize::from(!warning.is_empty()),
        "{text}\n{}",
        warnings(&found)
    );
    assert!(warnings(&found).contains(warning), "{text}\n{}", warnings(&found));
}

#[test]
fn a_chart_is_read_in_its_own_notation() {
    for (text, warning) in [
        (",Elf,Orc,Yak|Elf,5,6,3|Orc,4,5,5|Yak,7,5,5", ""),
        (",Elf,Orc,Yak|Elf,,60,30|Orc,40,,50|Yak,70,50,", ""),
        (",Elf,Orc,Yak|Elf,-,6-4,3–7|Orc,,-,5:5|Yak,,,-", ""),
        (",Elf,Orc,Yak|Elf,,60:40,30:70|Orc,,,50:50|Yak,,,", ""),
        (",Elf,Orc,Yak|Elf,,6/4,3/7|Orc,,,5/5|Yak,,,", ""),
        (",Elf,Orc,Yak|Elf,,,3/7|Orc,4/6,,5/5|Yak,,,", "`4/6` is read as odds of 4 to 6"),
        (",Elf,Orc,Yak|Elf,,+1,-2|Orc,,,0|Yak,,,", "`-2` is read as an edge"),
        (",Elf,Orc,Yak|Elf,0,1,-2|Orc,-1,0,0|Yak,2,0,0", "is read as an edge"),
        (",Elf,Orc,Yak|Elf,,6,3|Orc,,,5|Yak,,,", "`6` is read as a share out of ten"),
        (",Elf,Orc,Yak|Elf,,60,30|Orc,,,50|Yak,,,", "`60` is read as a percentage"),
        (
            ",Elf,Orc,Yak|Elf,,.55,.3|Orc,.35,,.4|Yak,.7,.4,",
            "the rest is counted as draws; 2 pairs",
        ),
        (",Elf,Orc,Yak|Elf,,.65,.35|Orc,.45,,.6|Yak,.75,.6,", "evened out; 3 pairs"),
        (
            "Opponent \\ Deck,Elf,Orc,Yak|Elf,,.4,.7|Orc,.6,,.5|Yak,.3,.5,",
            "its column against its row",
        ),
        ("Loss rate,Elf,Orc,Yak|Elf,,.4,.7|Orc,,,.5|Yak,,,", "its column against its row"),
        ("Deck \\ Opponent,Elf,Orc,Yak,Games|Elf,,.6,.3,9|Orc,,,.5,8|Yak,,,,7", ""),
        ("Opponent,Elf,Orc,Yak|Elf,,.6,.3|Orc,,,.5|Yak,,,", "its row against its column"),
        ("Yak,Orc,Elf,|3-7,6-4,-,Elf|5-5,-,4-6,Orc|-,5-5,7-3,Yak", ""),
        ("Elf,.5,.6,.3|Orc,.4,.5,.5|Yak,.7,.5,.5", ""),
        ("Elf,5,6,3|Orc,4,5,5|Yak,7,5,5", ""),
        ("Name,EL,OR,YK,WR|Elf,,.6,.3,.45|Orc,.4,,.5,.45|Yak,.7,.5,,.6", ""),
        ("Name,YK,EL,OR|Elf,.3,,.6|Orc,.5,.4,|Yak,,.7,.5", ""),
        ("No,Name,1,2,3,Pts|1,Elf,*,.6,.3,.9|2,Orc,.4,*,½,.9|3,Yak,.7,½,*,1.2", ""),
        (",Elf,Orc,Yak,Meta share,Win %|Elf,,.6,.3,.2,.4|Orc,,,.5,.3,.4|Yak,,,,.5,.6", ""),
        (
            ",Elf,Orc,Yak,Top Tier|Elf,,.6,.3,1|Orc,,,.5,0|Yak,,,,1",
            "`Top Tier` is taken for a summary",
        ),
        ("Deck,Opponent,Matchup|Elf,Orc,6-4|Elf,Yak,3-7|Orc,Yak,5-5", ""),
        (
            "Deck,Opponent,Win %,Opp win %|Elf,Orc,60,51|Elf,Yak,30,49|Orc,Yak,50,49",
            "not from `Opp",
        ),
        ("Deck,Opponent,Loss rate|Elf,Orc,.4|Elf,Yak,.7|Orc,Yak,.5", ""),
        ("Deck,Opponent,Opponent win %|Elf,Orc,40|Elf,Yak,70|Orc,Yak,50", ""),
        ("Deck,Opponent,Win rate,Draw rate|Elf,Orc,50%,20%|Elf,Yak,30%,0%|Orc,Yak,0%,100%", ""),
        (
            "Char 1,Char 2,P2 Win Rate,P1 Win Rate,Score|Elf,Orc,40,60,+1|Elf,Yak,70,30,-2|Orc,Yak,50,50,0",
            "not from `Score`",
        ),
    ] {
        assert_read(text, [0.6, 0.3, 0.5], false, warning);
    }
}

#[test]
fn counts_are_read_under_the_headings_that_sites_give_them() {
    for (text, warning) in [
        ("Deck,Opponent,W,L,T|Elf,Orc,5,3,2|Elf,Yak,3,7,0|Orc,Yak,0,0,4", ""),
        (
            "Deck,Opponent,Wins,Losses,Unintentional draws,Byes|Elf,Orc,5,3,2,1|Elf,Yak,3,7,0,0|Orc,Yak,1,1,4,0",
            "not from `Byes`",
        ),
        ("deck,versus,won,lost|Elf,Orc,5,1|Orc,Elf,3,1|Elf,Yak,3,7|Orc,Yak,2,2", ""),
        ("hero,villain,villain wins,hero wins|Elf,Orc,4,6|Elf,Yak,7,3|Orc,Yak,1,1", ""),
        ("Deck,Opponent,Losses,Games|Elf,Orc,4,10|Elf,Yak,7,10|Orc,Yak,1,2", ""),
        (
            "a,b,Game Wins,Game Losses,Match Wins,Match Losses,Games,Matches|Elf,Orc,7,7,3,2,14,5|Elf,Yak,9,15,3,7,24,10|Orc,Yak,3,2,1,1,5,2",
            "not from `Game Wins`",
        ),
        (
            "champion,enemy,winRate,games|Elf,Orc,80,100|Orc,Elf,45,400|Elf,Yak,30,\"1,000\"|Orc,Yak,50,2",
            "",
        ),
        ("Opponent,Deck,W-D-L|Orc,Elf,5-2-3|Yak,Elf,3-0-7|Yak,Orc,0-4-0", ""),
        ("Matchup,Games,Win %|Elf vs Orc,10,60|Elf vs. Yak,20,30|Orc vs Yak,4,50", ""),
        ("winner,loser,count|Elf,Orc,6|Orc,Elf,4|Elf,Yak,3|Yak,Elf,7|Orc,Yak,1|Yak,Orc,1", ""),
        (",Elf,Orc,Yak|Elf,,5-3-2,6-14|Orc,3-5-2,,1-1|Yak,14-6,1-1,", "count once; 3 pairs"),
        (",Elf,Orc,Yak|Elf,,12-8,3-7|Orc,,,1-1|Yak,,,", "`12-8` is read as 12 won and 8 lost"),
        (",Elf,Orc,Yak|Elf,,3/5,6/20|Orc,2/5,,1/2|Yak,14/20,1/2,", "count once; 3 pairs"),
        (",Elf,Orc,Yak|Elf,,60% (120),30% (3-7)|Orc,,,50% (n=8)|Yak,,,", ""),
        (",Elf,Orc,Yak|Elf,0,12,3|Orc,8,0,1|Yak,7,1,0", "`12` is read as a number of wins"),
        ("Wins,Elf,Orc,Yak|Elf,,\"1,200\",3|Orc,800,,5|Yak,7,5,", ""),
        (
            "Deck,Opponent,Wins,Games|Elf,Orc,6,10|Elf,Yak,3,10|Elf,Total,9,20|Orc,Yak,1,2|Orc Total,,1,2|All,Yak,4,12",
            "3 rows like this are taken for subtotals",
        ),
        ("Elf,Orc,6,10|Elf,Yak,3,10|Orc,Yak,1,2", "read as wins and games"),
    ] {
        assert_read(text, [0.6, 0.3, 0.5], true, warning);
    }
}

#[test]
fn a_row_may_be_one_game() {
    for (text, warning) in [
        (",WINNER,LOSER|0,Elf,Orc|1,Yak,Elf|2,Orc,Yak|3,Yak,Orc", ""),
        ("deck,opponent,result|Elf,Orc,W|Elf,Yak,loss|Orc,Yak,D|Orc,BYE,W", "is left out"),
        ("My Deck,Opp Deck,Won?|Elf,Orc,yes|Elf,Yak,FALSE|Orc,Yak,1|Orc,Yak,0", ""),
        ("White,Black,Result|Elf,Orc,1-0|Elf,Yak,0-1|Orc,Yak,1/2-1/2|Yak,Orc,*", "is left out"),
        (
            "date,home_team,away_team,away_score,home_score|1 May,Elf,Orc,1,2|2 May,Yak,Elf,0,3|3 May,Orc,Yak,1,1|4 May,Orc,Elf,5,4",
            "",
        ),
        (
            "winner,loser,winner_score,loser_score|Elf,Orc,68,72|Yak,Elf,70,71|Orc,Yak,1,2|Yak,Orc,3,5",
            "are not read",
        ),
        (
            "deck,opponent,result,games|Elf,Orc,W,3|Elf,Yak,L,2|Orc,Yak,W,3|Orc,Yak,L,2",
            "not from `games`",
        ),
        ("HomeTeam,AwayTeam,FTR|Elf,Orc,H|Elf,Yak,A|Orc,Yak,D", ""),
        ("Visitor,PTS,Home,PTS|Elf,100,Orc,90|Elf,80,Yak,99|Orc,70,Yak,70", ""),
        (
            "Away,Home,Score|Elf,Orc,2-1|Elf,Yak,0:3|Orc,Yak,1-1",
            "`2-1` is read as the score of one game",
        ),
        ("Home,Away,Score|Elf,Orc,6-4|Elf,Yak,3-7|Orc,Yak,5-5", "`6-4` is read as the score"),
        ("Home \\ Away,Elf,Orc,Yak|Elf,,6-4,3-7|Orc,,,5-5|Yak,,,", "is read as the score"),
        (
            "a,b,expected win rate,result|Elf,Orc,.4,W|Elf,Yak,.7,L|Orc,Yak,.2,D",
            "not from `expected",
        ),
        ("Player 1,Player 2,Winner|Elf,Orc,elf|Elf,Yak,2|Orc,Yak,Draw", ""),
        ("model_a,model_b,winner|Elf,Orc,model_a|Elf,Yak,model_b|Orc,Yak,tie (bothbad)", ""),
        ("team,opponent,goals against,goals for|Elf,Orc,0,1|Elf,Yak,2,1|Orc,Yak,0,0", ""),
        (
            "player_a,deck_a,player_b,deck_b,result|Al,Elf,Bo,Orc,W|Bo,Elf,Cy,Yak,L|Cy,Orc,Al,Yak,D",
            "not from `player_a`, `player_b`",
        ),
    ] {
        assert_read(text, [1.0, 0.0, 0.5], true, warning);
    }
}

#[test]
fn the_plainest_heading_of_a_win_rate_is_read() {
    for other in ["Opponent share", "Deck share", "Share", "%", "Overall win rate", "Score"] {
        for rate in ["Win rate", "Matchup win rate", "avg win rate"] {
            let text = format!(
                "Deck,Opponent,{other},{rate}|Elf,Orc,10%,60%|Elf,Yak,20%,30%|Orc,Yak,20%,50%"
            );
            assert_read(&text, [0.6, 0.3, 0.5], false, &format!("not from `{other}`"));
        }
    }
    for (heading, warning) in [
        ("Matchup Win Rate", ""),
        ("Overall win rate", ""),
        ("expected win rate", ""),
        ("winrate_adj", ""),
        ("p", "`p` is read as the win rate of `deck`"),
        ("Siegquote", "`Siegquote` is read as the win rate"),
        ("Deck share", "`Deck share` is read as the win rate"),
    ] {
        let text = format!("deck,opponent,{heading}|Elf,Orc,0.6|Elf,Yak,0.3|Orc,Yak,0.5");
        assert_read(&text, [0.6, 0.3, 0.5], false, warning);
    }
    for heading in ["Meta share", "% of games", "W/L ratio", "win rate delta", "p,q"] {
        let cells = if heading == "p,q" { "0.6,0.3" } else { "0.6" };
        let error = read(&format!("deck,opponent,{heading}\na,b,{cells}")).unwrap_err();
        assert!(error.contains("do not give two names and who won"), "{error}");
    }
}

#[test]
fn a_name_may_have_a_word_of_a_summary() {
    for name in ["Tier Zero", "Total War", "Average Joe", "Edge"] {
        for text in [
            format!(",A,B,{name}|A,,0.6,0.7|B,,,0.5"),
            format!(",A,B|A,,|B,0.4,|{name},0.3,0.5"),
            format!("deck,opponent,share|A,B,0.6|A,{name},0.7|B,{name},0.5"),
        ] {
            let (roster, found) = matchups(&text, &["A", "B", name]);
            assert_eq!(table(&roster, &found)[0], [0.5, 0.6, 0.7], "{text}");
        }
    }
}

#[test]
fn only_a_table_that_mirrors_itself_has_its_games_halved() {
    for (text, [wins, losses], is_halved) in [
        ("deck,opp,wins,losses|a,b,60,40|b,a,10,90", [150, 50], false),
        ("deck,opp,wins,games|a,b,60,100|b,a,10,100", [150, 50], false),
        ("deck,opp,wins,games|a,b,60,100|b,a,40,100", [60, 40], true),
        ("home,away,wins,losses|a,b,6,4|b,a,4,6", [12, 8], false),
        ("home,away,home goals,away goals|a,b,2,1|b,a,1,2", [2, 0], false),
        ("white,black,result|a,b,1-0|b,a,0-1", [2, 0], false),
        ("team,opp,goals for,goals against|a,b,2,1|b,a,0,3", [2, 0], false),
        ("team,opp,goals for,goals against|a,b,2,1|b,a,1,2", [1, 0], true),
    ] {
        let [found, plain] = [text, &format!("a,b,wins,losses|a,b,{wins},{losses}")]
            .map(|text| matchups(text, &["a", "b"]).1);
        assert_eq!(found.records(None)[0].error, plain.records(None)[0].error, "{text}");
        assert_eq!(warnings(&found).contains("count once"), is_halved, "{text}");
    }
}

#[test]
fn names_that_look_alike_are_one() {
    let text = "a,b,share|Red\u{a0}Rush,Cafe\u{301},0.6|CAFÉ,red  rush\u{200b},0.4";
    let (roster, found) = matchups(text, &["Red\u{202f}Rush", "Café"]);
    assert_eq!((table(&roster, &found)[0][1], found.warnings().len()), (0.6, 0));
    let (_, found) = matchups("winner,loser|Mr. Mime,Mr Mime", &["Mr. Mime", "Mr Mime"]);
    assert_eq!(warnings(&found), "`Mr. Mime` and `Mr Mime` are read as two entrants");
}

#[test]
fn games_that_are_told_from_both_sides_count_once() {
    let error = |rows: &str| {
        let (roster, found) = matchups(&format!("deck,versus,won,lost|{rows}"), &["a", "b"]);
        assert_eq!(table(&roster, &found)[0][1], 0.6);
        found.records(None)[0].error
    };
    assert_eq!(error("a,b,60,40|b,a,40,60"), error("a,b,60,40"));
    assert_eq!(error("a,b,70,30|b,a,30,20"), error("a,b,90,60"));
    assert!(error("a,b,90,60") < error("a,b,60,40"));
}

#[test]
fn a_pair_that_never_met_gets_the_share_that_the_strengths_give() {
    // The strengths are 8, 4, 2 and 1.
    let chain = "a,b,wins,losses|w,x,200000,100000|x,y,200000,100000|y,z,200000,100000";
    let (roster, found) = matchups(chain, &["w", "x", "y", "z"]);
    let [w, x, y, z] = ["w", "x", "y", "z"].map(|name| roster.find(name).unwrap());
    assert!((found.share(w, y) - 0.8).abs() < 1e-4 && (found.share(z, w) - 1.0 / 9.0).abs() < 1e-4);
    assert!(found.is_estimated(y, w) && !found.is_sure(w, y) && found.is_sure(w, x));
    let record = found.records(None)[0];
    assert_eq!((record.wins, record.estimated, record.unsure), (1, 2, 0));
    assert!(
        warnings(&found).starts_with("3 of 6 pairs never met") && found.dominated().count() == 0
    );

    let (roster, found) = matchups("winner,loser|w,x|w,x|x,y|u,v", &["w", "x", "y", "u", "v"]);
    let [w, y, u] = ["w", "y", "u"].map(|name| roster.find(name).unwrap());
    assert!((0.6..0.95).contains(&found.share(w, y)), "one who never lost is not sure to win");
    assert_eq!(found.bounds(w, u), [0.0, 1.0]);
    assert!(warnings(&found).contains("no chain of games links 6 of those pairs"));
}

#[test]
fn a_long_ladder_of_clean_sweeps_keeps_its_order() {
    let rows = String::from_iter((0..120).map(|at| format!("e{at},e{},100000,0\n", at + 1)));
    let results = Results::parse(format!("a,b,wins,losses\n{rows}")).unwrap();
    let ranking = results.matchups(results.roster()).unwrap().ranking();
    assert!(ranking[0].species.index() < 20 && ranking[120].species.index() > 100, "{ranking:?}");
    assert!(ranking.iter().all(|record| record.error.is_finite()));
}

#[test]
fn luck_among_equals_gives_a_verdict_at_most_once_in_twenty() {
    const TRIALS: usize = 200;
    let (mut random, names) = (Rng::with_seed(1), ["w", "x", "y", "z"]);
    for (size, games) in [(2, 1), (2, 6), (2, 100), (4, 1), (4, 8), (4, 100)] {
        let mut table = || {
            let pairs = (0..size).flat_map(|a| (0..a).map(move |b| (names[a], names[b])));
            let mut wins = || (0..games).filter(|_| random.bool()).count();
            let rows =
                String::from_iter(pairs.map(|(a, b)| format!("|{a},{b},{},{games}", wins())));
            matchups(&format!("a,b,wins,games{rows}"), &names[..size])
        };
        let mut claims = [0; 4];
        for _ in 0..TRIALS {
            let ((roster, old), (_, new)) = (table(), table());
            let (ranking, first) = (old.ranking(), roster.find("w").unwrap());
            claims[0] += usize::from(ranking[1..].iter().all(|it| it.is_apart_from(&ranking[0])));
            claims[1] += usize::from(old.counters(first).iter().any(|&it| old.is_sure(it, first)));
            claims[2] += old.dominated().take(1).count();
            claims[3] += Comparison::new([&roster; 2], [Ok([old, new])], 1).unwrap().flips.len();
        }
        assert!(claims.iter().all(|&count| 20 * count <= TRIALS), "{size}, {games}: {claims:?}");
    }
}

#[test]
fn one_sure_lead_is_no_dominance_while_the_other_matchups_are_barely_known() {
    let dominated = |games: u32| {
        let (won, lost) = (games * 7 / 10, games * 4 / 10);
        let text = format!("a,b,wins,games|x,y,900,1000|x,z,{won},{games}|y,z,{lost},{games}");
        let (roster, found) = matchups(&text, &["x", "y", "z"]);
        found.dominators(roster.find("y").unwrap()).any(|it| roster.name(it.by) == "x")
    };
    assert_eq!([dominated(10), dominated(1000)], [false, true]);
}

#[test]
fn every_layout_gives_the_same_shares() {
    for text in [
        "a,b,0.6\na,c,0.25\nb,c,0.5",
        "A,B,share\na,b,0.6\nc,a,0.75\nb,c,0.5\nb,a,0.4\na,a,1",
        "Season 3\n\nDeck;Against;Win rate\na;b;0,6\n;;\nA;C;25%\nb;c;0,5\n",
        "opponent,win %,deck\nb,60,a\nc,25,a\nc,50,b",
        "a,b,6,10\na,c,1,4\nb,c,2,4",
        "week,games,deck,opponent,wins\n,-,,,-\nw1,4,a,b,1\nw2,6,a,b,5\nw1,4,a,c,1\nw1,\"2,000\",b,c,\"1,000\"\nTotal,2014,,,1007",
        "one,two,wins,draws,losses\na,b,5,2,3\na,c,1,0,3\nb,c,0,4,0",
        ",a,b,c\na,0.5,0.6,0.25\nb,0.4,0.5,0.5\nc,0.75,0.5,0.5",
        "vs\tc\tb\ta\tAverage\na\t25%\t60%\t-\t42%\nb\t50%\t-\t\t45%\nc\t-\t\t\t62%",
        "c,b,a,deck\n0.25,0.6,0.5,a\n0.5,0.5,0.4,b\n0.5,0.5,0.75,c",
        ",a,b,c,notes\na,,0.6,0.25,new\nb,,,0.5,\nc,,,,old",
        "Win %,a,b,c\na,x,60,25\nb,40,x,50\nc,75,50,x",
        "a,b,c\na,0.5,0.6,0.25\nb,0.4,0.5,0.5\nc,0.75,0.5,0.5",
    ] {
        assert_eq!(
            read(text).unwrap(),
            [[0.5, 0.6, 0.25], [0.4, 0.5, 0.5], [0.75, 0.5, 0.5]],
            "{text}"
        );
    }
    assert_eq!(read("a,b,0.63\nb,a,0.38\na,c,1\nb,c,0").unwrap()[0][1], 0.625);
}

#[test]
fn a_slip_is_reported_with_its_pair_or_its_place() {
    for (text, message) in [
        (
            "x,y,Pick rate\na,b,0.6\na,c,0.2",
            ":1:5: error: expected a table of results, but `x`, `y`, `Pick rate`",
        ),
        ("deck,opp,wins first,wins second\na,b,1,2\na,c,1,1", "do not give two names and who won"),
        ("x,y,share\na,b,0.6\na,b,0.7\na,c,1", "`a` has two shares against `b`: 0.6 and 0.7"),
        ("x,y,share\na,b,-0.2\na,c,1", "is `-0.2`, not from 0 to 1"),
        ("p1,p2,winner\na,b,c\na,c,a", ":2:5: error: expected `a`, `b` or `draw`, not `c`"),
        ("p1,p2,score1,score2\na,b,\"1,200\",900\na,c,1,0", "for thousands"),
        (",a,b,c\na,,2026-06-04,4-Jun\nb,,,5-5\nc,,,", "turns 6-4 into a date"),
        ("x,A,B,Q\naa,,.5,.5\nbb,.5,,.5\ncc,.5,.5,", "`cc` has no column, and `Q` has no row"),
        ("a,b,0.6\nb,a,0.5\na,c,1\nb,c,1", ":1:5: error: `a` has 0.6 against `b`, and `b` has 0.5"),
        ("a,b,60\na,c,1\nb,c,1", "write a percentage with its sign"),
        ("x,y,share\na,b,good\na,c,1\nb,c,1", ":2:5: error: expected a share"),
        ("x,y,wins,games\na,b,11,10\na,c,1,1\nb,c,1,1", "counts 11 results in 10 games"),
        ("x,y,wins\na,b,1\na,c,1\nb,c,1", "expected a table of results"),
        ("x,y,W,L\na,b,n/a,3\na,c,1,1", "expected a number of games, not `n/a`"),
        ("x,y,share\na,,1\na,c,1\nb,c,1", "needs two names"),
        (
            ",a,b,c\naa,0.5,0.6,0.2\nb,0.4,0.5,0.5\nc,0.8,0.5,0.5",
            "`aa` has no column, and `a` has no row",
        ),
        ("", "expected a table of results"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(message), "{text}\n{error}");
    }
}
