"""Whole populations: beside plain Mesa, on two threads, with recording, and a million agents."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import mesa
import networkx as nx
import numpy as np

import otpop

KERNELS = ("maxent", "stochastic-ot", "noisy-hg")
MIXED = {"elders": 0.8, "peers": 0.2}
POPULATIONS = {
    "100 agents, corpus": {"hearing": {"corpus": 1}},
    "100 agents, elders": {},
    "1,000 agents, corpus": {"network": {"n": 1000}, "hearing": {"corpus": 1}},
    "1,000 agents, elders": {"network": {"n": 1000}},
    "1,000 agents, peers": {"network": {"n": 1000}, "hearing": {"peers": 1}},
    "20,000 agents, elders and peers": {"network": {"n": 20_000}, "hearing": MIXED},
    "20,000 agents, peers": {"network": {"n": 20_000}, "hearing": {"peers": 1}},
    "10,000 pairs of peers": {
        "replicates": 10_000,
        "network": {"graph": "path", "n": 2},
        "hearing": {"peers": 1},
    },
}


class PlainSpeaker(mesa.Agent):
    """A MaxEnt learner as one would write it with Mesa and NumPy."""

    def __init__(self, model):
        super().__init__(model)
        self.ranking = np.zeros(model.tableaux[0].shape[1])

    def speak(self, violations):
        harmony = -violations @ self.ranking
        odds = np.exp(harmony - harmony.max())
        return self.model.rng.choice(len(odds), p=odds / odds.sum())

    def listen(self):
        self.violations = self.random.choices(self.model.tableaux, self.model.shares)[0]
        self.heard = self.random.choice(self.neighbours).speak(self.violations)

    def learn(self):
        if (own := self.speak(self.violations)) != self.heard:
            step = 0.1 * (self.violations[own] - self.violations[self.heard])
            self.ranking = np.maximum(self.ranking + step, 0)


def plain_rate(scenario: otpop.Scenario, rounds: int = 10) -> float:
    """Tokens a second for such agents, who hear their peers."""
    model, tableaux = mesa.Model(rng=1), scenario.tableaux
    model.tableaux = [tableaux.violations[rows] for rows in tableaux.rows()]
    model.shares = scenario.input_shares().tolist()
    agents = [PlainSpeaker(model) for _ in range(scenario.size)]
    for node, neighbours in nx.watts_strogatz_graph(
        **scenario.network.arguments, seed=1
    ).adjacency():
        agents[node].neighbours = [agents[each] for each in neighbours]
    start = time.perf_counter()
    for _ in range(rounds):
        model.agents.do("listen").do("learn")
    return rounds * scenario.size / (time.perf_counter() - start)


def rate(scenario: otpop.Scenario, threads: int) -> float:
    """Tokens a second in the quickest of some steps of the second generation."""
    model, seconds = otpop.Population(scenario, threads=threads), []
    model.step()
    model.next_generation()
    while sum(seconds) < 1 and model.generation == 2:
        start = time.perf_counter()
        model.step()
        seconds.append(time.perf_counter() - start)
    return scenario.replicates * scenario.size * scenario.utterances / min(seconds)


def recording(scenario: otpop.Scenario) -> str:
    """A run's time, and the share of it that is spent outside the model's steps."""
    otpop.run(scenario.replace(generations=2, steps=1))
    step, seconds = otpop.Population.step, []

    def timed_step(model: otpop.Population) -> None:
        start = time.perf_counter()
        step(model)
        seconds.append(time.perf_counter() - start)

    with mock.patch.object(otpop.Population, "step", timed_step):
        start = time.perf_counter()
        otpop.run(scenario)
        whole = time.perf_counter() - start
    return f"{whole:.1f} s, {1 - sum(seconds) / whole:.0%}"


def command(*arguments: object, folder: str | None = None) -> tuple[float, float]:
    """The seconds and the peak GiB of an `otpop` command."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-m", "otpop", *map(str, arguments)], cwd=folder, **quiet
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert not status, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 2 ** (
        30 if sys.platform == "darwin" else 20
    )


def main(files: list[Path]) -> None:
    file = files[0]
    default = otpop.Scenario(tableaux=file)
    base = default.replace(utterances=200)
    peers = base.replace(POPULATIONS["1,000 agents, peers"], learner={"plasticity": 0.1})
    plain, ours = max(plain_rate(peers) for _ in range(3)), rate(peers, 1)
    print(f"Plain Mesa: {plain:,.0f} tokens a second; otpop on one thread: {ours / plain:.0f}×\n")
    print("| Population | Million tokens a second, one thread | Two threads |\n|---|--:|--:|")
    for name, settings in POPULATIONS.items():
        scenario = base.replace(settings)
        if scenario.size * scenario.replicates <= 1000:
            scenario = default.replace(settings)
        one, two = (rate(scenario, threads) for threads in (1, 2))
        print(f"| {name} | {one / 1e6:.0f} | {two / one:.1f}× |", flush=True)
    print(f"\n| File | {' | '.join(KERNELS)} |\n|---|--:|--:|--:|")
    for each in files:
        runs = (otpop.Scenario(tableaux=each, learner={"kernel": kernel}) for kernel in KERNELS)
        print(f"| `{each.name}` | {' | '.join(map(recording, runs))} |", flush=True)
    print("\n| Agents | Generations | Seconds | GiB |\n|--:|--:|--:|--:|")
    for agents, generations in ((100_000, 3), (100_000, 30), (1_000_000, 3)):
        settings = {"network.n": agents, "network.k": 8, "generations": generations, "steps": 10}
        settings |= {"utterances": 20} | {f"hearing.{name}": share for name, share in MIXED.items()}
        with tempfile.TemporaryDirectory() as folder:
            changes = (f"--set={key}={value}" for key, value in settings.items())
            seconds, peak = command("run", file, *changes, folder=folder)
        print(f"| {agents:,} | {generations} | {seconds:.0f} | {peak:.2f} |", flush=True)
