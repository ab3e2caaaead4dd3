"""Playtests, positions, balance, threads and Ctrl-C."""

import gc
import html
import multiprocessing
import os
import signal
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ludolog
import pytest
from ludolog import Game, Matchups, Program, Term, World

EXAMPLES = Path(__file__).parents[3] / "examples"
PIG, TICTACTOE = EXAMPLES / "games/pig.dl", EXAMPLES / "games/tictactoe.dl"


def test_a_play_that_was_found_can_be_played_and_explained() -> None:
    game = Game.load(TICTACTOE)
    play = game.explore(goal="line(x)", first=True)["goal"]["play"]
    position = game.start()
    for tick in play:
        position = position.after(tick)
    assert position.over and position.scores == {"x": 1.0}
    assert game.replay(play).why("line(x)")


def test_an_opponent_takes_a_win_and_positions_compare() -> None:
    def after(*squares: tuple[int, int]) -> ludolog.Position:
        position = start
        for square in squares:
            position = position.after({position.movers[0]: Term("at", square)})
        return position

    start = Game.load(TICTACTOE).start()
    position = after((1, 1), (2, 1), (1, 2), (2, 2))
    assert len({position, after((1, 2), (2, 2), (1, 1), (2, 1)), start}) == 2
    opponent = start.opponent("x")
    opponent.move_to(position)
    while not opponent.sure:
        opponent.think(0.02)
    assert opponent.best() == Term("at", (1, 3))
    with pytest.raises(ludolog.Error, match="no number of seconds"):
        opponent.think(-1)


def test_a_prepared_opponent_knows_a_small_hidden_game() -> None:
    game = Game.load(EXAMPLES / "games/kuhn.dl")
    position = game.start()
    for who, card in [("ann", "queen"), ("bob", "king")]:
        position = position.after({Term("deal", [who]): card})
    assert game.prepare_search()
    opponent = position.opponent("ann")
    opponent.think(0.001)
    assert opponent.sure and opponent.best() == "check"


def test_a_policy_that_was_solved_for_can_be_seated() -> None:
    game = Game.load(TICTACTOE)
    policy = game.solve(policy=True)["policy"]
    found = game.simulate(plays=200, players={"o": policy})
    assert found["players"]["x"]["wins"] == 0 < found["players"]["o"]["wins"]


def test_a_broken_rule_is_an_error_that_has_the_play() -> None:
    game = Game.compile(PIG.read_text() + ":- never pot[n](P), P > 9.")
    with pytest.raises(ludolog.Error, match="must never hold") as raised:
        game.explore()
    assert (
        raised.value.kind == "violation"
        and len(raised.value.result["violation"]["play"]) == 4
    )


def test_a_wrong_option_is_named() -> None:
    options: dict[str, Any] = {"play": 10}
    with pytest.raises(ludolog.Error, match="did you mean `plays`"):
        Game.load(PIG).simulate(**options)


def test_a_report_shows_itself_and_its_title_stays_text(tmp_path: Path) -> None:
    report = Game.load(PIG).report(plays=50, title='"><script>')
    assert report.result["plays"] == 50 and repr(report).startswith("50 plays")
    assert (
        "<script>" not in report._repr_html_()
        and html.escape(report.html) in report._repr_html_()
    )
    report.save(tmp_path / "pig.html")
    assert (tmp_path / "pig.html").read_text(encoding="utf-8") == report.html


def test_matchups_come_from_each_source(tmp_path: Path) -> None:
    files = {
        "hands.csv": "name,rank\nrock,0\npaper,1\nscissors,2\n",
        "beats.dl": ":- facts('hands.csv').\n"
        "beats(A, B) :- stat(A, rank, X), stat(B, rank, Y), (X - Y) mod 3 =:= 1.",
        "formula.dl": ":- include('beats.dl').\n"
        "matchup(A, B, 1) :- beats(A, B).  matchup(B, A, 0) :- beats(A, B).",
        "game.dl": ":- include('beats.dl').  legal[0](P, go) :- entrant(P, _).  over[n] :- does[n](_, _).\n"
        "score[n](P, 1) :- over[n], entrant(P, A), entrant(_, B), beats(A, B).",
        "results.csv": "winner,loser\npaper,rock\nscissors,paper\nrock,scissors\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for matchups in [
        Matchups.formula(tmp_path / "formula.dl"),
        Matchups.playoff(tmp_path / "game.dl", plays=20),
        Matchups.results(tmp_path / "results.csv"),
    ]:
        assert (
            matchups.share("paper", "rock") > 0.5 > matchups.share("paper", "scissors")
        )
        assert [it["score"] for it in matchups.ranking()] == [0.5] * 3
        assert [it["share"] for it in matchups.equilibrium()] == pytest.approx(
            [1 / 3] * 3
        )
        assert "scissors" in matchups.report("Hands").html
    last = Matchups.fight().ranking()[-1]
    assert (last["name"], last["wins"], last["losses"]) == ("abra", 2, 67)


