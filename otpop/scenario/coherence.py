"""The checks that a scenario's settings hold together. None may be without effect."""

from collections.abc import Collection, Iterable

from otpop.errors import OtpopError, SettingError, check_limit, setting, unknown
from otpop.scenario.derived import ScenarioSettings
from otpop.scenario.groups import OTHERS, PLACING, Group
from otpop.scenario.history import check_history
from otpop.scenario.learner import Learner


def check(spec: ScenarioSettings) -> None:
    """Refuse a scenario with the reason."""
    _check_epoch(spec)
    for number, (_, epoch) in zip(spec.event_order, spec.epochs[1:], strict=True):
        with setting(f"events.{number}"):
            _check_epoch(epoch)
    # After an event a setting may have lost its effect, so these look at all epochs together.
    _effects(spec)
    _events(spec)
    _history(spec)


def _check_epoch(spec: ScenarioSettings) -> None:
    """Its size comes first, since the rest take time."""
    _size(spec)
    _lives(spec)
    _names(spec)
    _ = spec.transmission, spec.resolved_learners
    _ages(spec)
    _pairing(spec)
    _speakers(spec)
    _demography(spec)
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
    check_limit("ages", len(spec.ages))
    check_limit("events", len(spec.events))
    check_limit("cohorts", spec.cohort_count * spec.longest_life / max(spec.lifetime, 1))


def _lives(spec: ScenarioSettings) -> None:
    if spec.cohorts and not spec.lifespan:
        raise SettingError("cohorts", "this applies only with a 'lifespan'")
    if not 1 <= spec.cohort_count <= spec.lifetime:
        raise SettingError("lifespan", "a life must last at least one round for each cohort")


def _pairing(spec: ScenarioSettings) -> None:
    peers = any(role.hearing.peers for role in spec.roles)
    if spec.pairing != "listener" and (spec.timing != "sequential" or not peers):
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


def _ages(spec: ScenarioSettings) -> None:
    if len({age.name for age in spec.ages}) < len(spec.ages):
        raise SettingError("ages", "each needs its own name")
    for number, (age, (since, until)) in enumerate(zip(spec.ages, spec.age_spans, strict=True)):
        with setting(f"ages.{number}"):
            with setting("groups"):
                _require_known("group", age.groups or (), spec.learners)
            if since >= until:
                raise SettingError("until", "this must come at least a round after 'since'")
            _require_reached(spec, "since", since)
            if isinstance(age.until, float) and until > spec.longest_life:
                _require_reached(spec, "until", until)


def _require_reached(spec: ScenarioSettings, key: str, age: float) -> None:
    if age >= spec.longest_life:
        life = f"{spec.longest_life / spec.rounds:g}"
        problem = f'a number counts generations, and no life has over {life}; or write "17 years"'
        raise SettingError(key, f"nobody reaches this age: {problem}")


def _require_known(what: str, names: Iterable[str], known: Collection[str]) -> None:
    if missing := set(names) - set(known):
        raise OtpopError(unknown(what, min(missing), known) if known else f"no {what} is defined")


def _tables(spec: ScenarioSettings) -> dict[str, Learner]:
    """All the tables that hold a learner's settings, by their keys."""
    groups = {f"groups.{number}": group for number, group in enumerate(spec.groups)}
    ages = {f"ages.{number}": age for number, age in enumerate(spec.ages)}
    return {"learner": spec.learner} | groups | ages


def _speakers(spec: ScenarioSettings) -> None:
    for key, table in _tables(spec).items():
        with setting(f"{key}.listens"):
            _require_known("group", table.listens or (), spec.learners)
        with setting(f"{key}.listens_to_ages"):
            named = table.listens_to_ages or {}
            _require_known("age", named, [age.name for age in spec.ages])
            if any(len(named.keys() & role.ages) > 1 for role in spec.roles):
                raise OtpopError("these ages overlap, so a speaker would count twice")


def _demography(spec: ScenarioSettings) -> None:
    keys = [*(f"groups.{number}" for number in range(len(spec.groups))), ""]
    for group, (key, rates) in enumerate(zip(keys, spec.by_group("migration"), strict=True)):
        with setting(key):
            _require_reached(spec, "arrival", spec.arrivals[group])
            with setting("migration"):
                ends = rates if isinstance(rates, dict) else spec.learners if rates else ()
                _require_known("group", ends, spec.learners)
                for end in ends:
                    _require_same_grammars(spec, group, list(spec.learners).index(end))
    if not any(spec.by_group("occupied")):
        raise SettingError("occupied", "at least one group needs some agents")


