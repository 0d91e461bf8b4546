"""Draw the speed-ups in measure.py's JSON as a bar chart. It needs Matplotlib, which is in the `chart` extra.

python benchmarks/chart.py docs/speed.json docs/speed.svg
"""

import argparse
import json
import statistics
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

NAMES = {"cupy": "CuPy", "numpy": "NumPy"}
GROUPS = "programs,applications,calls,libraries,kernels"
FASTER, SLOWER = "#c8322f", "#8a8a8a"


def speed_ups(report: dict[str, Any], group: str) -> dict[str, float]:
    rows = {key.partition("/")[2]: row for key, row in report["rows"].items() if key.startswith(f"{group}/")}
    if failed := [name for name, row in rows.items() if row["faults"]]:
        raise SystemExit(f"a chart would hide that these rows failed: {', '.join(failed)}")
    return {name: row["seconds"][0] / row["seconds"][-1] for name, row in rows.items()}


def draw_group(axes: Axes, group: str, ratios: dict[str, float]) -> None:
    names = sorted(ratios, key=ratios.__getitem__)
    values = [ratios[name] for name in names]
    # On a logarithmic axis a bar has to start from parity.
    colours = [FASTER if value >= 1 else SLOWER for value in values]
    bars = axes.barh(names, [value - 1 for value in values], left=1, color=colours, height=0.7)
    axes.bar_label(bars, [f"{value:.3g}" for value in values], padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(y=0.02)
    mean, median = statistics.geometric_mean(values), statistics.median(values)
    axes.set_title(f"{group}: geometric mean {mean:.2f}, median {median:.2f}, worst {values[0]:.2f}", loc="left")
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)


def draw(report: dict[str, Any], groups: dict[str, dict[str, float]]) -> Figure:
    heights = [len(ratios) for ratios in groups.values()]
    figure = Figure((7.5, 0.9 + 0.2 * sum(heights) + 0.4 * len(heights)), layout="constrained")
    panels = figure.subplots(len(groups), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (group, ratios) in zip(panels, groups.items(), strict=True):
        draw_group(axes, group, ratios)
    values = [1, *(value for ratios in groups.values() for value in ratios.values())]
    baseline, contender = (NAMES.get(name, name) for name in (report["modules"][0], report["modules"][-1]))
    panels[-1].set(xscale="log", xlim=(min(values) / 2, max(values) * 1.5), xlabel=f"times as fast as {baseline}")
    panels[-1].xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panels[-1].xaxis.set_major_formatter("{x:g}")
    panels[-1].minorticks_off()
    machines = " against ".join(dict.fromkeys([report["hardware"][-1], report["hardware"][0]]))
    figure.suptitle(f"{contender} beside {baseline} {report['versions'][0]}\n{machines}, scale {report['scale']:g}")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("chart", type=Path)
    parser.add_argument("--groups", default=GROUPS, help="those that were measured are drawn")
    args = parser.parse_args()
    report = json.loads(args.results.read_text())
    groups = {group: ratios for group in args.groups.split(",") if (ratios := speed_ups(report, group))}
    if not groups:
        raise SystemExit(f"{args.results} has no rows in the groups {args.groups}")
    # The same results give the same file.
    with matplotlib.rc_context({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "", "text.parse_math": False}):
        draw(report, groups).savefig(args.chart, metadata={"Date": None})


if __name__ == "__main__":
    main()
