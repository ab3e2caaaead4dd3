//! The options `players` and `others`: how each player chooses.

use super::options::{Options, read};
use super::value_of;
use crate::game::{Game, Player, Policy};
use crate::table::{Header, Table};
use crate::{Error, Result, Source, Value};
use serde_json::{Map, Value as Json, json};

/// The players who are named, all others, and the policies that either refer to.
pub(super) type Seats = (Vec<(Value, Player)>, Option<Player>, Vec<Policy>);

/// A policy's file comes from where those of the rules do.
pub(super) fn take(options: &mut Options, game: &Game) -> Result<Seats> {
    let mut policies = Vec::new();
    let (players, others) = match (options.take("players")?, options.take("others")?) {
        (Some(all @ Json::String(_)), None) => (Map::new(), Some(all)),
        (players, others) => (players.map_or(Ok(Map::new()), |it| read("players", it))?, others),
    };
    let mut kind = |kind: Json| {
        policies.push(match kind {
            Json::String(text) => match text.strip_prefix("policy:") {
                Some(file) => read_policy(Source::read(game.world().program().input(file))?)?,
                None => return text.parse(),
            },
            table => policy_of(&table)?,
        });
        Ok(Player::Policy(policies.len() - 1))
    };
    let players =
        Error::all(players.into_iter().map(|(who, how)| Ok((value_of(&who), kind(how)?))))?;
    Ok((players, others.map(kind).transpose()?, policies))
}

/// A policy as `solve` hands it out, and as a player takes it.
pub(super) fn policy_json(policy: &Policy) -> Json {
    json!({ "columns": policy.columns(), "rows": Vec::from_iter(policy.rows().map(Vec::from_iter)) })
}

fn policy_of(table: &Json) -> Result<Policy> {
    let rows = table["rows"].as_array().ok_or_else(|| {
        Error::input("a player is a text such as `search:100`, or the `policy` that `solve` gave")
    })?;
    let columns: Vec<String> = read("columns", table["columns"].clone())?;
    let rows = rows.iter().map(|row| read("rows", row.clone())).collect::<Result<Vec<_>>>()?;
    Policy::new("policy", &columns, rows)
}

/// The policy in a file.
pub fn read_policy(source: Source) -> Result<Policy> {
    let name = source.name().to_owned();
    let (table, mut rows) = (Table::of_any_name(source, Header::Present)?, Vec::new());
    // Wrong headings make every row look wrong.
    Policy::new(&name, table.header(), [])?;
    table.for_each_text_row(|row| rows.push(row))?;
    Policy::new(&name, table.header(), rows)
}
