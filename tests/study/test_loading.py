import pytest

import otpop

TOML = """\
tableaux = "data/codas.csv"   # relative to this file
seed = 4

[learner]
kernel = "maxent"
plasticity = 0.1

[[groups]]
name = "a"
share = 0.2

[[groups]]
name = "b"
share = 0.3

[network]
graph = "cycle"
n = 10
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/codas.csv").write_text(
        "input,candidate,frequency,A,B\na,x,3,1,0\na,y,1,0,1\n"
    )

    def load(text, encoding="utf-8"):
        (tmp_path / "study.toml").write_bytes(text.encode(encoding))
        return otpop.load_scenario(tmp_path / "study.toml")

    return load


def test_toml_and_python_build_the_same_scenario(load, tmp_path):
    expected = otpop.Scenario(
        tableaux=tmp_path / "data/codas.csv",
        seed=4,
        learner={"plasticity": 0.1},
        groups=[{"name": "a", "share": 0.2}, {"name": "b", "share": 0.3}],
        network={"graph": "cycle", "n": 10},
    )
    assert load(TOML) == expected
    assert load(TOML.replace("\n", "\r\n").replace("learner", "Learner"), "utf-16") == expected
    assert load(TOML.replace("seed = 4", "seed = 5")) != expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("plasticity", "plasticty", "line 6: learner.plasticty: .*did you mean 'plasticity'"),
        ("0.3", "3", "line 14: groups.1.share: should be less than or equal to 1"),
        ("n = 10", "n = 1.5", "line 18: network.n"),
        ("0.1", "0,1", "line 6: .*decimals a point"),
        ("codas", "onsets", r"line 1: tableaux: .*onsets\.csv: No such file"),
        ("seed = 4", "format_version = 2", "format version 2"),
        ("seed = 4", "seed = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:12],
)
def test_a_mistake_names_the_file_and_line(load, old, new, message):
    with pytest.raises(otpop.OtpopError, match=rf"study\.toml. .*{message}"):
        load(TOML.replace(old, new))
