//! What a heading says of its column: what it holds, and for which of the two sides.

use crate::table;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    First,
    Second,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Holds {
    Wins,
    Losses,
    Draws,
    Games,
    WinRate,
    LossRate,
    DrawRate,
    /// Goals or points, if each side has such a column.
    Score,
    /// How one game ended.
    Result,
    /// `12-8-1`, in the order `W-D-L` or else `W-L-D`.
    Record {
        has_draws_second: bool,
    },
    /// A matchup, in whichever notation.
    Value,
}

/// How plainly the heading of a rate says that it is of this matchup's results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Clarity {
    /// `win rate`
    Plain,
    /// `expected win rate`
    Qualified,
    /// `share` or `%`, which may also be of the games that were played.
    Bare,
}

/// Words for a side that only headings of names can place, and those that need no placing.
const FIRST_SEAT: &str = "1 a one first home white winner winning attacker";
const SECOND_SEAT: &str = "2 b two second away black visitor loser losing defender";
const OWN: &str = "my our own for";
const OTHER: &str = "their other enemy against vs versus rival foe";
const WINS: &str = "wins win won w victories";
const LOSSES: &str = "losses loss lost lose l defeats";
const DRAWS: &str = "draws draw drawn ties tie tied t d";
const RATE: &str = "rate pct percent percentage ratio share probability prob chance";
const GAMES: &str = "games game matches match played plays n total count gp mp sample samples sets \
    battles fights";

/// Words that change nothing of what a column of figures holds.
const FILLERS: &str = "num number of no player p team side deck char character size unintentional";

/// Words that say how a rate was reckoned.
const QUALIFIERS: &str = "overall avg average mean expected exp estimated est predicted observed \
    actual raw adj adjusted weighted smoothed normalized normalised";

/// Figures that are no share of wins.
const OTHER_FIGURES: &str = "pick picks picked play use usage used ban bans banned meta metagame \
    popularity presence frequency appearance elo rating mmr rank tier level turns rounds duration \
    length damage kills cost price error stderr stddev std sd se ci delta diff difference change";

/// What a matrix may give for each entrant, beside its matchups.
const SUMMARIES: &str = "overall rank tier total average avg share rate pct percent popularity";

/// What is played, as against who plays it.
const PICKS: &str =
    "deck archetype character char hero champion faction class leader race civ army";

/// Columns that say when or where, and so nothing of who won.
const BACKGROUND: &str = "date datetime time timestamp day week month year season round id index \
    table event tournament venue note notes comment comments url link";

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Heading {
    words: Vec<String>,
}

impl Heading {
    pub fn new(text: &str) -> Self {
        let spaced = table::snake_case(&text.replace('%', " pct ").replace("'s", ""));
        let mut words = Vec::new();
        for word in spaced.split('_') {
            let runs = word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            words.extend(runs.flat_map(|run| Self::spell_out(&String::from_utf8_lossy(run))));
        }
        Self { words }
    }

    /// The words that abbreviations and run-together headings stand for.
    fn spell_out(word: &str) -> Vec<String> {
        let joined = [WINS, LOSSES, DRAWS, "total num games", FIRST_SEAT, SECOND_SEAT];
        let mut starts =
            joined.into_iter().flat_map(|all| all.split(' ')).filter(|it| it.len() > 2);
        let halves = starts.find_map(|start| {
            let rest = word.strip_prefix(start)?;
            [RATE, GAMES, "score goals wins team"]
                .iter()
                .any(|words| rest.len() > 2 && is_among(rest, words))
                .then(|| format!("{start} {rest}"))
        });
        let spelt = match word {
            "wr" => "win rate",
            "fthg" | "hg" => "home goals",
            "ftag" | "ag" => "away goals",
            "gf" => "goals for",
            "ga" => "goals against",
            "wl" | "wld" | "wlt" => "record",
            "wdl" => "w d l",
            _ => halves.as_deref().unwrap_or(word),
        };
        spelt.split(' ').map(str::to_owned).collect()
    }

