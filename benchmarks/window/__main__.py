"""python -m benchmarks.window [PART...]"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.harness import TARGET_HEADER, print_table, scratch_home
from benchmarks.window import edits, launch, opening, sliders, stalls
from regress_gui.shell.application import create_application

PARTS = {
    "launch": launch.rows,
    "sliders": sliders.rows,
    "sliders-10M": sliders.tenfold_rows,
    "width": sliders.width_rows,
    "opening": opening.rows,
    "opening-10M": opening.tenfold_rows,
    "filter": edits.filter_rows,
    "edits": edits.rows,
    "stalls": stalls.rows,
    "stalls-10M": stalls.tenfold_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--folder", type=Path, help="keep the data files here, for the next run")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    create_application()
    with scratch_home(), tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        parts = (PARTS[name](folder) for name in options.parts or PARTS)
        print_table(TARGET_HEADER, (row for rows in parts for row in rows))


if __name__ == "__main__":
    main()
