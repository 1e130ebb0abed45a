"""The checks that a scenario's settings hold together. None may be without effect."""

from otpop.errors import OtpopError, SettingError, check_limit, setting
from otpop.scenario.derived import ScenarioSettings
from otpop.scenario.groups import OTHERS


def check(spec: ScenarioSettings) -> None:
    """Refuse a scenario with the reason."""
    _check_epoch(spec)
    for number, (_, epoch) in zip(spec.event_order, spec.epochs[1:], strict=True):
        with setting(f"events.{number}"):
            _check_epoch(epoch)
    # After an event a setting may have lost its effect, so these look at all epochs together.
    _effects(spec)
    _events(spec)


def _check_epoch(spec: ScenarioSettings) -> None:
    """Its size comes first, since the rest take time."""
    _size(spec)
    _timing(spec)
    _names(spec)
    _ = spec.transmission, spec.resolved_learners
    _lexicon(spec)
    _corpora(spec)


def _size(spec: ScenarioSettings) -> None:
    agents, constraints = spec.size * spec.replicates, len(spec.tableaux.constraints)
    graphs = 1 if spec.network.is_shared else spec.replicates
    check_limit("agents over all replicates", agents)
    check_limit("ranking values (agents × constraints)", agents * constraints)
    check_limit("edges over all replicates", spec.network.extent[1] * graphs)
    rows = spec.replicates * len(spec.tableaux.candidates) + spec.steps * constraints
    if not spec.links_generations:
        rows += spec.steps * len(spec.tableaux.candidates)
    check_limit("values recorded for a generation", rows)
    check_limit("recorded steps (generations × steps)", spec.generation_count * spec.steps)
    check_limit("groups", len(spec.groups))
    check_limit("events", len(spec.events))
    check_limit("cohorts", spec.cohort_count)


def _timing(spec: ScenarioSettings) -> None:
    if spec.cohorts and not spec.lifespan:
        raise SettingError("cohorts", "this applies only with a 'lifespan'")
    if not 1 <= spec.cohort_count <= spec.lifetime:
        raise SettingError("lifespan", "a life must last at least one round for each cohort")
    if spec.pairing != "listener" and (spec.timing != "sequential" or not spec.hearing.peers):
        raise SettingError("pairing", 'this applies only to peers with timing = "sequential"')


def _names(spec: ScenarioSettings) -> None:
    if len(spec.learners) <= len(spec.groups):
        raise SettingError("groups", f"each group needs its own name, other than '{OTHERS}'")
    if sum(group.share or 0 for group in spec.groups if not group.where) > 1 + 1e-9:
        raise SettingError("groups", "the shares add up to more than 1")
    for name, members in spec.classes.items():
        with setting(f"classes.{name}"):
            if name in spec.tableaux.constraints:
                raise OtpopError("a constraint has this name already")
            for member in members:
                spec.tableaux.constraint_index(member)


def _lexicon(spec: ScenarioSettings) -> None:
    if spec.words is None:
        return
    weights = spec.size * spec.replicates * spec.indexing.fixed.size
    check_limit("word weights (agents × words × constraints)", weights)
    forms = len(spec.words.row_of) * min(1, spec.recording.words / len(spec.words.word_of))
    check_limit("values recorded for a generation", spec.replicates * forms)
    if spec.tableaux.has_hidden_structure or spec.tableaux.floor:
        raise SettingError("lexicon", "its tableaux must be finite, with no hidden structure")
    if spec.inputs != "corpus":
        raise SettingError("inputs", "with a lexicon, its words' frequencies decide this")
    if any(each.corpus or each.hearer != "informed" for each in spec.learners.values()):
        raise SettingError("lexicon", "all learners must be informed hearers of its own corpus")


def _effects(spec: ScenarioSettings) -> None:
    states = [epoch for _, epoch in spec.epochs]
    silent = all(each.hearing.corpus == 1 for each in states)
    unheard = not any(each.hears_corpus() for each in states)
    if spec.channel.slips and silent:
        raise SettingError("channel.slips", "only agents slip, and here no agent is heard")
    if spec.words and spec.words.has_own_counts and unheard:
        raise SettingError("lexicon", "no corpus is heard here, so no word's own counts would be")
    tables = {"learner": spec.learner} | {f"groups.{n}": g for n, g in enumerate(spec.groups)}
    for key, table in tables.items():
        if table.prestige != 1 and silent:
            raise SettingError(f"{key}.prestige", "no agent is heard here")
        learner = spec.learners[getattr(table, "name", OTHERS)]
        if table.corpus and unheard and "fit" not in (learner.initial, learner.founders):
            raise SettingError(f"{key}.corpus", "no corpus is heard here; see hearing.corpus")


def _corpora(spec: ScenarioSettings) -> None:
    if not spec.groups:  # otherwise it depends on which groups have members
        spec.check_corpora([0])
    unspoken = spec.input_shares() == 0
    for learner in spec.resolved_learners:
        gained = spec.tableaux.totals(learner.corpus.frequencies - spec.tableaux.frequencies)
        if spec.inputs == "corpus" and (gained[unspoken] > 0).any():
            raise SettingError("inputs", "a corpus has data for an input that is never spoken")


def _events(spec: ScenarioSettings) -> None:
    for number, event in enumerate(spec.events):
        time = event.time(spec.rounds)
        later = [epoch for start, epoch in spec.epochs if start >= time]
        founding = time < spec.lifetime or any(
            key.startswith("groups.") and key.endswith(("share", "nodes", "where"))
            for key in event.changes
        )
        heard = any(each.hears_corpus() if founding else each.hearing.corpus for each in later)
        if not heard and any("corpus" in key.split(".")[1:] for key in event.changes):
            raise SettingError(f"events.{number}", "by then no corpus is heard; see hearing.corpus")