    pub fn has(&self, words: &str) -> bool {
        self.words.iter().any(|word| is_among(word, words))
    }

    pub fn says_percent(&self) -> bool {
        self.has("pct percent percentage")
    }

    pub fn clarity(&self) -> Clarity {
        match [WINS, LOSSES, DRAWS].iter().any(|words| self.has(words)) {
            false => Clarity::Bare,
            true if self.has(QUALIFIERS) => Clarity::Qualified,
            true => Clarity::Plain,
        }
    }

    /// Whether it is `share` or `%`, and says neither of what nor whose.
    pub fn is_only_a_rate(&self) -> bool {
        self.words.iter().all(|word| is_among(word, RATE))
    }

    /// Whether a heading that is not understood could still be that of a share of wins.
    pub fn may_be_win_rate(&self) -> bool {
        let is_of_games = if self.has(WINS) { !self.has(RATE) } else { self.has(GAMES) };
        let is_other = [LOSSES, DRAWS, OTHER_FIGURES].iter().any(|words| self.has(words));
        !(is_other || is_of_games || self.is_background())
    }

    /// Whether it sums up matchups. The last word tells `Meta share` from `Tier Zero`.
    pub fn is_summary(&self) -> bool {
        let own = self.words.iter().take_while(|it| !is_among(it, "vs versus against of across"));
        own.last().is_some_and(|word| is_among(word, SUMMARIES)) || self.is_surely_summary()
    }

    /// Whether it does so in words that no entrant has for a name.
    pub fn is_surely_summary(&self) -> bool {
        let is_known =
            |word: &String| [SUMMARIES, OTHER_FIGURES, WINS].iter().any(|all| is_among(word, all));
        (self.has(SUMMARIES) && self.words.iter().all(is_known))
            || self.holds_alone().is_some_and(|holds| holds != Holds::Value)
    }

    /// Whether it tells a side by where or in what order it played, or by the result.
    pub fn is_seat(&self) -> bool {
        self.has(FIRST_SEAT) || self.has(SECOND_SEAT)
    }

    pub fn is_venue(&self) -> bool {
        self.has("home away visitor")
    }

    pub fn is_pick(&self) -> bool {
        self.has(PICKS)
    }

    pub fn is_background(&self) -> bool {
        self.words.last().is_some_and(|word| is_among(word, BACKGROUND) || word == "number")
    }

    /// 0 for a plain count, 1 for one of matches and 2 for one of the games within them.
    pub fn unit(&self) -> u8 {
        if self.has("match matches set sets") { 1 } else { 2 * u8::from(self.has("game games")) }
    }

    fn side_of(word: &str) -> Option<Side> {
        let is_second =
            is_among(word, SECOND_SEAT) || is_among(word, OTHER) || word.starts_with("opp");
        let is_first = is_among(word, FIRST_SEAT) || is_among(word, OWN);
        is_second.then_some(Side::Second).or(is_first.then_some(Side::First))
    }

    /// The side that a column of names is marked as. In `opponent 1` the number decides.
    pub fn side(&self) -> Option<Side> {
        self.words.iter().rev().find_map(|word| Self::side_of(word))
    }

    /// Which of the two columns of names a word stands for. Beside `deck` and `opponent`, `first`
    /// is neither: it says who began.
    fn side_among(word: &str, names: [&Self; 2]) -> Option<Side> {
        let side = Self::side_of(word)?;
        if !is_among(word, FIRST_SEAT) && !is_among(word, SECOND_SEAT) {
            return Some(side);
        }
        let [first, second] = names.map(|name| name.side().filter(|_| name.is_seat()));
        (first? != second?).then(|| if first == Some(side) { Side::First } else { Side::Second })
    }

