"""Every speed benchmark, each in a process of its own: python -m benchmarks"""

import subprocess
import sys

RUNS = (
    "fitting",
    "descent",
    "loading",
    "applying",
    "waiting",
    "panning",
    "window",
    "ensemble --speed",
)

for run in RUNS:
    print(f"## {run}\n", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{run}".split()], check=True)
