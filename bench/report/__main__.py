"""Prints saved benchmark results as Markdown tables or as an SVG chart."""

import argparse
import subprocess
import sys

import chart
import results
import tables

FORMS = {"tables": tables.markdown, "chart": chart.svg}

parser = argparse.ArgumentParser(prog="bench/report", description=__doc__)
parser.add_argument("form", choices=FORMS)
parser.add_argument("directory", help="where scripts/bench saved a run")
arguments = parser.parse_args()
try:
    sys.stdout.buffer.write(FORMS[arguments.form](results.load(arguments.directory)).encode())
except (ValueError, OSError, subprocess.CalledProcessError) as error:
    sys.exit(f"error: {error}")
