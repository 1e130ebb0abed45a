import io

import networkx as nx
import numpy as np
import pytest
from matplotlib import rc_context
from support import small_scenario

import otpop


@pytest.mark.parametrize("figure", [otpop.plots.convergence, otpop.plots.timeline])
@pytest.mark.parametrize(
    "changes", [{}, {"generations": 1}, {"replicates": 3, "hearing": {"peers": 1}}]
)
def test_figures_show_labels_as_text(figure, changes):
    rows = [(r"$\bad{$", "_x", 3, [1, 0]), (r"$\bad{$", "y", 1, [0, 1])]
    result = otpop.run(small_scenario(tableaux=otpop.Tableaux.from_rows("AB", rows), **changes))
    svg = io.StringIO()
    with rc_context({"svg.fonttype": "none"}):
        figure(result).savefig(svg, format="svg")
    assert r"$\bad{$ → " in svg.getvalue()


def test_the_language_panel_draws_the_recorded_probabilities():
    result = otpop.run(small_scenario(replicates=2))
    drawn = [line.get_ydata() for line in otpop.plots.convergence(result).axes[0].lines]
    for row in result.tracked.values:
        mean = result.probability.sel(candidate=row).mean("replicate").values
        assert any(len(line) == 3 and np.allclose(line, mean) for line in drawn)


def test_a_large_network_is_drawn_in_part():
    drawing = otpop.plots.NetworkMap(nx.cycle_graph(3000))
    figure = drawing.figure(np.zeros(len(drawing.agents)), "zero")
    assert figure.texts[0].get_text() == "Network (1,000 of 3,000 agents)"
