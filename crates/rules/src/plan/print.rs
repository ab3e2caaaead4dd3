//! Shows a plan, one op a line. `{X}` is a whole set of values for `X`.

use super::{Op, Plan, Put};
use crate::catalog::{Catalog, Role};
use crate::rule::{Atom, Clause, Comparison, Expr, Reg, Rule, Shape, TICK};
use crate::store::{Route, Values};

struct Printer<'a> {
    plan: &'a Plan,
    head: &'a Atom,
    clause: &'a Clause,
    catalog: &'a Catalog,
    values: &'a Values,
}

impl Plan {
    pub fn show(&self, rule: &Rule, catalog: &Catalog, values: &Values, indent: usize) -> String {
        let printer =
            Printer { plan: self, head: &rule.head, clause: &rule.clause, catalog, values };
        printer.ops(&self.ops, indent)
    }
}

impl Printer<'_> {
    fn reg(&self, reg: Reg) -> String {
        match &self.clause.registers[reg].name {
            Some(name) => name.clone(),
            None if reg == TICK => "n".to_owned(),
            None if self.clause.is_constant(reg) => {
                self.values.export(self.clause.initial[reg]).to_string()
            }
            None => format!("${reg}"),
        }
    }

    fn list(&self, regs: impl IntoIterator<Item = Reg>) -> String {
        regs.into_iter().map(|reg| self.reg(reg)).collect::<Vec<_>>().join(", ")
    }

    fn atom(&self, atom: &Atom, set: Option<usize>) -> String {
        let relation = &self.catalog.relations[atom.relation];
        let tick = match relation.earlier {
            Some((_, lag)) => format!("[n-{lag}]"),
            None if relation.is_timed() => "[n]".to_owned(),
            None => String::new(),
        };
        let arg = |(at, &reg)| {
            if set == Some(at) { format!("{{{}}}", self.reg(reg)) } else { self.reg(reg) }
        };
        let args = atom.args.iter().enumerate().map(arg).collect::<Vec<_>>().join(", ");
        let part = match relation.role {
            Role::Part(state) => self.catalog.relations[state].parts().map(|parts| {
                let names = [
                    (parts.written, "written "),
                    (parts.removed, "removed "),
                    (parts.touched, "edited "),
                ];
                names.iter().find(|(id, _)| *id == atom.relation).map_or("added ", |found| found.1)
            }),
            Role::Total(_) if relation.columns.is_empty() => Some("total "),
            Role::Total(_) => Some("summed "),
            _ => None,
        };
        format!(
            "{}{}{tick}{}",
            part.unwrap_or_default(),
            relation.name,
            if relation.arity == 0 { String::new() } else { format!("({args})") }
        )
    }

    fn read(&self, read: usize) -> String {
        let read = &self.plan.reads[read];
        let leaf = if let Route::Leaf(leaf) = read.route { Some(leaf) } else { None };
        format!("{}{}", if read.delta { "new " } else { "" }, self.atom(&read.atom, leaf))
    }

    fn expr(&self, expr: &Expr) -> String {
        match expr {
            Expr::Reg(reg) => self.reg(*reg),
            Expr::Unary(operator, operand) => {
                format!("{}({})", operator.name(), self.expr(operand))
            }
            Expr::Fit(column, value) => format!("{} as {}", self.expr(value), column.written),
            Expr::Binary(operator, sides) => {
                format!("({} {} {})", self.expr(&sides[0]), operator.name(), self.expr(&sides[1]))
            }
        }
    }

    fn structure(&self, shape: Shape, parts: &[Reg]) -> String {
        match (shape, parts) {
            (Shape::List, [items @ .., tail]) => {
                format!("[{} | {}]", self.list(items.to_vec()), self.reg(*tail))
            }
            (Shape::Compound(name), _) => {
                format!("{}({})", self.values.export(name), self.list(parts.to_vec()))
            }
            _ => format!("<{}>", self.list(parts.to_vec())),
        }
    }

    fn put(&self, put: Put, value: &str) -> String {
        format!("{} {} = {value}", if put.test { "test" } else { "let" }, self.reg(put.reg))
    }

    fn ops(&self, ops: &[Op], indent: usize) -> String {
        let mut text = String::new();
        let mut ops = ops.iter();
        while let Some(op) = ops.next() {
            if let Op::Narrow(narrow) = op {
                ops.nth(narrow.plain - 1);
            }
            let Some(line) = self.op(op) else { continue };
            text += &format!("{:indent$}{line}\n", "");
            if let Op::Skip(count) = op {
                ops.nth(count - 1);
            }
            let choices = match op {
                Op::Exists { choices, .. } => &choices[..],
                Op::Aggregate(aggregation) => &aggregation.choices,
                _ => &[],
            };
            let shown: Vec<_> = choices.iter().map(|choice| self.ops(choice, indent + 2)).collect();
            text += &shown.join(&format!("{:indent$}or\n", ""));
        }
        text
    }

    fn op(&self, op: &Op) -> Option<String> {
        let regs = |puts: &[Put]| puts.iter().map(|put| put.reg).collect::<Vec<_>>();
        Some(match op {
            Op::Scan(scan) => format!("scan {}", self.read(scan.read)),
            Op::Newest { read, .. } => {
                format!(
                    "scan new {}, one key at a time",
                    self.atom(&self.plan.reads[*read].atom, None)
                )
            }
            Op::Lookup { read, key, .. } => {
                format!("scan {} by {}", self.read(*read), self.list(key.clone()))
            }
            Op::Narrow(narrow) => {
                let mut regs = narrow.by.regs();
                regs.retain(|&reg| !self.clause.is_constant(reg));
                regs.sort_unstable();
                regs.dedup();
                let atom = self.atom(&self.plan.reads[narrow.read].atom, None);
                match &narrow.by.solved[..] {
                    [] => format!("search {atom} in order, by {}", self.list(regs)),
                    solved => {
                        let unknown = self.list(solved.iter().map(|solved| solved.reg));
                        format!("search {atom}, solving for {unknown}")
                    }
                }
            }
            Op::Fork { .. } => "starting with whichever has fewer rows, either".to_owned(),
            Op::Skip(_) => "or the other way round".to_owned(),
            Op::Find { read, .. } => format!("find {}", self.read(*read)),
            Op::Each { reg, reads } if reads.len() == 1 => format!("each {}", self.reg(*reg)),
            Op::Each { reg, reads } => {
                format!("each {} in all {} sets", self.reg(*reg), reads.len())
            }
            Op::Has { leaf, .. } => format!("test {} is in that set", self.reg(*leaf)),
            Op::Probe { read, wanted, .. } => {
                format!(
                    "test {}{}",
                    if *wanted { "" } else { "!" },
                    self.atom(&self.plan.reads[*read].atom, None)
                )
            }
            Op::Copy { from, to } => self.put(*to, &self.reg(*from)),
            Op::Split { whole, shape, parts } => {
                format!("match {} = {}", self.structure(*shape, &regs(parts)), self.reg(*whole))
            }
            Op::Build { whole, shape, parts, .. } => {
                format!("let {} = {}", self.reg(*whole), self.structure(*shape, parts))
            }
            Op::Compute { result, expr, .. } => self.put(*result, &self.expr(expr)),
            Op::Template { result, pieces } => {
                self.put(*result, &format!("text({})", self.list(pieces.clone())))
            }
            Op::Compare { comparison, left, right, .. } => {
                let (sign, _) = Comparison::SIGNS.iter().find(|(_, known)| known == comparison)?;
                format!("test {} {sign} {}", self.expr(left), self.expr(right))
            }
            Op::Builtin(builtin, call) => {
                format!("call {}({})", builtin.name(), self.list(regs(&call.args)))
            }
            Op::Host { predicate, call, .. } => {
                format!("call {}({})", predicate.name(), self.list(regs(&call.args)))
            }
            Op::Call { called, inputs, outputs, .. } => {
                let (inputs, outputs) = (self.list(inputs.clone()), self.list(regs(outputs)));
                let arrow = if outputs.is_empty() { "" } else { " for " };
                format!("call {}({inputs}){arrow}{outputs}", called.name)
            }
            Op::Answer(regs) => format!("answer {}", self.list(regs.clone())).trim_end().to_owned(),
            Op::Exists { wanted, .. } => {
                format!("test there is {} match of", if *wanted { "a" } else { "no" })
            }
            Op::Aggregate(aggregation) => {
                let how = if aggregation.ordered.is_some() { "in order over" } else { "over" };
                self.put(aggregation.result, &format!("{} {how}", aggregation.function.name()))
            }
            Op::Add { .. } | Op::Reach(_) => {
                format!("add {}", self.atom(self.head, None))
            }
            Op::AddAll { .. } | Op::ReachAll(_) => {
                format!("add {}", self.atom(self.head, Some(self.head.args.len() - 1)))
            }
            Op::Improve { best, .. } => {
                format!("keep the {} of {}", best.name(), self.atom(self.head, None))
            }
            Op::Found | Op::Note | Op::Gather { .. } | Op::GatherKeyed { .. } | Op::Yield => {
                return None;
            }
        })
    }
}
