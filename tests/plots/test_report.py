import base64
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from support import small_scenario

import otpop

MARKUP = "</td><script>alert(1)</script>"


def test_a_report_stands_alone_and_its_labels_stay_text(tmp_path):
    rows = [(MARKUP, "ŋ" + MARKUP, 3, [1, 0]), (MARKUP, "y", 1, [0, 1])]
    scenario = small_scenario(
        tableaux=otpop.Tableaux.from_rows([MARKUP, "Max"], rows),
        description=MARKUP,
        replicates=2,
        lifespan=2,
        groups=[{"name": MARKUP, "share": 0.5}],
    )
    otpop.write_report(otpop.run(scenario), tmp_path / "report.html")
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert not page.find_all(["script", "link"])
    assert [image["alt"] for image in page("img")] == [
        name for name in otpop.plots.FIGURES if name not in ("words", "s-curve", "history")
    ]
    assert all(image["src"].startswith("data:image/svg") for image in page("img"))
    assert "ŋ" + MARKUP in [cell.text for cell in page("td")]
    Path(tmp_path / "a.toml").write_bytes(base64.b64decode(page.a["href"].partition(",")[2]))
    assert otpop.read_scenario(tmp_path / "a.toml") == scenario


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {"learner.kernel": "stochastic-ot"},
            "stochastic OT grammar, with normal evaluation noise of sd 2.",
        ),
        ({"learner.plasticity": 0.25}, "plasticity of 0.25."),
        ({"learner.plasticity": {"schedule": "stages"}}, "multiplied by 0.1 after each 5 tokens"),
        (
            {"learner.frozen": ["C1"], "learner.spreading": 0.2},
            "0.2. The constraints [C1] were",
        ),
        ({"learner.inherit": True, "learner.initial": 3}, "ranking, and the founders from 3."),
        ({"learner.bottleneck": 4}, "only 4 distinct exchanges"),
        ({"timing": "sequential", "pairing": "edge"}, "from a random edge"),
        ({"channel.slips": 0.1}, "slipped to another candidate at the rate 0.1"),
        ({"learner.prestige": 2}, "The prestige was 2."),
        ({"lifespan": 2}, "heard 40 tokens"),
        ({"replicates": 2}, "drawn anew for each run"),
        ({"events": [{"generation": 2, "network.p": 1}]}, "changed to network.p = 1"),
    ],
)
def test_the_methods_tell_each_setting_only_when_it_is_used(changes, words):
    assert words in otpop.methods(otpop.run(small_scenario().replace(changes)))
    assert words not in otpop.methods(otpop.run(small_scenario()))


@pytest.mark.parametrize(
    ("network", "words"),
    [
        ({"n": 20, "k": 5}, "(n = 20, k = 4, p = 0.1). An agent has 4 neighbours"),
        ({"graph": "star", "n": 20}, "We simulated 21 agents"),
        ({"graph": "karate_club"}, "edge weights from 1 to 7"),
    ],
)
def test_the_methods_tell_the_graph_that_ran(network, words):
    assert words in otpop.methods(otpop.run(small_scenario(network=network)))
