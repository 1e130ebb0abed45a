"""The standard figures of a result, by name."""

from collections.abc import Callable

import xarray as xr
from matplotlib.figure import Figure

from otpop.analysis.breakdown import breakdown
from otpop.analysis.history import has_reached_history
from otpop.analysis.movement import Movement
from otpop.analysis.time_course import rising_outputs
from otpop.analysis.typology import typology as find_typology
from otpop.plots import comparison
from otpop.plots.change import apparent_time, s_curve
from otpop.plots.convergence import convergence
from otpop.plots.cumulativity import cumulativity
from otpop.plots.dated import run_and_history
from otpop.plots.orderings import orderings
from otpop.plots.typology import typology
from otpop.plots.words import words
from otpop.results.schema import has_recorded, scenario_of


def _by(criterion: str) -> Callable[[xr.Dataset], Figure]:
    return lambda result: comparison.breakdown(breakdown(result, criterion, topics=["language"]))


FIGURES: dict[str, Callable[[xr.Dataset], Figure]] = {
    "history": run_and_history,
    "convergence": convergence,
    "s-curve": s_curve,
    "apparent-time": apparent_time,
    "cumulativity": cumulativity,
    "orderings": orderings,
    "typology": lambda result: typology(find_typology(result)),
    "words": words,
    "groups": _by("group"),
    "ages": _by("age"),
}
CAPTIONS = {
    "history": "The observed rates over the run, for the most observed inputs. A bar allows for "
    "the number of tokens, the dispersion of the sources, and the differences between replicates.",
    "convergence": "The language and the rankings over time, with the largest movers first. (+3) "
    "marks an input that stands for three more with the same violations. Bands hold 90% of "
    "replicates, or of agents for rankings; dashed lines are the theory's prediction, where it "
    "makes one.",
    "s-curve": "For each input, the output that rose most. A line is the mean of the replicates' "
    "least-squares fits to the log-odds, while the mean rate is between 2% and 98%. Parallel lines "
    "are the constant rate effect; where the points bend, a slope is only an average. Bands and "
    "brackets are 95% intervals over any replicates.",
    "apparent-time": "What speakers of each age say at some dates, with 95% intervals over any "
    "replicates. The youngest may differ only because they have not finished learning.",
    "cumulativity": "Above, how much an output gains when constraints gang up, or when one is "
    "violated more than once, as other outputs of the language show it. Bands are 95% intervals "
    "over replicates. The probes use made-up candidates, and depend on the starting weights.",
    "orderings": "First the pairs of constraints that the language requires in one order, and how "
    "many speakers' orderings have them. The other panels show all of the speakers' rankings, "
    "which may depend on their start. ten Bosch's PRO model is drawn only if they determine it, "
    "and whole orders only if they recur.",
    "typology": "Languages labelled by their most probable outputs. Bands and bars are 95% "
    "intervals over replicates.",
    "words": "An input's regular output is the commonest one of the most words in the corpus, and "
    "an exception has another there. Rare, middling and frequent words each take a third of the "
    "range of log frequencies; legends count them. Bands are 95% intervals over any replicates.",
    "groups": "Each group's language and variation, with 95% intervals over any replicates.",
    "ages": "Language and variation by age, with 95% intervals over any replicates.",
}


def figures_of(result: xr.Dataset) -> list[str]:
    """The names of the figures that have something to show of a result.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.

    Returns
    -------
    list of str
        Keys of `FIGURES`.

    Examples
    --------
    >>> otpop.plots.figures_of(result)
    ['convergence', 'cumulativity', 'orderings']
    """
    has_lexicon = scenario_of(result).words is not None  # which allows no breakdown
    movement = Movement(result, rerun=False) if has_recorded(result, "language", "curves") else None
    has_course = movement is not None and movement.by_generation and len(movement.times) > 2
    applies = {
        "history": has_reached_history(result),
        "convergence": movement is not None,
        "s-curve": movement is not None and has_course and bool(rising_outputs(movement)),
        "apparent-time": movement is not None and "age" in result and not has_lexicon,
        "cumulativity": has_recorded(result, "language", "cumulativity"),
        "orderings": has_recorded(result, "language", "orderings"),
        "typology": result.sizes["replicate"] > 1,
        "words": has_recorded(result, "words"),
        "groups": result.sizes["group"] > 1 and not has_lexicon,
        "ages": "age" in result and not has_lexicon,
    }
    return [name for name in FIGURES if applies.get(name, True)]
