"""The readers on large tableaux and on ten copies of them, beside Praat and pandas."""

import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from timeit import repeat

import pandas as pd
from against_praat import random_tableaux

import otpop


def praat_seconds(*paths: Path) -> float:
    script = paths[0].with_suffix(".praat")
    reads = [f'Read from file: "{path.name}"' for path in paths]
    script.write_text("\n".join(["stopwatch", *reads, "t = stopwatch", "writeInfo: t"]))
    return min(float(subprocess.check_output(["praat", "--run", script])) for _ in range(3))


def best(job: partial) -> float:
    return min(repeat(job, number=1, repeat=3))


def main() -> None:
    original = random_tableaux(60, 250, 12)
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            many = original.select(list(range(len(original.inputs))) * copies)
            many = replace(many, inputs=[f"{name}{t}" for t, name in enumerate(many.inputs)])
            grammar, table = (Path(folder, f"{copies}.{kind}") for kind in ("OTGrammar", "csv"))
            for path in (grammar, table):
                otpop.write_tableaux(many, path)
            # Under its own name, the distribution would be read whenever the grammar is.
            pairs = grammar.with_suffix(".PairDistribution").rename(grammar.with_suffix(".txt"))
            alone = best(partial(otpop.read_tableaux, grammar))
            joined = best(partial(otpop.read_tableaux, grammar, frequencies=pairs))
            csv = best(partial(otpop.read_tableaux, table))
            print(
                f"{len(many.candidates):,} candidates: "
                f"OTGrammar {alone:.3f} s (Praat {praat_seconds(grammar):.3f}), "
                f"with frequencies {joined:.3f} s (Praat {praat_seconds(grammar, pairs):.3f}), "
                f"CSV {csv:.2f} s (pandas {best(partial(pd.read_csv, table)):.2f})"
            )