    /// The column of names that a winner such as `home`, `player 2` or `model_a` is in.
    pub fn seat_among(&self, names: [&Self; 2]) -> Option<Side> {
        let (seat, before) = self.words.split_last()?;
        let is_known = |word: &String| is_among(word, FILLERS) || names[0].words.contains(word);
        Self::side_among(seat, names).filter(|_| before.iter().all(is_known))
    }

    /// Whether the two differ only in their sides, as `deck_a` and `deck_b` do.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|heading| {
            let words = heading.words.iter().filter(|word| Self::side_of(word).is_none());
            Vec::from_iter(words.filter(|word| *word != "player"))
        });
        let is_bare = |words: &[_], heading: &Self| words.is_empty() && !heading.has("player");
        let is_alike = own == theirs || is_bare(&own, self) || is_bare(&theirs, other);
        is_alike && self.side() != other.side()
    }

    /// What a column of figures holds, and whose they are. `names` head the two columns of names,
    /// whose words also mark a side. One word that is not known leaves the column unknown.
    pub fn holds(&self, names: [&Self; 2]) -> Option<(Holds, Side)> {
        let is_score = self.has("score scores goals points pts runs");
        // In `wins against opponent`, the wins are not the opponent's.
        let words =
            self.words.iter().take_while(|it| is_score || !is_among(it, "vs versus against"));
        let (mut side, mut rest) = (None, Vec::new());
        for word in words {
            let marked = match names.map(|name| name.words.contains(word)) {
                [true, false] => Some(Side::First),
                [false, true] => Some(Side::Second),
                [true, true] => continue,
                [false, false] => Self::side_among(word, names),
            };
            match marked {
                Some(_) if side.is_none() || !is_among(word, FILLERS) => side = marked,
                None if !is_among(word, FILLERS) => rest.push(word.as_str()),
                _ => {}
            }
        }
        if self.clarity() != Clarity::Bare {
            let is_rate = self.has(RATE);
            rest.retain(|it| {
                !(is_among(it, "matchup mu") || (is_rate && is_among(it, QUALIFIERS)))
            });
        }
        let all = |words: &[&str]| rest.iter().all(|it| words.iter().any(|w| is_among(it, w)));
        let any = |words: &str| rest.iter().any(|word| is_among(word, words));
        let holds = match [WINS, LOSSES, DRAWS, RATE].map(any) {
            _ if rest.is_empty() => return None,
            _ if all(&["score scores goals points pts runs final", GAMES]) && is_score => {
                Holds::Score
            }
            _ if all(&["result outcome res ftr ft", GAMES]) && !all(&[GAMES]) => Holds::Result,
            _ if all(&["matchup mu value advantage edge"]) => Holds::Value,
            _ if !all(&[WINS, LOSSES, DRAWS, RATE, GAMES, "record"]) => return None,
            [true, true, _, false] => {
                let [draws, losses] =
                    [DRAWS, LOSSES].map(|words| rest.iter().position(|it| is_among(it, words)));
                Holds::Record { has_draws_second: draws.is_some() && draws < losses }
            }
            _ if any("record") => Holds::Record { has_draws_second: false },
            [true, false, false, true] => Holds::WinRate,
            // A share of the games, or a play rate, says how often the pair met.
            [false, false, false, true] if !any(GAMES) && !any("ratio") => Holds::WinRate,
            [false, true, false, true] => Holds::LossRate,
            [false, false, true, true] => Holds::DrawRate,
            [true, false, false, false] => Holds::Wins,
            [false, true, false, false] => Holds::Losses,
            [false, false, true, false] => Holds::Draws,
            // `Game` and `Match` alone number the rows.
            [false, false, false, false] if !all(&["game match"]) => Holds::Games,
            _ => return None,
        };
        Some((holds, side.unwrap_or(Side::First)))
    }

    /// As [`Self::holds`], where the names have no headings.
    pub fn holds_alone(&self) -> Option<Holds> {
        self.holds([&Self::default(); 2]).map(|(holds, _)| holds)
    }
}
