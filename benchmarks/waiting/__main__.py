"""python -m benchmarks.waiting [PART...]"""

import pkgutil
import sys
from importlib import import_module

from benchmarks import waiting
from benchmarks.harness import TARGET_HEADER, print_table, scratch_home

PARTS = [each.name for each in pkgutil.iter_modules(waiting.__path__) if each.name != "__main__"]

with scratch_home():
    parts = (import_module(f"benchmarks.waiting.{name}") for name in sys.argv[1:] or PARTS)
    print_table(TARGET_HEADER, (row for part in parts for row in part.rows()))
