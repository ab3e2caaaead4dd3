//! Rosters with any columns, and `--where`.

use ludolog::balance::changes;
use ludolog::facts::{Facts, Roster};

/// Each cell as `name.column=value`.
pub fn cells(roster: &Roster) -> Vec<String> {
    let cell = |(id, column)| {
        let value = roster.stat(id, column).map(|number| number.to_string());
        let value = value.or_else(|| roster.tag(id, column).map(|text| format!("{text:?}")))?;
        Some(format!("{}.{column}={value}", roster.name(id)))
    };
    let all = roster.ids().flat_map(|id| roster.column_names().map(move |column| (id, column)));
    let mut all = Vec::from_iter(all.filter_map(cell));
    all.sort();
    all
}

#[test]
fn a_roster_needs_only_names_and_keeps_every_column() {
    for text in [
        "Card,Sp. Atk,Crit,Kind\nMax,3,0.125,3/4\nImp,,0.5,None",
        "My cards\n\nsp atk;Card name;CRIT;kind\n3;Max;0,125;3/4\n;;;\n-;Imp;50%;None\n3;Total;;",
        "Who\tSpAtk\tCrit\tKind\nMax\t3.0\t0.125\t3/4\nSmall ones\nImp\tn/a\t.5\tNone",
    ] {
        let roster = Roster::parse(text).unwrap();
        let expected = [
            "Imp.crit=0.5",
            "Imp.kind=\"None\"",
            "Max.crit=0.125",
            "Max.kind=\"3/4\"",
            "Max.sp_atk=3",
        ];
        assert_eq!(cells(&roster), expected, "{text}");
        assert_eq!(cells(&Roster::parse(roster.to_ron()).unwrap()), expected);
        assert!(roster.facts().is_err() && Facts::parse(roster.to_ron()).is_err());
    }
    assert_eq!(Roster::parse("name\nrock\npaper").unwrap().names(), ["rock", "paper"]);
    let forms = Roster::parse("name,form,power\nImp,,1\nImp,Gold,2").unwrap();
    assert_eq!(forms.names(), ["Imp", "Imp (Gold)"]);
    assert!(Roster::parse("name,power\nImp,1\nImp,2").unwrap_err().to_string().contains("twice"));
}

#[test]
fn a_number_that_could_be_two_is_not_guessed() {
    let cost = |text: &str| {
        let roster = Roster::parse(text).unwrap();
        (roster.stat(roster.find("a").unwrap(), "cost"), roster.warnings().len())
    };
    assert_eq!(cost("name,cost\na,\"1,250\"\nb,3"), (None, 1));
    assert_eq!(cost("name;cost\na;1.250\nb;3"), (None, 1));
    assert_eq!(cost("name;cost\na;1.250\nb;0,5"), (Some(1250.0), 0));
    assert_eq!(cost("name,cost\na,1.250\nb,3"), (Some(1.25), 0));
}

#[test]
fn columns_survive_ron_and_version_1_is_written_where_it_is_enough() {
    let sheet =
        "Name,Type 1,Type 2,HP,Atk,Defense,Speed\nImp,Fire,,9,7,4,80\nFern,Grass,Bug,8,6,5,";
    let (mut roster, facts) = (Roster::parse(sheet).unwrap(), Facts::parse(sheet).unwrap());
    for ron in [roster.to_ron(), facts.to_ron()] {
        assert!(ron.contains("version: 2"));
        assert_eq!(cells(&Roster::parse(&*ron).unwrap()), cells(&roster));
        assert_eq!(Facts::parse(ron).unwrap(), facts);
    }
    assert!(Facts::classic().to_ron().contains("version: 2"));
    let (old, imp) = (roster.clone(), roster.find("imp").unwrap());
    roster.set_stat(imp, "attack", 70.0).unwrap();
    assert_eq!(
        (roster.stat(imp, "atk"), roster.facts().unwrap()[imp].stats.attack),
        (Some(70.0), 70)
    );
    assert_eq!(
        Vec::from_iter(changes(&old, &roster).into_iter().map(|change| change.column)),
        ["atk"]
    );
}

#[test]
fn conditions_choose_by_any_column() {
    let national = Roster::from(Facts::national());
    let kept = |conditions: &[&str]| {
        let conditions = Vec::from_iter(conditions.iter().map(|text| text.parse().unwrap()));
        national.filter(&conditions).map_err(|error| error.to_string())
    };
    assert_eq!(kept(&["generation<=3"]).unwrap().names().len(), 386);
    assert_eq!(
        kept(&["Generation = 1", "type=Ghost|dragon", "Sp. Atk >= 100", "type_2!="])
            .unwrap()
            .names(),
        ["gastly", "haunter", "gengar", "dragonite"]
    );
    let facts = kept(&["generation=1", "name!=ivysaur"]).unwrap().facts().unwrap();
    assert_eq!(facts.species().len(), 150);
    assert_eq!(facts[facts.evolutions()[0].from].name, "charmander");
    assert!(facts.find_trainer("ash").is_err() && facts.find_trainer("brock").is_ok());
    for (condition, message) in [
        ("sped>1", "`speed`"),
        ("type!=fier", "`fire`"),
        ("speed>999", "no entrant"),
        ("type<3", "numbers"),
    ] {
        assert!(kept(&[condition]).unwrap_err().contains(message), "{condition}");
    }
}
