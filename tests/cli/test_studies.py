import json
from pathlib import Path

import numpy as np

import otpop

QUICK = (
    "--set",
    "steps=2",
    "--set",
    "network.n=10",
    "--set",
    "replicates=3",
    "--set",
    "generations=2",
)


def test_sweep_reads_lists_and_tables_as_single_values(otpop_command):
    grid = ("--vary", "learner.initial=[1, 2], 0", "--vary", "utterances=1,50")
    conditions = ("--condition", "hearing={peers=0.5, elders=0.5}, seed=2", "--condition", "seed=3")
    status, out, _ = otpop_command(
        "sweep", "codas.csv", *QUICK, *grid, *conditions, "--out", "s", "--json"
    )
    rows = json.loads(out)["conditions"]
    assert (status, len(rows), Path("s/sweep.png").exists()) == (0, 8, True)
    result = otpop.open_result(f"s/{rows[1]['file']}")
    spec = otpop.scenario_of(result)
    assert (spec.learner.initial, spec.utterances, spec.seed, spec.hearing.peers) == (
        [1, 2],
        50,
        2,
        0.5,
    )
    assert np.isclose(rows[1]["divergence"][0], result.divergence[:, -1].mean())


def test_sweep_prints_a_table_and_refuses_another_study(otpop_command):
    command = ("sweep", "codas.csv", *QUICK, "--out", "s", "--vary")
    assert "complete" in otpop_command(*command, "network.graph=cycle,complete")[1]
    status, _, err = otpop_command(*command, "seed=1,2")
    assert (status, "a different study" in err) == (1, True)


def test_a_run_is_resumed_broken_down_and_labelled(otpop_command):
    otpop_command("run", "codas.csv", *QUICK, "--set", "lifespan=2", "--figure", "ages")
    status, _, err = otpop_command("run", "codas.nc", "--resume", "--set", "generations=4")
    assert (status, otpop.open_result("codas.nc").sizes["generation"]) == (0, 4), err
    otpop_command("convert", "codas.nc", "ages.csv", "--by", "age")
    assert len(Path("ages.csv").read_text().splitlines()) == 1 + 10 * 3 * 4
    assert "1.000 [0.292, 1.000]" in otpop_command("typology", "codas.nc")[1]
    assert (
        json.loads(otpop_command("typology", "codas.nc", "--json")[1])["pattern"][0] == "[bold]pat"
    )


def test_a_dated_table_has_a_trend_a_run_and_an_inference(otpop_command):
    rows = "".join(f"{1400 + 20 * n},{90 - 16 * n},{10 + 16 * n}\n" for n in range(6))
    Path("a.csv").write_text(f"year,old,new\n{rows}")
    roles = ("--outcome", "old,new", "--date", "year")
    report = json.loads(otpop_command("trend", "a.csv", *roles, "--json")[1])
    assert (report["constant_rate"], Path(report["figure"]).exists()) == (None, True)
    small = (
        "calendar.start=1400",
        "steps=1",
        "utterances=500",
        "network.n=8",
        "learner.domain=free",
    )
    study = ("a.csv", *roles, *(f"--set={each}" for each in small))
    assert "parts from the history" in otpop_command("run", *study)[1]

    key = "learner.production_bias.*old"
    status, out, err = otpop_command(
        "infer", *study, "--free", f"{key}=0:3", "--out", "bias.nc", "--json"
    )
    assert status == 0, err
    posterior = json.loads(out)["posterior"][key]
    assert posterior["low"] < 25 * report["slope"] < posterior["high"]
    assert "overdispersion" in otpop_command("infer", *study, "--runs=60", "--out", "drift.nc")[1]
    assert "favour “bias.nc” over “drift.nc”" in otpop_command("compare", "drift.nc", "bias.nc")[1]
    assert "KEY=LOW:HIGH" in otpop_command("infer", *study, "--free", key, "--out", "x.nc")[2]
    assert "not an inference" in otpop_command("compare", "a.nc", "bias.nc")[2]
