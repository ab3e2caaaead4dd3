"""Values, tables, predicates and errors, as a user of worlds meets them."""

import copy
import gc
import pickle
import resource
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ludolog
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from ludolog import Program, Term, World

RULES = """
:- dynamic thing/1, pair/2, bell/0.
:- relation unit(name: symbol -> hp: int, speed: float).
"""


@pytest.fixture
def world() -> World:
    return World(Program.compile(RULES))


def test_pythons_own_values_have_their_counterparts(world: World) -> None:
    given = [
        True,
        None,
        {3, 1},
        {"b": 2, "a": 1},
        np.int8(7),
        np.float32(0.5),
        np.str_("x"),
    ]
    world.extend("thing", [(it,) for it in given])
    expected = [0.5, 7, "null", "true", "x", [1, 3], [("a", 1), ("b", 2)]]
    assert world.facts("thing") == [(it,) for it in expected]


def test_a_row_is_a_tuple_a_dict_an_array_one_value_or_nothing(world: World) -> None:
    world.insert("unit", {"speed": 2, "name": "imp", "hp": 3})
    world.extend("pair", np.array([[1, 2], [3, 4]]))
    world.insert("thing", None)
    world.insert("bell")
    assert world.facts("unit") == [("imp", 3, 2.0)]
    assert world.holds("unit", {"hp": 3, "speed": 2.0, "name": "imp"})
    assert world.facts("pair") == [(1, 2), (3, 4)]
    assert world.facts("thing") == [("null",)]
    assert world.facts("bell") == [()]


def test_a_term_is_an_ordinary_object() -> None:
    term = Term("pos", (1, [Term("f", ["A b"])]))
    assert (str(term), term.functor) == ("pos(1, [f('A b')])", "pos")
    assert (
        term
        == ludolog.parse(str(term))
        == pickle.loads(pickle.dumps(term))
        == eval(repr(term))
    )
    assert {term: 1}[copy.deepcopy(term)] == 1 and term != Term(
        "pos", (1.0, term.args[1])
    )
    match term:
        case Term("pos", (x, _)):
            assert x == 1
        case _:
            pytest.fail("it does not match")


def endless() -> list[Any]:
    items: list[Any] = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([(1,), (object(),)], "a value is an int"),
        ([(1,), (b"bytes",)], "a value is an int"),
        ([(1,), (2**63,)], "64 bits"),
        ([(1,), (float("nan"),)], "finite"),
        ([(1,), ("\ud800",)], "not Unicode"),
        ([(1,), (endless(),)], "256 levels"),
        ([(1,), (1, 2)], "row 2 has 2 columns"),
        ([{"a": 1}, {"b": 1}], "other keys"),
        ([{"a": 1}, (2,)], "other keys"),
        ("abc", "not a list of rows"),
        (pa.table({"a": [1.0, float("inf")]}), "finite"),
        (pa.table({"a": pa.array([1, 2**63], pa.uint64())}), "64 bits"),
        (pa.table({"when": pa.array([1], pa.date32())}), "`when` holds Date32"),
    ],
)
def test_a_faulty_row_adds_nothing(world: World, rows: Any, words: str) -> None:
    with pytest.raises(ludolog.Error, match=words):
        world.extend("thing", rows)
    world.insert("thing", 5)
    assert world.facts("thing") == [(5,)]


def test_keys_must_be_those_of_declared_columns(world: World) -> None:
    with pytest.raises(ludolog.Error, match="has the columns `name`, `hp`, `speed`"):
        world.insert("unit", {"who": "imp", "life": 3, "pace": 1})


def test_a_frame_keeps_the_objects_in_it(world: World) -> None:
    cells = [1, "a", (1, 2), Term("f", [1])]
    world.extend("thing", pd.DataFrame([]))
    world.extend("thing", pd.DataFrame({"cell": cells}))
    world.extend("thing", pa.array([0]))
    assert world.facts("thing") == [(cell,) for cell in [0, *cells]]


def test_terms_cannot_be_nested_without_end() -> None:
    term: Any = 0
    with pytest.raises(ludolog.Error, match="256 levels"):
        for _ in range(300):
            term = Term("s", [term])


UNITS = {"Speed": [1.5, 2.0, 3.0], "name": ["imp", "ogre", "élf"], "HP": [3, 9, 4]}


@pytest.mark.parametrize(
    "table",
    [
        pa.table(UNITS),
        pa.concat_tables([pa.table(UNITS).slice(0, 1), pa.table(UNITS).slice(1)]),
        pa.record_batch(UNITS),
        pd.DataFrame(UNITS).iloc[[2, 0, 1]],
        pd.DataFrame(UNITS).set_index("name"),
        pd.DataFrame(UNITS).astype(
            {"name": "category", "HP": "uint8", "Speed": "float32"}
        ),
        pd.DataFrame(UNITS).set_index("name", drop=False),
        pd.DataFrame(UNITS).astype(object),
        pd.DataFrame(UNITS).to_records(index=False),
        list(pd.DataFrame(UNITS).itertuples(index=False)),
        [row for _, row in pd.DataFrame(UNITS).iterrows()],
        pl.DataFrame(UNITS).to_dicts(),
        pl.DataFrame(UNITS),
        pl.DataFrame(UNITS).cast({"name": pl.Categorical, "HP": pl.Int16}),
    ],
)
def test_a_table_goes_in_by_its_columns_names(world: World, table: Any) -> None:
    world.extend("unit", table)
    assert world.facts("unit") == [("imp", 3, 1.5), ("ogre", 9, 2.0), ("élf", 4, 3.0)]
    out = {"name": UNITS["name"], "hp": UNITS["HP"], "speed": UNITS["Speed"]}
    assert world.table("unit").to_pydict() == out


