"""The typology of a result: which language patterns arise, last, and turn into which."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
import xarray as xr

from otpop.analysis.breakdown import Subpopulations
from otpop.arrays import Bools, Floats, Ints
from otpop.errors import OtpopError
from otpop.grammar.tableaux import Tableaux
from otpop.jit.streams import derive
from otpop.jit.threads import usable_cores
from otpop.measures.intervals import ESTIMATE, share_interval
from otpop.measures.language import survey_for
from otpop.measures.patterns import consensus, fates, frequencies, winners
from otpop.measures.sample import sampling_keys
from otpop.measures.survey import Speakers
from otpop.results.schema import calendar_attributes, scenario_of
from otpop.results.snapshots import speakers_in
from otpop.scenario.scenario import Scenario

_KEPT = 30  # patterns; the rarer ones are pooled
_SPELT = 8  # inputs whose outputs may make up a pattern's name
_DRAWS = 400  # for each agent, where probabilities are sampled
_CELLS = 2_000_000  # probabilities held at once


def typology(result: xr.Dataset, *by: str, threshold: float = 0.5, quorum: float = 1) -> xr.Dataset:
    """Label each agent's language, and give the patterns' statistics with 95% intervals.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.
    *by : str
        As in `breakdown`.
    threshold : float, optional
        A language is `"variable"` unless every input has one output with more probability.
    quorum : float, optional
        The share of a replicate's agents who must have one pattern for a consensus.

    Returns
    -------
    Dataset
        `docs/typology.md` lists its variables.

    Examples
    --------
    >>> otpop.typology(result).pattern.values.tolist()
    ['pat', 'variable']
    """
    if not (0 <= threshold < 1 and 0 < quorum <= 1):
        raise OtpopError("the threshold and the quorum are shares: from 0, and up to 1")
    spec, subpopulations = scenario_of(result), Subpopulations(result, by)
    labeller, generations = _Labeller(spec, threshold), result.generation.values.tolist()
    node_keys = sampling_keys(spec, result.replicate.values)
    nodes = np.sort(node_keys.argsort(axis=1)[:, : spec.recording.sample], axis=1)
    sample = np.arange(len(nodes))[:, None], nodes

    found = [
        labeller.agents(speakers_in(result, spec, g, sample, derive(node_keys[sample], g)))
        for g in [0, *generations]
    ]
    numbers, tops, lives = (np.stack(each, axis=1) for each in zip(*found, strict=True))
    unlearned, spoken = numbers[:, 0].copy(), numbers.copy()
    for group, role in enumerate(spec.roles[: len(spec.learners)]):
        if role.learner.founders is None and role.hearing.peers < 1:
            members = (result.start_group_of.values[sample] == group) & lives[:, 0]
            numbers[:, 0][members], tops[:, 0][members] = labeller.corpus(group)
            spoken[:, 0][members] = -1  # neither a corpus nor a newborn is part of a consensus
    (labels, baseline), coords = labeller.named(numbers, unlearned)
    labels[~lives] = -1

    count, parts = len(coords["pattern"]), []
    members = [
        [each[sample] for each in subpopulations.members(g)] for g in [generations[0], *generations]
    ]
    for counted in np.moveaxis(np.array(members), 0, 2) & lives:
        top = share_interval((tops * counted).sum(axis=2), counted.sum(axis=2))
        part = fates(labels, counted, count) | consensus(spoken, counted, quorum)
        part["baseline"] = ("pattern", "estimate"), frequencies(baseline, counted[:, 0], count)
        parts.append(part | {"top_probability": (("generation", "estimate"), top)})
    return xr.Dataset(
        {
            n: subpopulations.joined(dims, [p[n][1] for p in parts])
            for n, (dims, _) in parts[0].items()
        }
        | {"label": (("replicate", "generation", "sampled"), labels)},
        coords
        | subpopulations.coords
        | {"replicate": result.replicate, "generation": [0, *generations], "estimate": ESTIMATE}
        | {"agent": (("replicate", "sampled"), nodes)},
        {"threshold": threshold, "quorum": quorum} | calendar_attributes(spec),
    )


def _twins_merged(tableaux: Tableaux) -> Tableaux:
    """Candidates with the same violations as one output, since they tie under every ranking."""
    if tableaux.has_hidden_structure:
        return tableaux
    kinds = list(zip(tableaux.tableau_of, map(bytes, tableaux.violations), strict=True))
    twins = defaultdict(list)
    for kind, output in zip(kinds, tableaux.outputs, strict=True):
        twins[kind].append(output)
    return tableaux.with_overt("~".join(twins[kind]) for kind in kinds)


class _Labeller:
    """Numbers the patterns as it meets them. A variable language has the number -1."""

    def __init__(self, spec: Scenario, threshold: float) -> None:
        self._spec, self._threshold, self._shares = spec, threshold, spec.input_shares()
        self._survey = survey_for(spec, _DRAWS)
        self._numbers: dict[bytes, int] = {}
        self._tableaux = _twins_merged(spec.tableaux)

    def agents(self, speakers: Speakers) -> tuple[Ints, Floats, Bools]:
        """Each node's pattern, the mean probability of its top outputs, and if it is occupied."""
        shape, count = speakers.groups.shape, speakers.groups.size
        flat = Speakers(*(each.reshape(1, count, *each.shape[2:]) for each in speakers))  # type: ignore[arg-type]
        size, found = max(1, _CELLS // len(self._spec.tableaux.candidates)), []
        for start in range(0, count, size):
            part = flat.part(slice(1), slice(start, start + size))
            found.append(self._label(self._survey.languages(part, usable_cores())[0]))
        numbers, tops = (np.concatenate(x).reshape(shape) for x in zip(*found, strict=True))
        return numbers, tops, speakers.present

    def corpus(self, group: int) -> tuple[Ints, Floats]:
        """The same for a group's corpus."""
        return self._label(self._spec.resolved_learners[group].corpus.observed[None])

    def named(self, *numbers: Ints) -> tuple[list[Ints], dict[str, Any]]:
        """The same labels as positions among the commonest patterns, and those as coordinates."""
        tableaux, used = self._tableaux, self._shares > 0
        counts = np.bincount(np.concatenate([each.ravel() for each in numbers]) + 1)
        kept = np.argsort(-counts[1:], kind="stable")[: min(_KEPT, np.count_nonzero(counts[1:]))]
        known = np.frombuffer(b"".join(self._numbers), np.int32).reshape(-1, used.sum())
        kept = kept[np.lexsort(known[kept].T[::-1])] if len(known) <= _KEPT else kept
        outputs = np.array(tableaux.outputs, object)[known[kept]]
        telling = (outputs != outputs[:1]).any(axis=0) if used.sum() > _SPELT else used[used]
        names = [" ".join(row) for row in outputs[:, telling]]
        if (
            not 0 < telling.sum() <= _SPELT
            or max(Counter([*names, "variable", "other"]).values()) > 1
        ):
            names = [f"pattern {number + 1}" for number in range(len(kept))]
        names += ["variable"] + (["other"] if np.count_nonzero(counts[1:]) > len(kept) else [])
        places = np.full(len(known) + 1, len(kept) + 1)
        places[kept], places[-1] = range(len(kept)), len(kept)
        table = np.vstack([outputs, np.full((len(names) - len(kept), used.sum()), "")])
        return [places[each] for each in numbers], {
            "pattern": names,
            "becomes": names,
            "input": np.array(tableaux.inputs, object)[used],
            "output": (("pattern", "input"), table),
        }

    def _label(self, languages: Floats) -> tuple[Ints, Floats]:
        rows, tops = winners(self._tableaux, languages, self._threshold)
        rows = np.ascontiguousarray(rows[:, self._shares > 0])
        fixed, numbers = (rows >= 0).all(axis=1), np.full(len(rows), -1)
        distinct, which = np.unique(rows[fixed].view(f"V{4 * rows.shape[1]}"), return_inverse=True)
        known = [self._numbers.setdefault(each.tobytes(), len(self._numbers)) for each in distinct]
        numbers[fixed] = np.array(known, int)[which.ravel()]
        return numbers, (tops @ self._shares).clip(0, 1)
