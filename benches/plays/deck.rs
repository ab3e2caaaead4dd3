//! The ticks of `deck/` as straight Rust: the same piles, one weighted roll a draw, the same scripts.

use fastrand::Rng;

const KINDS: usize = 14;
const COPPER: usize = 0;
const SILVER: usize = 1;
const GOLD: usize = 2;
const ESTATE: usize = 3;
const DUCHY: usize = 4;
const PROVINCE: usize = 5;
const CURSE: usize = 6;
/// The first of the action cards, which come last.
const SMITHY: usize = 7;
const WITCH: usize = 13;

/// A number for each kind of card, in the order of `card.csv`.
type Counts = [i32; KINDS];

const COST: Counts = [0, 3, 6, 2, 5, 8, 0, 4, 3, 3, 5, 5, 5, 5];
const COINS: Counts = [1, 2, 3, 0, 0, 0, 0, 0, 0, 2, 1, 0, 2, 0];
const CARDS: Counts = [0, 0, 0, 0, 0, 0, 0, 3, 1, 0, 1, 2, 0, 2];
const ACTIONS: Counts = [0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 1, 2, 0];
const BUYS: Counts = [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0];
const POINTS: Counts = [0, 0, 0, 1, 3, 6, -1, 0, 0, 0, 0, 0, 0, 0];
const PILE: Counts = [46, 40, 30, 8, 8, 8, 10, 10, 10, 10, 10, 10, 10, 10];

/// A row of `strategies.csv`.
struct Plan {
    key: usize,
    copies: i32,
    duchy_at: i32,
    estate_at: i32,
}

/// Those of `seats.dl`.
const PLANS: [Plan; 2] = [
    Plan { key: SMITHY, copies: 1, duchy_at: 4, estate_at: 2 },
    Plan { key: SMITHY, copies: 0, duchy_at: 4, estate_at: 2 },
];

#[derive(Clone, Copy, Default)]
struct Seat {
    deck: Counts,
    hand: Counts,
    table: Counts,
    discard: Counts,
    owed: i32,
    turns: i32,
}

impl Seat {
    fn owns(&self, card: usize) -> i32 {
        self.deck[card] + self.hand[card] + self.table[card] + self.discard[card]
    }

    /// Draws a card if one is owed and there is one, and says whether it did.
    fn draw(&mut self, rng: &mut Rng) -> bool {
        if self.owed == 0 {
            return false;
        }
        let mut size: i32 = self.deck.iter().sum();
        if size == 0 {
            self.deck = std::mem::take(&mut self.discard);
            size = self.deck.iter().sum();
        }
        if size == 0 {
            return false;
        }
        let (mut roll, mut card) = (rng.i32(0..size), 0);
        while roll >= self.deck[card] {
            roll -= self.deck[card];
            card += 1;
        }
        self.deck[card] -= 1;
        self.hand[card] += 1;
        self.owed -= 1;
        true
    }
}

/// What starts afresh in each turn.
struct Turn {
    who: usize,
    is_buying: bool,
    actions: i32,
    buys: i32,
    coins: i32,
}

impl Turn {
    fn of(who: usize) -> Self {
        Self { who, is_buying: false, actions: 1, buys: 1, coins: 0 }
    }
}

enum Move {
    Play(usize),
    Buy(usize),
    End,
}

struct State {
    seats: [Seat; 2],
    supply: Counts,
    turn: Turn,
}

impl State {
    /// The legal move that `bots.dl` wishes for most.
    fn choose(&self) -> Move {
        let Self { seats, supply, turn } = self;
        let (seat, plan) = (&seats[turn.who], &PLANS[turn.who]);
        if !turn.is_buying && turn.actions > 0 {
            let held = (SMITHY..KINDS).filter(|&card| seat.hand[card] > 0);
            if let Some(card) = held.max_by_key(|&card| ACTIONS[card]) {
                return Move::Play(card);
            }
        }
        let treasure: i32 = (COPPER..=GOLD).map(|card| seat.hand[card] * COINS[card]).sum();
        let can_buy = |card: usize| supply[card] > 0 && COST[card] <= turn.coins + treasure;
        if can_buy(PROVINCE) {
            Move::Buy(PROVINCE)
        } else if supply[PROVINCE] <= plan.duchy_at && can_buy(DUCHY) {
            Move::Buy(DUCHY)
        } else if supply[PROVINCE] <= plan.estate_at && can_buy(ESTATE) {
            Move::Buy(ESTATE)
        } else if can_buy(GOLD) {
            Move::Buy(GOLD)
        } else if seat.owns(plan.key) < plan.copies && can_buy(plan.key) {
            Move::Buy(plan.key)
        } else if can_buy(SILVER) {
            Move::Buy(SILVER)
        } else {
            Move::End
        }
    }

    /// Plays one tick, and says whether the game is over.
    fn tick(&mut self, rng: &mut Rng) -> bool {
        // Both draw in the same tick.
        if self.seats[0].draw(rng) | self.seats[1].draw(rng) {
            return false;
        }
        let chosen = self.choose();
        let Self { seats, supply, turn } = self;
        let seat = &mut seats[turn.who];
        match chosen {
            Move::Play(card) => {
                seat.hand[card] -= 1;
                seat.table[card] += 1;
                seat.owed = CARDS[card];
                turn.actions += ACTIONS[card] - 1;
                turn.buys += BUYS[card];
                turn.coins += COINS[card];
                if card == WITCH && supply[CURSE] > 0 {
                    supply[CURSE] -= 1;
                    seats[1 - turn.who].discard[CURSE] += 1;
                }
                return false;
            }
            Move::Buy(card) => {
                supply[card] -= 1;
                seat.discard[card] += 1;
                if turn.buys > 1 {
                    (seat.owed, turn.is_buying) = (0, true);
                    turn.buys -= 1;
                    turn.coins -= COST[card];
                    return false;
                }
            }
            Move::End => {}
        }
        for card in 0..KINDS {
            seat.discard[card] += seat.hand[card] + seat.table[card];
        }
        (seat.hand, seat.table, seat.owed) = ([0; KINDS], [0; KINDS], 5);
        seat.turns += 1;
        *turn = Turn::of(1 - turn.who);
        supply[PROVINCE] == 0 || supply.iter().filter(|&&left| left == 0).count() >= 3
    }
}

/// So many plays: how many the first seat wins, and the ticks of all.
pub fn play(plays: u64) -> (u64, u64) {
    let (mut rng, mut wins, mut ticks) = (Rng::with_seed(1), 0, 0);
    let mut seat = Seat { owed: 5, ..Seat::default() };
    (seat.deck[COPPER], seat.deck[ESTATE]) = (7, 3);
    for _ in 0..plays {
        let mut state = State { seats: [seat; 2], supply: PILE, turn: Turn::of(0) };
        ticks += 1;
        while !state.tick(&mut rng) {
            ticks += 1;
        }
        // A tie goes to whoever had fewer turns.
        let [first, second] = state.seats.map(|seat| {
            ((0..KINDS).map(|card| seat.owns(card) * POINTS[card]).sum::<i32>(), -seat.turns)
        });
        wins += u64::from(first > second);
    }
    (wins, ticks)
}
