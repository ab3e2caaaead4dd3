//! Rules that make a game of any timed program. They are text, which the model does not read.

use super::{pick, row};
use crate::model::tree::{LINE, Program, Relation, Role, Term, Type};
use fastrand::Rng;

/// Rules by which moves and rolls add, remove and write facts. The board shows every timed fact, and
/// some of them decide the moves, the odds, the script, the cascades, the end and the scores.
pub fn moves(rng: &mut Rng, program: &Program, is_hidden: bool) -> String {
    let mut text = ":- dynamic does[n]/2, show[n]/3, over[n]/0, prefer[n]/3, chance[n]/3.\n\
        legal[n](you, wait).  waited[n] :- does[n](you, wait).  score[n](you, 1) :- waited[n].\n"
        .to_owned();
    if is_hidden {
        text += ":- hidden.  sees[n](you, Roll) :- does[n](die, Roll).\n";
    }
    let rival = pick(rng, &["you", "you", "you", "foe"]);
    let timed = program.relations.iter().enumerate().filter(|(_, it)| it.timed && it.is_listed());
    for (id, relation) in timed {
        let subject = Subject { program, id, relation };
        text += &subject.readers(rng, is_hidden);
        // A fact from elsewhere would have a line derived afresh in every tick.
        if relation.mark.is_some() || relation.name == LINE {
            continue;
        }
        for number in 0..rng.usize(..3) {
            let (who, what) = (pick(rng, &["you", rival, "die"]), format!("put({id}, {number})"));
            let row = row(rng, program, id).into_iter().map(|it| Term::Constant(it).to_string());
            let not = if relation.role == Role::State && rng.u32(..3) == 0 { "!" } else { "" };
            text += &format!(
                "{not}{} :- does[n]({who}, {what}).\n",
                program.atom(id, "n", &Vec::from_iter(row))
            );
            text += &match who {
                "die" => {
                    format!("chance[n](die, {what}, {}).  chance[n](die, none, 2).\n", number + 1)
                }
                _ => format!("legal[n]({who}, {what}).\n"),
            };
        }
        if rng.u32(..6) < if relation.role == Role::State { 4 } else { 1 } {
            text += &subject.crowd(rng).unwrap_or_default();
        }
    }
    text
}

/// A timed relation that has a listing.
struct Subject<'a> {
    program: &'a Program,
    id: usize,
    relation: &'a Relation,
}

impl Subject<'_> {
    fn variables(&self) -> Vec<String> {
        (0..self.relation.arity).map(|at| format!("A{at}")).collect()
    }

    fn atom(&self, tick: &str) -> String {
        self.program.atom(self.id, tick, &self.variables())
    }

    fn readers(&self, rng: &mut Rng, is_hidden: bool) -> String {
        let (id, atom, fact) =
            (self.id, self.atom("n"), format!("[{}]", self.variables().join(", ")));
        let (saw, count) = (format!("saw({id}, {fact})"), format!("K = count : {{ {atom} }}"));
        let other = match rng.u32(..14) {
            0 if self.relation.role == Role::State => {
                format!("legal[n](you, {saw}) :- {atom}.  !{atom} :- does[n](you, {saw}).\n")
            }
            0 | 1 => format!("legal[n](you, {saw}) :- {atom}.\n"),
            2 => format!("prefer[n](you, wait, K) :- {count}.\n"),
            3 => format!("score[n](other{id}, K) :- {count}.\n"),
            4 => format!("over[n] :- waited[n], waited[n-1], {atom}.\n"),
            5 => format!("show[n]({id}, 1, {fact}) :- {}.\n", self.atom("n-1")),
            6 => format!("chance[n](die, odds({id}), K) :- {count}.\n"),
            7 => format!(":- settle does[n](you, _), {atom}.\n"),
            8..12 if is_hidden => format!("sees[n](you, {saw}) :- {atom}.\n"),
            _ => String::new(),
        };
        format!("show[n]({id}, 0, {fact}) :- {atom}.\n{other}")
    }

    /// Moves that write, remove and add to many rows at once, if its key has room for them. Compiled
    /// ticks index a table, and join only its new rows, only where it is that large.
    fn crowd(&self, rng: &mut Rng) -> Option<String> {
        let Self { program, id, relation } = *self;
        let key = relation.key.unwrap_or(relation.arity);
        let kind = |at: usize| relation.types.get(at).copied().unwrap_or(Type::Any);
        let is_narrow = |at: usize| matches!(kind(at), Type::Range | Type::OneOf);
        let cell: &[_] = match Vec::from_iter((0..key).filter(|&at| !is_narrow(at)))[..] {
            [] => return None,
            [only] => &[(only, "I")],
            [x, y, ..] => &[(x, "I mod 4"), (y, "I // 4")],
        };
        let column = |at: usize| match (kind(at), cell.iter().find(|part| part.0 == at)) {
            (Type::Symbol, _) => "\"s{I}\"",
            (_, Some(part)) => part.1,
            (Type::OneOf, _) => "I mod 2 * 2",
            (Type::Range, _) => "K mod 2",
            _ => pick(rng, &["1", "I mod 3", "K + I mod 2"]),
        };
        let head = program.atom(
            id,
            "n",
            &Vec::from_iter((0..relation.arity).map(column).map(str::to_owned)),
        );
        let mut text = format!(
            "legal[n](you, fill({id}, K)) :- between(0, 2, K).\n\
             {head} :- does[n](you, fill({id}, K)), between(5 * K, 5 * K + {}, I).\n",
            rng.u32(4..10)
        );
        if relation.role != Role::State {
            return Some(text);
        }
        let (before, variables) = (self.atom("n-1"), self.variables());
        let test = format!("{} {}", pick(rng, &variables), pick(rng, &["> 0", "\\= 1", "< 9"]));
        text += &format!("legal[n](you, drain({id})).\n");
        text += &format!("!{} :- does[n](you, drain({id})), {before}, {test}.\n", self.atom("n"));
        if relation.value_type().is_some_and(|kind| kind != Type::Symbol) && !is_narrow(key) {
            let (counter, sign) =
                (program.atom(id, "n", &variables[..key]), pick(rng, &["+", "-"]));
            text += &format!("legal[n](you, bump({id})).\n");
            text += &format!("{counter} {sign}= 1 :- does[n](you, bump({id})), {before}.\n");
        }
        Some(text)
    }
}
