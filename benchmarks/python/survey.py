"""Times the survey's calls through `sketchcube.functions`, on dense ids, beside their floors.

Run it where PySpark and the package are installed: python survey.py [ROWS]
"""

import sys
import tempfile
import time
from pathlib import Path

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql.functions import col, expr

import sketchcube
from sketchcube import functions

SURVEY = Path(__file__).resolve().parents[1] / "sql/src/main/resources/survey"
RUNS = 3


def seconds(table: DataFrame, value: Column, grouped: bool) -> float:
    start = time.perf_counter()
    result = table.groupBy("k").agg(value) if grouped else table.select(value)
    result.write.format("noop").mode("append").save()
    return time.perf_counter() - start


def time_calls(table: DataFrame) -> list[tuple[str, float, float]]:
    """Each call, its best time and its floor's. A call's SQL is also Python, given these names."""
    names = {**vars(functions), **{name: col(name) for name in table.columns}}
    names["array"] = lambda *keys: list(keys)
    results = []
    for line in (SURVEY / "calls.txt").read_text().splitlines():
        call, floor = line.split(" | ")
        grouped = floor.startswith("max(")
        turns = [
            (seconds(table, eval(call, names), grouped), seconds(table, expr(floor), grouped))
            for _ in range(RUNS)
        ]
        results.append((call, min(turn[0] for turn in turns), min(turn[1] for turn in turns)))
    return results


def main(rows: int, warehouse: str) -> None:
    builder = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.memory", "4g")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "8")
        .config("spark.sql.warehouse.dir", warehouse)
    )
    spark = sketchcube.configure(builder).getOrCreate()
    spark.sql((SURVEY / "visits.sql").read_text() % (rows // 4, rows)).write.saveAsTable("visits")
    results = []
    for cells, key in (("small", "item"), ("large", "country")):
        query = (SURVEY / "cells.sql").read_text().replace("${key}", key)
        spark.sql(query.replace("${id}", "user_id")).write.saveAsTable(cells)
        results += [(*result, cells) for result in time_calls(spark.table(cells))]
    spark.stop()
    print("| Work | Seconds | Floor (s) | / floor |\n|---|--:|--:|--:|")
    for call, ours, floor, cells in sorted(results, key=lambda result: result[2] / result[1]):
        print(f"| `{call}`, {cells} | {ours:.2f} | {floor:.2f} | {ours / floor:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000_000, folder)
