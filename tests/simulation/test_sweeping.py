import io
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import distributed
import networkx as nx
import numpy as np
import pytest
import xarray as xr
from support import make_tableaux, sigmoid, small_scenario

import otpop


def test_a_grid_opens_lazily_with_its_labels_and_each_conditions_own_numbers(tmp_path):
    grid = {"learner.kernel": ["stochastic-ot", "maxent"], "network.n": [12, 6], "generations": [2]}
    whole = otpop.sweep(small_scenario(), grid, out=tmp_path)
    assert whole.ranking.dims[:3] == ("learner_kernel", "network_n", "generations")
    assert whole.ranking.chunks
    assert whole.network_n.values.tolist() == [12, 6]
    one = whole.sel(learner_kernel="maxent", network_n=6, generations=2)
    expected = otpop.run(small_scenario(learner__kernel="maxent", network__n=6, generations=2))
    np.testing.assert_array_equal(one.ranking[:, :, :6], expected.ranking)
    assert one.ranking[:, :, 6:].isnull().all()
    xr.testing.assert_identical(otpop.open_result(tmp_path / one.file.item()), expected)
    otpop.plots.sweep(whole).savefig(io.BytesIO())


def test_listed_conditions_take_a_graph_or_a_vector_as_one_value(tmp_path):
    conditions = [
        {},
        {"network": nx.cycle_graph(5), "generations": 4},
        {"learner": {"initial": np.array([1.0, 2, 3, 4])}, "hearing": {"peers": 1}},
    ]
    whole = otpop.sweep(small_scenario(), {"seed": [3, 4]}, conditions=conditions, out=tmp_path)
    assert whole.condition.values.tolist()[:2] == ["unchanged", "network=Graph 1, generations=4"]
    assert whole.start_ranking[2, 0, 0, 0].values.tolist() == [1, 2, 3, 4]
    assert whole.divergence.count("generation")[:, 0, 0].values.tolist() == [3, 4, 3]
    otpop.plots.sweep(whole).savefig(io.BytesIO())


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({}, "give some settings"),
        ({"seed": 3}, "give a list"),
        ({"learner.kernel": "maxent"}, "give a list"),
        ({"seed": [1, 1]}, "seed=1 comes twice"),
        ({"steps": [1, 0]}, "with steps=0: steps: should be greater"),
        (dict.fromkeys(("seed", "steps"), range(1, 1000)), "too many conditions"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(tmp_path, vary, message):
    with pytest.raises(otpop.OtpopError, match=message):
        otpop.sweep(small_scenario(), vary, out=tmp_path / "sweep")
    assert not list(tmp_path.iterdir())


def test_a_folder_with_anything_else_is_refused(tmp_path):
    otpop.sweep(small_scenario(), {"seed": [1]}, out=tmp_path / "sweep")
    for scenario, vary in ((small_scenario(), [1, 2]), (small_scenario(steps=2), [1])):
        with pytest.raises(otpop.OtpopError, match="a different study"):
            otpop.sweep(scenario, {"seed": vary}, out=tmp_path / "sweep")
    with pytest.raises(otpop.OtpopError, match="holds other files"):
        otpop.sweep(small_scenario(), {"seed": [1]}, out=tmp_path)


def test_a_failing_condition_does_not_cost_the_others(tmp_path):
    with pytest.raises(otpop.OtpopError, match=r"1 of 2 conditions failed.*empty.*no neighbour"):
        otpop.sweep(small_scenario(), {"network.graph": ["empty", "cycle"]}, out=tmp_path)
    assert otpop.open_sweep(tmp_path).network_graph.values.tolist() == ["cycle"]


MANY = {"seed": range(8), "network.p": [0, 0.3, 0.6], "learner.prestige": [1, 1.5, 2, 2.5, 3]}


@pytest.mark.parametrize("network", [{}, {"network.seed": 1}])
def test_many_quick_conditions_go_in_batches_and_each_opens_as_its_own_run(tmp_path, network):
    scenario = small_scenario(replicates=2, events=[{"generation": 2, "network.k": 6}])
    whole = otpop.sweep(scenario.replace(network), MANY, out=tmp_path)
    assert len(list(tmp_path.glob("*.nc"))) == 4  # p = 0 and a prestige of 1 are kinds of their own
    for point in ((0, 0, 1), (5, 0.6, 2.5), (7, 0, 3)):
        changes = dict(zip(MANY, point, strict=True)) | {"recording.measures": ["language"]}
        expected = otpop.run(scenario.replace(network | changes))
        one = whole.sel(dict(zip(whole.varied, point, strict=True)))
        np.testing.assert_array_equal(one.ranking, expected.ranking)
        found = otpop.open_result(tmp_path / one.file.item())
        xr.testing.assert_allclose(found, expected, rtol=1e-9)
        assert otpop.scenario_of(found) == otpop.scenario_of(expected)
    with pytest.raises(otpop.OtpopError, match="is a batch"):
        otpop.open_result(tmp_path / "batch-0001.nc")

    (tmp_path / "batch-0002.nc").rename(tmp_path / ".lost")
    kept = (tmp_path / "batch-0001.nc").stat().st_mtime_ns
    assert otpop.open_sweep(tmp_path).divergence.isnull().any()
    assert otpop.sweep(scenario.replace(network), MANY, out=tmp_path).equals(whole)
    assert (tmp_path / "batch-0001.nc").stat().st_mtime_ns == kept


def test_a_bad_number_among_many_is_refused_before_anything_runs(tmp_path):
    with pytest.raises(otpop.OtpopError, match=r"with learner\.prestige=-1: learner\.prestige"):
        otpop.sweep(small_scenario(), {"learner.prestige": [*range(200), -1]}, out=tmp_path / "a")
    assert not list(tmp_path.iterdir())


def test_two_settings_give_a_phase_diagram_of_the_output_that_moved(tmp_path):
    tableaux = make_tableaux([[[0, 1, 0], [0, 0, 0]]] * 9 + [[[0, 0, 1], [1, 0, 0]]])
    grid = {"learner.production_bias.C0": [2, -1, 0], "learner.production_bias.C2": [0.5, 1]}
    scenario = small_scenario(tableaux=tableaux, learner={"plasticity": 0})
    rates, *_ = otpop.plots.sweep(otpop.sweep(scenario, grid, out=tmp_path)).axes
    assert rates.get_title("left") == "in9 → out9.0"
    expected = sigmoid(np.subtract.outer([-1, 0, 2], [0.5, 1]))
    np.testing.assert_allclose(rates.images[0].get_array(), expected, atol=1e-6)


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_killed_sweep_opens_no_port_and_resumes_to_the_same_numbers(tmp_path):
    scenario, folder = small_scenario(utterances=20_000), tmp_path / "sweep"
    script = f"""
import json, os, sys, otpop
sys.addaudithook(lambda event, _: event in ("socket.bind", "socket.connect") and os._exit(9))
scenario = otpop.Scenario(**json.loads({json.dumps(scenario.to_dict())!r}))
otpop.sweep(scenario, {{"seed": range(6)}}, out={str(folder)!r})"""
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        wait_for(lambda: list(folder.glob("*.nc")) or process.poll() is not None)
        assert process.poll() is None
        process.kill()
    kept = {path: path.stat().st_mtime_ns for path in folder.glob("*.nc")}
    assert 0 < len(kept) < 6
    whole = otpop.sweep(scenario, {"seed": range(6)}, out=folder, threads=1)
    assert all(path.stat().st_mtime_ns == stamp for path, stamp in kept.items())
    assert len(list(folder.iterdir())) == 7
    for seed in range(6):
        np.testing.assert_array_equal(
            whole.ranking[seed], otpop.run(scenario.replace(seed=seed)).ranking
        )


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(tmp_path):
    scenario = small_scenario(replicates=3, utterances=3000)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with ExitStack() as stack:
        options = {"n_workers": 0, "scheduler_kwargs": {"dashboard": False}}
        address = stack.enter_context(
            distributed.LocalCluster(**local, **options)
        ).scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += [
            "--nthreads=1",
            "--no-dashboard",
            *(f"--{k.replace('_', '-')}={v}" for k, v in local.items()),
        ]
        workers = [stack.enter_context(subprocess.Popen(command, cwd=tmp_path)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=100)

        def kill_one():
            wait_for(lambda: all(client.processing().values()))
            workers[0].kill()

        killing = stack.enter_context(ThreadPoolExecutor()).submit(kill_one)
        otpop.sweep(scenario, {"seed": range(8)}, out=tmp_path / "sweep", scheduler=address)
        killing.result()
        assert [worker.poll() is None for worker in workers] == [False, True]
        there = otpop.sweep(small_scenario(), MANY, out=tmp_path / "there", scheduler=address)
    assert there.equals(otpop.sweep(small_scenario(), MANY, out=tmp_path / "here"))
    for seed, path in enumerate(sorted(tmp_path.glob("sweep/*.nc"))):
        xr.testing.assert_identical(otpop.open_result(path), otpop.run(scenario.replace(seed=seed)))
    assert seed == 7
