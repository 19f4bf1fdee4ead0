"""A run as Markdown: a summary, the sweep over thread counts, and then every figure."""

from collections import defaultdict
from itertools import groupby
from statistics import geometric_mean


def figure(value):
    """Three significant digits, or all those before the point."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def ratio(value):
    return f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(title, headings, alignments, lines):
    body = "".join(f"| {' | '.join(cells)} |\n" for cells in [headings, *lines])
    return f"## {title}\n\n" + body.replace("\n", f"\n|{alignments}|\n", 1)


def summary(run):
    lines = []
    for row in run.rows:
        tine, tbb, best = row.tine, row.fastest("tbb"), row.fastest()
        if tine and best:
            against_tbb = ["", ""]
            if tbb:
                against_tbb = [ratio(tbb.wall / tine.wall), ratio(tbb.cpu / tine.cpu)]
            against_best = [ratio(best.wall / tine.wall), f"`{best.runtime}`"]
            lines.append([f"`{row.name}`", duration(tine.wall), *against_tbb, *against_best])
    recursive = [
        row.fastest("tbb").wall / row.tine.wall
        for row in run.rows
        if row.program == "recursive" and row.tine and row.fastest("tbb")
    ]
    if recursive:
        name = f"Geometric mean of {len(recursive)} recursive rows"
        lines.append([name, "", ratio(geometric_mean(recursive)), "", "", ""])
    headings = ["Row", "tine", "oneTBB ÷ tine", "In CPU time", "Best peer ÷ tine", "Best peer"]
    return table("Summary", headings, "---|--:|--:|--:|--:|---", lines)


def sweep(run):
    times = defaultdict(dict)
    for threads, rows in run.rows_by_threads.items():
        for row in rows:
            for result in row.results.values():
                if result.is_timed:
                    times[row.program, row.name, result.runtime][threads] = duration(result.wall)
    counts = list(run.rows_by_threads)
    lines = [
        [f"`{name}`", f"`{runtime}`", *(by_threads.get(n, "") for n in counts)]
        for (_, name, runtime), by_threads in times.items()
        if len(by_threads) > 1
    ]
    headings = [f"{n} (oversubscribed)" if n > run.context["num_cpus"] else str(n) for n in counts]
    alignments = "---|---" + "|--:" * len(counts)
    return table("Wall time by number of threads", ["Row", "Runtime", *headings], alignments, lines)


def details(program, rows):
    lines = []
    for row in rows:
        for place, result in enumerate(row.results.values()):
            times = ["", "", "", ""]
            if result.is_timed:
                times = [
                    duration(result.wall),
                    duration(result.cpu),
                    ratio(result.wall / row.tine.wall) if row.tine else "",
                    "" if result.spread is None else f"{result.spread:.0%}",
                ]
            others = "; ".join(f"{figure(n)} {words}" for words, n in result.counters.items())
            lines.append(["" if place else f"`{row.name}`", f"`{result.runtime}`", *times, others])
    headings = ["Row", "Runtime", "Wall", "CPU", "Wall ÷ tine", "Spread", "Other figures"]
    return table(f"`{program}`", headings, "---|---|--:|--:|--:|--:|---", lines)


def markdown(run):
    parts = [
        f"{run.setting}.\n"
        "Times are medians, and the spread is the median distance from them. A ratio above 1\n"
        "means that tine is faster. The summary takes oneTBB's fastest variant in each row.\n",
        summary(run),
    ]
    if len(run.rows_by_threads) > 1:
        parts.append(sweep(run))
    for program, rows in groupby(run.rows, lambda row: row.program):
        parts.append(details(program, rows))
    return "\n".join(parts)
