"""Every bundled scenario runs, and finds what its text says."""

import io
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import networkx as nx
import otpop.scenarios
import pytest

import otpop

FINDINGS = {
    "counting": r"falls from 8\d% to 3\d%.* gains 3[5-8] points",
    "epenthesis": r"make up [2-4]\.\d% of /pat/",
    "example_4": r"ends at 0\.6[012]\d; theory gives 0\.615",
    "ganging": r"^Strong ganging-up: \+a-t-p → of-genitive has 5\d%, and at most 3\d%[^.]*\.$",
    "genitive": r"more than [01]\.\d% from the corpus in generation 1",
    "kernels": r"maxent 0\.3\d, noisy-hg 0\.[34]\d, stochastic-ot 0\.00",
    "reversal": r"goes from 0\.[01]\d to 0\.[89]\d, and passes ½ in generation \d",
    "ten_bosch": r"(?s)orders: (\w+ 0\.3\d.. ?){3}.*0\.204.*0\.693.*0\.223.*3\.446.*1\.21.*0\.60",
    "plasticity": r"to 1\.\d+% with constant plasticity, and to 0\.[01]\d% with",
}
#: For the studies whose numbers the gallery gives: where they stand in the script's own finding,
#: in the gallery's order.
GALLERY = {
    "hughto": (r"(?s)uniform, 0: \S+ \S+ (\S+).*uniform, 10000: \S+ \S+ (\S+)", [1, 2]),
    "ohara": (r"finals (\S+) .*only (\S+) .*p\] (\S+) .*finals (\S+)", [1, 2, 3, 4]),
    "case_marking": (r"mark (\d+)%\D+(\d+)%\D+(\d+)%\D+(\d+)%", [2, 3, 1, 4]),
    "innovation": (r"half: (\d+)\D+(\d+)\D+(\d+)", [1, 2, 3]),
    "lexical_diffusion": (r"Zipfian\D+(\d+)%\D+(\d+)%\D+(\d+)%\D+(\d+)%", [1, 2, 3]),
    "incrementation": (r"at (\d+)%\D+(\d+)\D+(\d+)%\D+(\d+)%\D+(\d+)%", [1, 2, 3, 4, 5]),
    "do_support": (r"(\d+), (\d+)%\D+(\d+)%", [1, 2, 3]),
    "contact": (r"(\d+)%\D+(\d+)%\D+(\d+)%\D+(\d+)%", [1, 2, 3, 4]),
    "divergence": (r"(\d+)%\D+(\d+)%", [1, 2]),
    "dialects": (r"youngest have (\d+)% and its oldest (\d+)%", [1, 2]),
}


def finding_of(name, changes):
    script = import_module(f"otpop.scenarios.{name}")
    figure, finding = script.conclude(otpop.run(script.scenario.replace(changes)))
    figure.savefig(io.BytesIO(), format="svg")
    return finding


def test_every_scenario_is_tried():
    names = {each.name for each in pkgutil.iter_modules(otpop.scenarios.__path__)}
    assert names == {*FINDINGS, *GALLERY}


@pytest.mark.parametrize("name", FINDINGS)
def test_finding(name):
    finding = finding_of(name, {} if name == "reversal" else {"generations": 1})
    assert re.search(FINDINGS[name], finding), finding


@pytest.mark.parametrize("name", GALLERY)
def test_the_gallery_gives_the_numbers_of_the_whole_study(name):
    page = (Path(__file__).parents[2] / "docs/gallery.md").read_text("utf-8")
    if f"networkx {nx.__version__};" not in page:
        pytest.skip("this networkx may draw other graphs from the same seed")
    cell = re.search(rf"\| `{name.replace('_', '-')}` \|.*\|(.*)\|", page)[1]
    pattern, order = GALLERY[name]
    found = re.search(pattern, finding_of(name, {}))
    for printed, place in zip(re.findall(r"\d+(?:\.\d+)?", cell), order, strict=True):
        value = float(found[place]) * (100 if name == "hughto" else 1)
        half_a_digit = 0.5 * 10.0 ** -len(printed.partition(".")[2])
        assert abs(value - float(printed)) <= half_a_digit + 1e-9