@pytest.mark.parametrize(
    "cells",
    [
        [1, None],
        [True, False],
        ["a", None],
        [[1, 2], [], None],
        [[["a"]], [[], ["b"]]],
        [None],
    ],
)
def test_a_column_means_what_its_values_do(cells: list[Any]) -> None:
    def facts(rows: Any) -> Any:
        world = World(Program.compile(RULES))
        world.extend("thing", rows)
        return world.facts("thing")

    plain = facts([(cell,) for cell in cells])
    assert facts(pa.table({"a": cells})) == facts(pl.DataFrame({"a": cells})) == plain
    assert facts(pl.Series(cells)) == plain
    assert facts(pa.table({"a": cells + cells}).slice(len(cells))) == plain


@pytest.mark.parametrize(
    ("cells", "column"),
    [
        ([], []),
        ([1, 2.5], [1.0, 2.5]),
        ([1, None], [1, None]),
        ([0.5, 2**53 + 1], ["0.5", "9007199254740993"]),
        ([1, "1", Term("f", ["A"])], ["1", "'1'", "f('A')"]),
    ],
)
def test_a_mixed_column_comes_out_as_numbers_or_text(
    world: World, cells: Any, column: Any
) -> None:
    world.extend("thing", [(cell,) for cell in cells])
    assert world.table("thing").to_pydict() == {"arg1": column}


def test_an_error_has_its_diagnostics_and_survives_pickling() -> None:
    with pytest.raises(ludolog.Error) as raised:
        Program.compile("a(X) :- b(1).\nc(é", name="rules.dl")
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.kind == "input" and str(error).startswith("rules.dl:1:3: error:")
    assert [(it["line"], it["column"]) for it in error.diagnostics] == [(1, 3), (2, 3)]


def test_a_slip_is_a_warning() -> None:
    world = World(Program.compile("door(a). room(R) :- dor(R)."))
    with pytest.warns(ludolog.RuleWarning, match="did you mean `door/1`"):
        assert world.facts("room") == []


def test_rules_with_files_do_not_reach_the_disk(tmp_path: Path) -> None:
    (tmp_path / "a.dl").write_text("a(disk).")
    rules = f":- include('{tmp_path / 'a.dl'}')."
    assert World(Program.compile(rules)).facts("a") == [("disk",)]
    with pytest.raises(ludolog.Error, match="cannot read"):
        Program.compile(rules, files={})
    files: dict[str, str | bytes] = {
        "r/a.dl": ":- input('b.csv').",
        "r/b.csv": b"1;2\n",
    }
    assert World(Program.load("r/a.dl", files=files)).facts("b") == [(1, 2)]


def letters(word: str) -> Iterator[tuple[int, str]]:
    yield from enumerate(word)


def test_a_predicate_may_test_give_one_answer_or_give_many() -> None:
    predicates: dict[str, Any] = {
        "odd(+N)": lambda n: n % 2,
        "shout(+A, -B)": str.upper,
        "half(+N, -M)": lambda n: None if n % 2 else n // 2,
        "parts(+N, -Q, -R)": lambda n: divmod(n, 3),
        "letter(+Word, -At, -Letter)": letters,
        "small(?N)": lambda n: np.arange(3) if n is None else [n] * (n < 3),
    }
    world = World(Program.compile("", predicates=predicates))
    assert world.query("small(N), odd(N)") == [{"N": 1}]
    assert world.query("member(N, [3, 4]), half(N, M), !small(N)") == [{"N": 4, "M": 2}]
    assert world.query("shout(ab, B), parts(7, Q, R)") == [{"B": "AB", "Q": 2, "R": 1}]
    assert world.query("letter(aba, At, a)") == [{"At": 0}, {"At": 2}]


async def later(_: int) -> bool:
    return False


@pytest.mark.filterwarnings("ignore:coroutine")
def test_an_exception_in_a_predicate_is_the_cause_of_an_error() -> None:
    predicates: dict[str, Any] = {
        "inverse(+N, -M)": lambda n: 1 / n,
        "later(+N)": later,
        "keyed(-A, -B)": lambda: {"B": 2, "A": 1},
        "wide(-A, -B)": lambda: (1, 2, 3),
        "again(-N)": lambda: world.step(),
    }
    world = World(Program.compile("", predicates=predicates))
    with pytest.raises(ludolog.Error, match="division by zero") as raised:
        world.query("inverse(0, M)")
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    with pytest.raises(ludolog.Error, match="3 values instead of 2"):
        world.query("wide(A, B)")
    with pytest.raises(ludolog.Error, match="at once"):
        world.query("later(1)")
    with pytest.raises(ludolog.Error, match="in order"):
        world.query("keyed(A, B)")
    with pytest.raises(ludolog.Error, match="borrowed"):
        world.query("again(N)")
    assert world.query("inverse(2, M)") == [{"M": 0.5}]


def test_ten_thousand_worlds_leak_nothing() -> None:
    def make(count: int) -> int:
        for at in range(count):
            world = World(program)
            world.extend(
                "pair", [(f"{at}-{row}", Term("f", [row])) for row in range(20)]
            )
            assert len(world.copy().facts("pair")) == 20
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    def predicate() -> bool:
        return True

    program = Program.compile(RULES, predicates={"yes": predicate})
    before, function = make(1_000), weakref.ref(predicate)
    # In kilobytes. A world has several of them.
    assert make(10_000) - before < 1_000
    del predicate
    program = Program.compile("")
    gc.collect()
    assert function() is None