ENDLESS = (
    "count[0](0). count[n](C + 1) :- does[n](_, _), count[n-1](C). legal[n](you, go)."
)
RUNAWAY = ":- dynamic from/1. up(N) :- from(N). up(N + 1) :- up(N)."


def interrupted(work: Callable[[], object]) -> None:
    """The timer's thread can run only if the work has let go of the GIL."""
    # A shell starts a background job with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        work()
    timer.join()


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_playtest_and_the_game_goes_on(threads: int) -> None:
    game = Game.load(PIG, threads=threads)
    interrupted(lambda: game.simulate(plays=10**12))
    interrupted(lambda: game.tune(plays=10**12, vary="target(10..11)", even=True))
    assert game.simulate(plays=10)["plays"] == 10
    interrupted(lambda: Game.compile(ENDLESS).explore(max_positions=10**9))


def test_ctrl_c_stops_a_world_and_an_opponent() -> None:
    world = World(Program.compile(RUNAWAY), max_rounds=10**15)
    world.insert("from", 0)
    interrupted(lambda: world.facts("up"))
    world.clear("from")
    assert world.facts("up") == []
    game = Game.compile(ENDLESS + " legal[n](you, stay).")
    interrupted(lambda: game.start().opponent("you").think(10**6))


def test_ctrl_c_inside_a_predicate_is_not_swallowed() -> None:
    def once(_: int) -> bool:
        if calls:
            raise calls.pop()
        return True

    calls: list[BaseException] = []
    game = Game.compile(
        ENDLESS + " over[n] :- count[n](3), yes(n).", predicates={"yes(+N)": once}
    )
    calls.append(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        game.simulate(plays=5, engine="rules")
    assert game.simulate(plays=5)["unfinished"] == 0


def test_threads_share_a_game_whose_rules_call_python() -> None:
    def length(_: int) -> int:
        position = game.start()
        while not position.over:
            position = position.after()
        return position.tick

    rules = ENDLESS + " over[n] :- count[n](C), enough(C)."
    game = Game.compile(rules, predicates={"enough(+N)": lambda count: count == 200})
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(length, range(8))) == [200] * 8


def test_a_predicate_cannot_wait_for_its_own_game() -> None:
    def again(count: int) -> bool:
        return count > 0 and start.after().over

    game = Game.compile(
        ENDLESS + " over[n] :- count[n](C), again(C).", predicates={"again(+N)": again}
    )
    start = game.start()
    with pytest.raises(ludolog.Error, match="inside a host predicate"):
        start.after()


def plays(seed: int) -> Any:
    return Game.load(PIG).simulate(plays=2_000, seed=seed, threads=2)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_does_not_wait_for_threads_that_it_lacks() -> None:
    expected = plays(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(plays, [1]).get(120) == expected


def test_a_play_is_replayed_whatever_its_players_and_moves_are() -> None:
    game = Game.compile(
        "legal[n](seat(1), M) :- member(M, [<1, 2>, <2, 1>]).  legal[n](2, go)."
        "over[n] :- does[n](seat(1), <2, 1>), does[n](2, go)."
    )
    play = game.explore()["goal"]["play"]
    assert game.start().after(play[0]).over and game.replay(play).holds("over")
    assert game.replay([{"seat(1)": (2, 1)}]).holds("over")
    with pytest.raises(ludolog.Error, match="not legal"):
        game.replay([{2: "stop"}])


def test_a_missing_player_is_shown_nothing() -> None:
    game = Game.compile(
        (EXAMPLES / "games/kuhn.dl").read_text() + "show[n](1, 1, secret)."
    )
    assert game.start().board(None) == [] != game.start().board()


def test_a_lenient_game_warns_as_it_is_played() -> None:
    start = Game.compile(ENDLESS + " :- never count[n](1).", lenient=True).start()
    with pytest.warns(ludolog.RuleWarning, match="never"):
        start.after()


def test_an_object_whose_method_is_a_predicate_is_collected() -> None:
    class Level:
        def __init__(self) -> None:
            rules = ENDLESS + " legal[n](you, stay).  over[n] :- count[n](C), far(C)."
            self.game = Game.compile(rules, predicates={"far(+N)": self.far})
            self.opponent = self.game.start().opponent("you")
            self.world, self.position = self.game.replay([]), self.game.start()

        def far(self, count: int) -> bool:
            return count > 0

    level = Level()
    position, left = level.position, weakref.ref(level)
    del level
    gc.collect()
    assert position.after({"you": "go"}).over
    del position
    gc.collect()
    assert left() is None


def test_moves_that_are_kept_are_those_that_are_offered() -> None:
    game = Game.compile(
        ENDLESS.replace("go).", "go(C, K)) :- count[n](C), between(1, 9, K).")
    )
    for _ in range(2):
        position = game.start()
        for _ in range(1_000):
            moves = position.moves("you")
            assert moves == position.choices[0]["options"]
            position = position.after({"you": moves.pop()})
