//! The limit on memory that suits what the system gives this process.
//!
//! Linux tells that in files. Elsewhere there are none, and the limit stays as it is.

use std::path::Path;

/// The addresses that the program takes before any work, and that the allocator sets aside for a thread.
const PROGRAM: u64 = 64 << 20;
const THREAD: u64 = 72 << 20;

/// What the system allows, in bytes.
#[derive(Debug, PartialEq)]
pub struct Caps {
    /// By `ulimit -v` and `ulimit -d`.
    addresses: Option<u64>,
    /// By the machine's size, and by control groups.
    resident: Option<u64>,
}

impl Caps {
    pub fn of_process() -> Self {
        Self::read(|path| std::fs::read_to_string(path).ok())
    }

    fn read(file: impl Fn(&Path) -> Option<String>) -> Self {
        let number = |path: &Path, label: &str| {
            let text = file(path)?;
            let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
            rest.split_whitespace().next()?.parse::<u64>().ok()
        };
        let limits = ["Max address space", "Max data size"]
            .map(|it| number("/proc/self/limits".as_ref(), it));
        let mut resident = vec![number("/proc/meminfo".as_ref(), "MemTotal:").map(|kb| kb << 10)];
        for line in file("/proc/self/cgroup".as_ref()).unwrap_or_default().lines() {
            let (root, name, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
                [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
                [_, "memory", group] => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
                _ => continue,
            };
            let groups = Path::new(group.trim_start_matches('/')).ancestors();
            resident
                .extend(groups.map(|group| number(&Path::new(root).join(group).join(name), "")));
        }
        Self {
            addresses: limits.into_iter().flatten().min(),
            resident: resident.into_iter().flatten().min(),
        }
    }

    /// As many of the `wanted` threads as take a quarter of the addresses.
    pub fn threads(&self, wanted: usize) -> usize {
        let fitting = self.addresses.map_or(u64::MAX, |cap| cap / 4 / THREAD);
        (wanted as u64).min(fitting.max(1)) as usize
    }

    /// The limit that was `asked` for, if the system has that much. Otherwise the `default`, lowered
    /// to leave room for tables that double and for what the count leaves out.
    pub fn limit(&self, asked: Option<u64>, default: u64) -> u64 {
        let safe = [
            self.addresses.map(|cap| cap.saturating_sub(PROGRAM).max(cap / 4) / 4),
            self.resident.map(|cap| cap / 2),
        ];
        let is_there =
            |asked: &u64| [self.addresses, self.resident].iter().flatten().all(|cap| asked < cap);
        let lowered = || safe.into_iter().flatten().fold(asked.unwrap_or(default), u64::min);
        asked.filter(is_there).unwrap_or_else(lowered)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn caps(files: &[(&str, &str)]) -> Caps {
        Caps::read(|path| {
            files.iter().find(|file| Path::new(file.0) == path).map(|file| file.1.into())
        })
    }

    #[test]
    fn the_tightest_group_lowers_the_default() {
        let unified = caps(&[
            ("/proc/meminfo", "MemTotal:  8000000 kB\n"),
            ("/proc/self/limits", "Max address space  unlimited  unlimited  bytes\n"),
            ("/proc/self/cgroup", "0::/a/b\n"),
            ("/sys/fs/cgroup/a/b/memory.max", "max\n"),
            ("/sys/fs/cgroup/a/memory.max", "1000\n"),
        ]);
        assert_eq!(unified, Caps { addresses: None, resident: Some(1_000) });
        let limits = [None, Some(900), Some(2_000)].map(|asked| unified.limit(asked, 800));
        assert_eq!(limits, [500, 900, 500]);
        // A container sees its own group at the root.
        let older = caps(&[
            ("/proc/self/cgroup", "5:cpu:/x\n4:memory:/docker/x\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "600\n"),
        ]);
        assert_eq!((older.limit(None, 800), caps(&[]).limit(None, 800)), (300, 800));
    }
}
