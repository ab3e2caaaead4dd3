"""Load every CSV file here, run `rules` on one thread, and print the table `out`."""

import time
from pathlib import Path

import duckdb


def main() -> None:
    """Time loading and evaluating, but not starting Python or printing."""
    db = duckdb.connect(config={"threads": 1})
    db.execute("SET enable_progress_bar = false")
    start = time.process_time()
    for path in Path().glob("*.csv"):
        with path.open() as rows:
            first = rows.readline().strip().split(",")
        kind = "INTEGER" if first[0].isdigit() else "VARCHAR"
        columns = dict.fromkeys("abcdef"[: len(first)], kind)
        source = f"read_csv('{path}', columns = {columns}, auto_detect = false)"
        db.execute(f'CREATE TABLE "{path.stem}" AS FROM {source}')
    # Statements after "-- repeat" run again for as long as the last of them inserts a row.
    once, _, repeated = Path("rules").read_text().partition("-- repeat")
    db.execute(once)
    while repeated and db.execute(repeated).fetchall()[0][0]:
        pass
    Path("seconds").write_text(str(time.process_time() - start))
    db.execute("COPY out TO '/dev/stdout' (HEADER false, USE_TMP_FILE false)")


if __name__ == "__main__":
    main()
