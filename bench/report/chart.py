"""A run as a bar chart of tine's speed over oneTBB's, drawn by gnuplot."""

import subprocess
from pathlib import Path

from tables import ratio


def svg(run):
    """Raises ValueError if no row has both runtimes."""
    bars = [
        (row.fastest("tbb").wall / row.tine.wall, row.name)
        for row in run.rows
        if row.tine and row.fastest("tbb")
    ]
    if not bars:
        raise ValueError("no row of this run has both tine and oneTBB")
    script = [
        "$bars << END",
        *(f'"{name}" {speed} {ratio(speed)}×' for speed, name in sorted(bars)),
        "END",
        "setting = '{}'".format(run.setting.replace("'", "''")),
        Path(__file__).with_name("chart.gnuplot").read_text(encoding="utf-8"),
    ]
    drawn = subprocess.run(
        ["gnuplot"], input="\n".join(script), stdout=subprocess.PIPE, encoding="utf-8", check=True
    )
    return drawn.stdout
