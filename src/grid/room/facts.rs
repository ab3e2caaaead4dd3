//! Reads a room from `grid_size`, `player`, `obstacle` and `enemy` facts.

use super::{Draft, Layout, Mistakes, Pos, visibility};
use crate::term::{self, Term, TermKind};
use crate::{Result, Source};

const FORMS: [(&str, &str); 4] = [
    ("grid_size", "`grid_size(WIDTH, HEIGHT).`"),
    ("player", "`player(pos(X, Y)).` or `player(pos(X, Y), VISIBILITY).`"),
    ("obstacle", "`obstacle(pos(X, Y)).`"),
    ("enemy", "`enemy(ID, pos(X, Y)).`"),
];

pub(super) fn read(draft: &mut Draft, mistakes: &mut Mistakes) -> Result<()> {
    let source = mistakes.source;
    let (clauses, unreadable) = term::read(source);
    let whole = unreadable.is_empty();
    unreadable.into_iter().try_for_each(|mistake| mistakes.add(mistake))?;
    for clause in clauses.iter().filter(|clause| clause.as_directive().is_none()) {
        fact(draft, source, clause).or_else(|error| mistakes.add(error.at(source, clause.span)))?;
    }
    // A clause that could not be read may be the very one that seems to be missing.
    if !whole && (draft.sizes.is_empty() || draft.players.is_empty()) {
        mistakes.check()?;
    }
    Ok(())
}

fn fact(draft: &mut Draft, source: &Source, clause: &Term) -> Result<()> {
    let Some((name, args)) = clause.as_atom() else {
        return Err(source.error(clause.span, "a room holds only plain facts").into());
    };
    match name {
        "grid_size" => draft.sizes.push((None, clause.span)),
        "player" => draft.players.push((None, clause.span)),
        _ => {}
    }
    match (name, args) {
        ("grid_size", [width, height]) => {
            let layout = Layout::new(whole(source, width)?, whole(source, height)?)?;
            *draft.sizes.last_mut().expect("just pushed") = (Some(layout), clause.span);
        }
        ("player", [at, sight @ ..]) if sight.len() <= 1 => {
            *draft.players.last_mut().expect("just pushed") = (Some(pos(source, at)?), at.span);
            if let [sight] = sight {
                let limit = visibility(whole(source, sight)?);
                draft.visibility = Some(limit.map_err(|error| error.at(source, sight.span))?);
            }
        }
        ("obstacle", [at]) => draft.obstacles.push((pos(source, at)?, at.span)),
        ("enemy", [id, at]) => {
            let value = id.to_value(source)?;
            let name = value.as_symbol().map_or_else(|| value.to_string(), str::to_owned);
            draft.enemies.push(((name, id.span), (pos(source, at)?, at.span)));
        }
        _ => {
            let error = format!("a room has no fact `{name}/{}`", args.len());
            let error = source.error(clause.span, error);
            let meant = term::nearest(name, FORMS.map(|(name, _)| name));
            return Err(match FORMS.iter().find(|(name, _)| Some(*name) == meant) {
                Some((_, form)) => error.help(format!("write {form}")),
                None => error.help("its facts are `grid_size`, `player`, `obstacle` and `enemy`"),
            }
            .into());
        }
    }
    Ok(())
}

fn pos(source: &Source, term: &Term) -> Result<Pos> {
    match term.as_atom() {
        Some(("pos", [x, y])) => Pos::checked(whole(source, x)?, whole(source, y)?),
        _ => Err(source.error(term.span, "expected a position such as `pos(1, 2)`").into()),
    }
}

fn whole(source: &Source, term: &Term) -> Result<i64> {
    match term.kind {
        TermKind::Int(int) => Ok(int),
        _ => Err(source.error(term.span, "expected a whole number").into()),
    }
}