def _require_same_grammars(spec: ScenarioSettings, group: int, other: int) -> None:
    """Refuse a change of group where a ranking would not keep its meaning."""
    kinds = {
        (
            each.evaluator.kernel.name,
            each.evaluator.temperature,
            *each.evaluator.noise,
            *each.learning.floor,
        )
        for each in (spec.resolved_learners[group], spec.resolved_learners[other])
    }
    if len(kinds) > 1:
        names = " and ".join(f"'{list(spec.learners)[each]}'" for each in (group, other))
        raise OtpopError(f"{names} need the same kernel, noise and domain to keep a grammar")


def _lexicon(spec: ScenarioSettings) -> None:
    if spec.words is None:
        return
    weights = spec.size * spec.replicates * spec.indexing.fixed.size
    check_limit("word weights (agents × words × constraints)", weights)
    forms = len(spec.words.row_of) * min(1, spec.recording.words / len(spec.words.word_of))
    check_limit("values recorded for a generation", spec.replicates * forms)
    if spec.tableaux.has_hidden_structure or spec.tableaux.floor:
        raise SettingError("lexicon", "its tableaux must be finite, with no hidden structure")
    if any(each.inputs not in (None, "corpus") for each in (spec, *spec.groups, *spec.ages)):  # type: ignore[attr-defined]
        raise SettingError("inputs", "with a lexicon, its words' frequencies decide this")
    if any(role.learner.recoverability for role in spec.roles):
        raise SettingError("lexicon", "its words cannot be mistaken, so leave out recoverability")
    if any(each.corpus or each.hearer != "informed" for each in _tables(spec).values()):
        raise SettingError("lexicon", "all learners must be informed hearers of its own corpus")


def _effects(spec: ScenarioSettings) -> None:
    states = [epoch for _, epoch in spec.epochs]
    silent = all(each.hears_only("corpus") for each in states)
    has_peers = any(role.hearing.peers for role in spec.all_roles)
    unheard = not any(each.hears_corpus() for each in states)
    if spec.channel.slips and silent:
        raise SettingError("channel.slips", "only agents slip, and here no agent is heard")
    if spec.words and spec.words.has_own_counts and unheard:
        raise SettingError("lexicon", "no corpus is heard here, so no word's own counts would be")
    for name in ("prestige_by", "attention_by"):
        if getattr(spec, name) and silent:
            raise SettingError(name, "no agent is heard here")
    starts = zip(spec.by_group("occupied"), spec.by_group("growth"), strict=True)
    grown = [share for share, growth in starts if growth > 0]
    if grown and min(grown) == 1 and not spec.has_vacancies:
        raise SettingError("growth", "every node is occupied already; lower 'occupied'")
    for key, table in _tables(spec).items():
        if table.prestige != 1 and silent:
            raise SettingError(f"{key}.prestige", "no agent is heard here")
        for name in ("listens", "homophily"):
            if getattr(table, name) and silent:
                raise SettingError(f"{key}.{name}", "no agent is heard here")
        for name in ("momentum", "listens_to_ages"):
            if getattr(table, name) and not (has_peers and spec.cohort_count > 1):
                problem = "this needs peers of different ages: set 'lifespan' and 'hearing.peers'"
                raise SettingError(f"{key}.{name}", problem)
        learner = spec.learners[table.name if isinstance(table, Group) else OTHERS]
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


def _history(spec: ScenarioSettings) -> None:
    if spec.observations:
        if spec.calendar is None:
            raise SettingError("history", "this needs a [calendar], with the year of the `start`")
        with setting("history" if spec.history else "calendar"):
            span = spec.calendar.start, spec.calendar.year(spec.generation_count)
            check_history(spec.observations, spec.tableaux, span)


def _events(spec: ScenarioSettings) -> None:
    for number, (event, time) in enumerate(zip(spec.events, spec.event_times, strict=True)):
        later = [epoch for start, epoch in spec.epochs if start >= time]
        places = any(key.startswith("groups.") and key.endswith(PLACING) for key in event.changes)
        if event.keep_grammars:
            with setting(f"events.{number}.keep_grammars"):
                if not places:
                    raise OtpopError("this event changes nobody's group")
                for group in range(len(spec.groups)):
                    _require_same_grammars(spec, group, -1)
        heard = any(role.hearing.corpus for each in later for role in each.roles)
        if time < spec.longest_life or places:
            heard = any(each.hears_corpus() for each in later)
        if not heard and any("corpus" in key.split(".")[1:] for key in event.changes):
            raise SettingError(f"events.{number}", "by then no corpus is heard; see hearing.corpus")
