"""Measure all that `docs/performance.md` reports, and print it as Markdown.

    uv run python benchmarks/run.py FILE [FILE ...]

The files are real tableaux. All are timed beside Praat; the first serves the populations.
"""

import sys
from pathlib import Path

import against_praat
import dashboard
import features
import forces
import lexicon
import orderings
import population
import readers
import studies

if __name__ == "__main__":
    files = [Path(name).resolve() for name in sys.argv[1:]] or sys.exit(__doc__)
    sections = {
        "Learning, beside Praat": lambda: against_praat.main(files),
        "Whole studies": lambda: studies.main(files),
        "Populations": lambda: population.main(files),
        "Forces and demography": forces.main,
        "Words": lexicon.main,
        "Features": features.main,
        "The dashboard": dashboard.main,
        "PRO": orderings.main,
        "Reading files": readers.main,
    }
    for title, measure in sections.items():
        print(f"\n## {title}\n", flush=True)
        measure()
