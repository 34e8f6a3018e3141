"""Sets measured scores beside the published ones, and prints the gaps as a Markdown table.

python benchmarks/reproduction.py reports/semeion_table/results.csv [--dims 8 45]
"""

import argparse

import pandas as pd

from manibench.registry import installed


def gaps(results: pd.DataFrame) -> pd.DataFrame:
    """Each measured score that has a published one, and ours minus theirs."""
    published = pd.DataFrame(
        {"dataset": dataset.name, **vars(figure)}
        for dataset in installed().datasets.specs.values()
        for figure in dataset.published
    )
    chosen = results[results.selection != "grid"]
    keys = ["dataset", "method", "dim", "metric"]
    pairs = chosen.merge(published[[*keys, "value"]], on=keys, suffixes=("", "_published"))
    return pairs.assign(gap=pairs.value - pairs.value_published)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results")
    parser.add_argument("--dims", nargs=2, type=int, default=(1, 50), metavar=("FROM", "TO"))
    options = parser.parse_args()
    pairs = gaps(pd.read_csv(options.results))
    pairs = pairs[pairs.dim.between(*options.dims)]
    titles = ["Column", "Rows", "Ours", "Published", "Mean absolute gap", "Largest gap"]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    for (method, metric, selection), rows in pairs.groupby(["method", "metric", "selection"]):
        worst = rows.loc[rows.gap.abs().idxmax()]
        print(
            f"| `{method}`, `{metric}`, {selection} | {len(rows)} | {rows.value.mean():.2f} "
            f"| {rows.value_published.mean():.2f} | {rows.gap.abs().mean():.2f} "
            f"| {worst.gap:+.2f} at d = {worst.dim} |"
        )


if __name__ == "__main__":
    main()
