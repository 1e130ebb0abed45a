"""Whole studies from command to answer: chains beside Praat, batches, sweeps and small commands."""

import os
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from against_praat import PLASTICITY
from population import command

import otpop
from otpop.formats.praat_writer import distribution_text, grammar_text

CHAINS, GENERATIONS, TOKENS = 100, 10, 100_000
PRAATS_CHAINS = 20  # which are timed; Praat runs one after another
SMALL = {"network.n": 10, "generations": 5, "utterances": 4}  # with 200 tokens in a life


def options(settings: dict) -> list[str]:
    return [f"--set={key}={value}" for key, value in settings.items()]


def praat_chains(tableaux: otpop.Tableaux, folder: str) -> float:
    """The seconds for all chains. A teacher says each input equally often, as Praat has it."""
    script = f"""
        corpus = Read from file: "pairs"
        grammar = Read from file: "grammar"
        for chain to {PRAATS_CHAINS}
            selectObject: corpus
            pairs = Copy: "heard"
            for generation to {GENERATIONS}
                selectObject: grammar
                Reset all rankings: 0
                plusObject: pairs
                Learn: 0, "Symmetric all", {PLASTICITY}, {TOKENS}, 1, 1, 0, "no", 1
                removeObject: pairs
                selectObject: grammar
                for k to {len(tableaux.constraints)}
                    value = Get ranking value: k
                    appendFileLine: "rankings", chain, tab$, generation, tab$, k, tab$, value
                endfor
                pairs = To PairDistribution: {TOKENS // len(tableaux.inputs)}, 0
            endfor
            removeObject: pairs
        endfor
    """
    learner = {"kernel": "maxent", "initial": np.zeros(len(tableaux.constraints))}
    files = {
        "grammar": grammar_text(replace(tableaux, learner=learner)),
        "pairs": distribution_text(tableaux.with_frequencies(tableaux.observed)),
        "script": script,
    }
    for name, text in files.items():
        Path(folder, name).write_text(text, "utf-8")
    start = time.perf_counter()
    subprocess.run(["praat", "--run", "script"], cwd=folder, check=True)
    return (time.perf_counter() - start) * CHAINS / PRAATS_CHAINS


def quickest(*arguments: object, folder: str, tries: int = 3) -> float:
    return min(command(*arguments, folder=folder)[0] for _ in range(tries))


def chains(files: list[Path], folder: str) -> None:
    settings = {"replicates": CHAINS, "generations": GENERATIONS, "steps": 1, "utterances": TOKENS}
    settings |= {"network.graph": "empty", "network.n": 1, "inputs": "uniform"}
    settings |= {"learner.plasticity": PLASTICITY, "learner.domain": "free"}
    run = [*options(settings), '--set=recording.measures=["language"]', "--overwrite"]
    print("| File | Praat, seconds | otpop | Ratio |\n|---|--:|--:|--:|")
    for file in files:
        ours = quickest("run", file, *run, folder=folder)
        theirs = praat_chains(otpop.read_tableaux(file), folder)
        print(f"| `{file.name}` | {theirs:.0f} | {ours:.1f} | {theirs / ours:.0f}× |", flush=True)


def batches(file: Path) -> None:
    scenario, values = otpop.Scenario(tableaux=file).replace(SMALL), np.linspace(0.01, 0.5, 2000)
    print("\n| Varied | Small runs a second |\n|---|--:|")
    for key in ("learner.plasticity", "learner.production_bias", "channel.mishearing", "seed"):
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            otpop.batch(scenario, {key: range(len(values)) if key == "seed" else values})
            seconds.append(time.perf_counter() - start)
        print(f"| `{key}` | {len(values) / min(seconds):,.0f} |", flush=True)


def commands(file: Path, folder: str) -> None:
    small, ranking = options(SMALL), ",".join(["1"] * len(otpop.read_tableaux(file).constraints))
    grid = [f"--vary=learner.prestige={','.join(map(str, range(2, 42)))}"]
    grid += [f"--vary=learner.plasticity={','.join(str(n / 1000) for n in range(1, 26))}"]
    tiny = ("run", file, *small, "--out=tiny.nc", "--overwrite")
    found = {
        "`inspect`": quickest("inspect", file, folder=folder),
        "`fit`": quickest("fit", file, folder=folder),
        "`predict`": quickest("predict", file, "--ranking", ranking, folder=folder),
        "One small run, with its figure": quickest(*tiny, folder=folder),
        "Its report": quickest("report", "tiny.nc", "--overwrite", folder=folder),
        "A run of 1,000 such replicates": quickest(
            "run", file, *small, "--set=replicates=1000", folder=folder, tries=1
        ),
        "A sweep of 1,000 such conditions": quickest(
            "sweep", file, *small, *grid, "--out=sweep", folder=folder, tries=1
        ),
    }
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(folder, "cache"))):
        found["The small run, when nothing is compiled yet"] = command(*tiny, folder=folder)[0]
    print("\n| Command | Seconds |\n|---|--:|")
    for name, seconds in found.items():
        print(f"| {name} | {seconds:.2f} |")


def main(files: list[Path]) -> None:
    """The chains on each file of up to 100 inputs, and the rest on the first."""
    with tempfile.TemporaryDirectory() as folder:
        chains([file for file in files if len(otpop.read_tableaux(file).inputs) <= 100], folder)
        batches(files[0])
        commands(files[0], folder)
