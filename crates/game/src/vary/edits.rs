//! Finds the facts that vary, and puts values into them.

use super::axis::{Axis, Role};
use crate::lang::World;
use crate::setup::{Game, Host};
use crate::{Diagnostic, Error, Result, Value};

/// A fact that varies, as the game has it. Of one that the host answers, only the other columns are known.
#[derive(PartialEq)]
struct Original {
    name: String,
    row: Vec<Value>,
    is_hosted: bool,
}

/// One step from a game as it is stated to another design.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub enum Change {
    /// One column of a fact gets a value.
    Cell { relation: String, row: Vec<Value>, column: usize, new: Value },
    /// The host answers with this fact.
    Hosted(Value),
    /// The rules gain this clause.
    Added(String),
}

pub struct Edits {
    facts: Vec<Original>,
    /// For each axis, the place of its fact and its column.
    cells: Vec<(usize, usize)>,
}

impl Edits {
    pub fn new(world: &World, host: Option<&Host>, axes: &[Axis]) -> Result<Self> {
        let (mut facts, mut cells) = (Vec::new(), Vec::new());
        for (axis, (fact, column)) in
            axes.iter().zip(Error::all(axes.iter().map(|it| original(world, host, it)))?)
        {
            let at = facts.iter().position(|other| *other == fact).unwrap_or(facts.len());
            if cells.contains(&(at, column)) {
                let error = Diagnostic::error(format!("`{}` is varied twice", axis.spelt("_")));
                return Err(error.help("give all its values in one list").into());
            } else if at == facts.len() {
                facts.push(fact);
            }
            cells.push((at, column));
        }
        Ok(Self { facts, cells })
    }

    fn rows(&self, values: &[Value]) -> Vec<Vec<Value>> {
        let mut rows = Vec::from_iter(self.facts.iter().map(|fact| fact.row.clone()));
        self.cells
            .iter()
            .zip(values)
            .for_each(|(&(at, column), value)| rows[at][column] = value.clone());
        rows
    }

    /// The whole facts, with a value for each axis.
    pub fn facts(&self, values: &[Value]) -> Vec<Value> {
        self.facts
            .iter()
            .zip(self.rows(values))
            .map(|(fact, row)| Value::compound(&fact.name, row))
            .collect()
    }

    /// The same as lines of a rule file. A fact that the host answers cannot be stated, so it is a comment.
    pub fn clauses(&self, game: &Game, values: &[Value]) -> Vec<String> {
        let clause = |(fact, row): (&Original, Vec<Value>)| {
            let is_state = game
                .world()
                .program()
                .find(&fact.name, row.len())
                .is_some_and(|it| it.1.is_state());
            let (name, row) = (
                Value::from(&*fact.name),
                Vec::from_iter(row.iter().map(Value::to_string)).join(", "),
            );
            match () {
                () if fact.is_hosted => format!("% In the roster: {name}({row})."),
                () if is_state => format!("{name}[0]({row})."),
                () => format!("{name}({row})."),
            }
        };
        self.facts.iter().zip(self.rows(values)).map(clause).collect()
    }

    /// The same as a change for each axis.
    pub fn changes(&self, values: &[Value]) -> Vec<Change> {
        let facts = self.facts(values);
        let change = |(&(at, column), new): (&(usize, usize), &Value)| match &self.facts[at] {
            Original { is_hosted: true, .. } => Change::Hosted(facts[at].clone()),
            Original { name, row, .. } => {
                Change::Cell { relation: name.clone(), row: row.clone(), column, new: new.clone() }
            }
        };
        self.cells.iter().zip(values).map(change).collect()
    }

    /// A copy of the world with those facts.
    pub fn world(&self, world: &World, host: Option<&Host>, values: &[Value]) -> Result<World> {
        let mut world = world.clone();
        let hosted = self.facts.iter().zip(self.facts(values)).filter(|it| it.0.is_hosted);
        let hosted = Vec::from_iter(hosted.map(|it| it.1));
        if let Some(host) = host.filter(|_| !hosted.is_empty()) {
            world.set_program(&host(&hosted)?)?;
        }
        let stated =
            Vec::from_iter(self.facts.iter().zip(self.rows(values)).filter(|it| !it.0.is_hosted));
        // One fact may become what another was.
        for (Original { name, row, .. }, _) in &stated {
            let relation = format!("{name}/{}", row.len());
            if !world.remove(&relation, row)? && !world.program().relation(&relation)?.is_state() {
                let fact = Value::compound(name, row.iter().cloned());
                let error =
                    Diagnostic::error(format!("`{fact}` is derived by a rule, so it cannot vary"));
                return Err(error.help("vary a fact that the rule reads").into());
            }
        }
        for (fact, row) in stated {
            world.insert(&format!("{}/{}", fact.name, row.len()), row)?;
        }
        Ok(world)
    }
}

/// The one fact of a game that an axis stands for, and the column that varies.
fn original(world: &World, host: Option<&Host>, axis: &Axis) -> Result<(Original, usize)> {
    let (mut world, name, shown) = (world.clone(), axis.name.clone(), axis.spelt("_"));
    let columns = axis.columns(&world)?;
    let relation = format!("{name}/{}", columns.len());
    let column = columns.iter().position(|role| *role == Role::Varies).expect("one varies");
    if world.program().is_hosted(&name, columns.len()) {
        let row = columns.into_iter().map(|role| match role {
            Role::Given(value) => Some(value),
            Role::Varies => Some("_".into()),
            Role::Stays => None,
        });
        let error =
            Diagnostic::error(format!("the host answers `{relation}`, so `{shown}` cannot vary"));
        return match (row.collect(), host) {
            (Some(row), Some(_)) => Ok((Original { name, row, is_hosted: true }, column)),
            (None, Some(_)) => Err(error
                .help("write each of its arguments, as in `stat(imp, power, 5..7)`")
                .into()),
            (_, None) => {
                Err(error.help_host("for the cells of a roster, use `Loader::varying`").into())
            }
        };
    }
    let signature = world.program().relation(&relation)?;
    if signature.is_timed() && !signature.is_state() {
        let error = Diagnostic::error(format!("`{relation}` has ticks, and is not state"));
        return Err(error.help("state the value in a fact without a tick, and vary that").into());
    }
    // The game as it stands may break a declaration that its variants keep.
    let is_state = signature.is_state();
    world.settings_mut().lenient = true;
    if is_state && world.tick().is_none() {
        world.step()?;
    }
    let same = |(role, value): (&Role, &Value)| match role {
        Role::Given(own) => {
            own == value || own.as_number().is_some_and(|n| Some(n) == value.as_number())
        }
        _ => true,
    };
    let (mut rows, mut found) = (world.facts::<()>(&relation)?, Vec::new());
    while let Some(row) = rows.next_row() {
        if columns.iter().zip(row).all(same) {
            found.push(row.to_vec());
        }
    }
    match found.len() {
        1 => Ok((Original { name, row: found.remove(0), is_hosted: false }, column)),
        0 => Err(Error::input(format!("no fact matches `{shown}`, so there is none to vary"))),
        count => Err(Error::input(format!("{count} facts match `{shown}`; only one can vary"))),
    }
}
