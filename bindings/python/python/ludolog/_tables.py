"""Brings the tables of pandas, Polars and Arrow to one form."""

from importlib import import_module
from typing import Any


def prepared(table: Any) -> tuple[Any, bool]:
    """A `pyarrow.Table` and `True`; or where Arrow would change the cells, the names and rows."""
    pyarrow = import_module("pyarrow")
    if hasattr(table, "to_frame") and not hasattr(table, "columns"):
        table = table.to_frame()
    elif isinstance(table, pyarrow.Array | pyarrow.ChunkedArray):
        table = {"values": table}
    if hasattr(table, "reset_index"):
        # An index of pandas that has a name of its own is the first column.
        is_column = any(
            it is not None and it not in table.columns for it in table.index.names
        )
        table = table.reset_index(drop=not is_column)
        kind = import_module("pandas").api.types.infer_dtype
        columns = (column for _, column in table.items() if column.dtype == object)
        if table.empty or any(kind(column) != "string" for column in columns):
            rows = table.itertuples(index=False, name=None)
            return ([str(name) for name in table.columns], rows), False
    # This also mends a column of only nulls from Polars, which Arrow's Rust would refuse.
    return pyarrow.table(table), True
