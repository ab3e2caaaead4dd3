//! A Python program that is told moves, and answers with its own, a line at a time.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Rival(Child, Lines<BufReader<ChildStdout>>);

impl Rival {
    /// None, unless it starts and prints a first line.
    pub fn start(args: &[&str]) -> Option<Self> {
        let mut command = Command::new("python3");
        let mut child =
            command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
        let lines = BufReader::new(child.stdout.take()?).lines();
        let mut rival = Self(child, lines);
        rival.1.next()?.is_ok().then_some(rival)
    }

    pub fn tell(&mut self, line: &str) {
        writeln!(self.0.stdin.as_mut().expect("it is piped"), "{line}").expect("the rival listens");
    }

    pub fn ask(&mut self, line: &str) -> String {
        self.tell(line);
        self.1.next().and_then(|line| line.ok()).expect("the rival answers")
    }
}

impl Drop for Rival {
    fn drop(&mut self) {
        _ = self.0.wait();
    }
}
