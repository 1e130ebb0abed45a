"""Token tables: a row for each token, or counts by context. They become tableaux.

Each context is an input, and each outcome a candidate. A factor's level has a constraint against
each outcome in that level, and a number has one that each outcome violates by that much.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from otpop.arrays import Floats, Ints
from otpop.errors import OtpopError, check_limit
from otpop.formats.dated_tokens import DatedTokens, row_numbers
from otpop.formats.grid import is_number
from otpop.formats.records import Column, Records, reading_records
from otpop.formats.text import FileName
from otpop.grammar.tableaux import Tableaux

if TYPE_CHECKING:
    from pandas import DataFrame

ROLES = ("outcome", "factors", "count", "date", "word")
_CLUSTERS = ("speaker", "text")  # columns whose tokens are taken to be alike
#: The name of one column, or of several.
Names = str | Sequence[str]


class Term(NamedTuple):
    """One level of a factor, a numeric factor (with no level), or a word.

    `constraints` has the position of its constraint against each outcome, and `tokens` its count
    of each. A word has none against the first outcome, and -1 stands there.
    """

    factor: str
    level: str | None
    constraints: Ints
    tokens: Floats


@dataclass(frozen=True, eq=False)
class TokenTable:
    """Tableaux, and which of their constraints belong to which factor's level or to which word.

    `general` is the term that all tokens share. A factor's levels make it needless.
    """

    tableaux: Tableaux
    outcomes: tuple[str, ...]
    terms: list[Term]
    words: list[Term]
    general: Term | None
    dated: DatedTokens | None = None


class _Factor(NamedTuple):
    """`values` has each row's number, or else its position among `levels`."""

    title: str
    values: Floats
    levels: list[str] | None


def read_tokens(
    source: "FileName | DataFrame",
    *,
    outcome: Names,
    factors: Names = (),
    count: str | None = None,
    date: Names = (),
    word: str | None = None,
    cluster: str | None = None,
    sheet: str | None = None,
) -> TokenTable:
    """Read a table with a row for each token, or with counts by context.

    Parameters
    ----------
    source : path or DataFrame
        A table of text, or a workbook. Rows that lack a value in a named column are left out.
    outcome : str or sequence of str
        One column of labels, or several of counts.
    factors : str or sequence of str, optional
        Columns whose text gives levels, and whose numbers give gradient violations.
    count : str, optional
        The column with the number of tokens that a row stands for. Without it, that is one.
    date : str or sequence of str, optional
        One column, or two for a period. The tableaux pool all dates, which `trend` keeps apart.
    word : str, optional
        A column whose words each get an offset in `regression`.
    cluster : str, optional
        For `trend`, the column of texts or speakers. By default it is any of those two names.
    sheet : str, optional
        Of a workbook; by default the first visible one with these columns.

    Returns
    -------
    TokenTable
        Its `tableaux` have an input for each context, and a candidate for each outcome.

    Examples
    --------
    >>> _ = Path("ing.csv").write_text("style,in,ing\\ncasual,60,40\\ncareful,20,80")
    >>> table = otpop.read_tokens("ing.csv", outcome=["in", "ing"], factors="style")
    >>> table.tableaux.constraints
    ('*in/careful', '*ing/careful', '*in/casual', '*ing/casual')
    """
    given = {"outcome": outcome, "factors": factors, "count": count, "date": date, "word": word}
    return table_of(source, given, sheet, as_lexicon=False, cluster=cluster)


def table_of(
    source: Any,
    given: dict[str, Any],
    sheet: str | None,
    as_lexicon: bool,
    cluster: str | None = None,
) -> TokenTable:
    """The table with these roles. Any words have constraints of their own, or are a lexicon."""
    roles = {role: _listed(role, given.get(role)) for role in ROLES}
    names = [name for each in roles.values() for name in each]
    if not roles["outcome"] or len(roles["date"]) > 2:
        raise OtpopError("a token table needs its outcome, and has at most two columns of dates")
    if any(len(roles[role]) > 1 for role in ("count", "word")):
        raise OtpopError("the count and the word are one column each")
    others = [name for role, each in roles.items() if role != "date" for name in each]
    if twice := [name for name, uses in Counter(others).items() if uses > 1]:
        raise OtpopError(f"the column '{twice[0]}' is given two roles")
    usual = _CLUSTERS if roles["date"] and not (as_lexicon or cluster) else ()
    with reading_records(source, [*names, *_listed("cluster", cluster)], sheet, usual) as records:
        found = records.columns
        sources = next((found[name] for name in (cluster, *usual) if name in found), None)
        own = records._replace(columns={name: found[name] for name in names})
        table = _table(own, roles, as_lexicon, sources)
    if table.dated is None or table.words:
        return table
    history = table.dated.history(table.tableaux.inputs, table.outcomes, source)
    return replace(table, tableaux=replace(table.tableaux, history=history))


def _listed(role: str, names: Names | None) -> list[str]:
    if names is None or isinstance(names, str):
        return [names] if names else []
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise OtpopError(f"'{role}' should be the name of a column, or a list of them")
    return list(names)


def _table(
    records: Records, roles: dict[str, list[str]], as_lexicon: bool, sources: Column | None
) -> TokenTable:
    notes = list(records.notes)
    columns = _complete_rows(records.columns, notes)

    def numbers(name: str) -> Floats:
        return columns[name].amounts(records.number)

    if len(roles["outcome"]) > 1:
        outcomes = [columns[name].title for name in roles["outcome"]]
        counts = np.column_stack(list(map(numbers, roles["outcome"])))
    else:
        labels = columns[roles["outcome"][0]]
        outcomes = _levels(labels)
        if len(outcomes) < 2:
            raise OtpopError(f"{labels.title} is always '{outcomes[0]}', so nothing varies")
        check_limit("outcomes", len(outcomes))
        counts = np.eye(len(outcomes))[labels.codes]
    for name in roles["count"]:
        counts = counts * numbers(name)[:, None]
    factors = [_factor(columns[name], records) for name in roles["factors"]]
    words = [
        _Factor(c.title, c.codes.astype(float), c.texts)
        for c in map(columns.__getitem__, roles["word"])
    ]
    dated = None
    if roles["date"]:
        dates, contexts = [columns[name] for name in roles["date"]], _contexts(factors, len(counts))
        dated = DatedTokens.of(dates, contexts, counts, sources)
        first, last = dated.dates.min(), dated.dates.max()
        notes.append(f"In the corpus, the tokens from {first:.0f} to {last:.0f} are pooled.")
    if not (as_lexicon and words):
        return replace(_as_tableaux(outcomes, counts, factors, words, notes), dated=dated)
    table = replace(
        _as_tableaux(outcomes, counts, factors, [], notes, has_general=True), dated=dated
    )
    contexts, entries = _contexts(factors, len(counts)), _contexts([*factors, *words], len(counts))
    first = np.unique(entries, return_index=True)[1]
    totals = np.column_stack([np.bincount(entries, column) for column in counts.T])
    spelt, inputs = columns[roles["word"][0]], table.tableaux.inputs
    rows = [
        [spelt.texts[spelt.codes[first[e]]], inputs[contexts[first[e]]], outcomes[k], totals[e, k]]
        for e, k in np.argwhere(totals).tolist()
    ]
    lexicon = {"words": rows, "indexed": [f"*{outcome}" for outcome in outcomes[1:]]}
    return replace(table, tableaux=replace(table.tableaux, lexicon=lexicon))


def _complete_rows(columns: dict[str, Column], notes: list[str]) -> dict[str, Column]:
    missing = np.array([column.missing for column in columns.values()])
    is_complete, is_empty = ~missing.any(axis=0), missing.all(axis=0)
    if not is_complete.any():
        raise OtpopError("no row has a value in all of these columns")
    if count := int((~is_complete & ~is_empty).sum()):
        gaps = zip(columns.values(), missing[:, ~is_empty].sum(axis=1), strict=True)
        where = ", ".join(f"{lacking:,} in {column.title}" for column, lacking in gaps if lacking)
        notes.append(f"Rows with a missing value are left out: {count:,} ({where}).")
    return {name: column.keeping(np.asarray(is_complete)) for name, column in columns.items()}


def _levels(column: Column) -> list[str]:
    """Its texts, unless one seems a slip. Codes of one letter may differ only in their case."""
    seen: dict[str, str] = {}
    for code, text in enumerate(column.texts):
        if len(text) > 1 and seen.setdefault(text.casefold().rstrip("."), text) != text:
            other = seen[text.casefold().rstrip(".")]
            raise column.refusal(
                code, f"is elsewhere '{other}'; spell them alike, or further apart"
            )
        if text == column.title and len(column.codes) > len(column.texts):
            raise column.refusal(code, "repeats the header; delete that row")
    last = column.codes[-1]
    if column.texts[last].casefold() in ("total", "sum") and (column.codes == last).sum() == 1:
        raise column.refusal(last, "seems a row of totals; delete it")
    return column.texts


def _factor(column: Column, records: Records) -> _Factor:
    """A column is of numbers if most of its rows are, and then all must be."""
    are_numbers = np.array([is_number(text) and "*" not in text for text in column.texts])
    if are_numbers[column.codes].mean() > 0.5:
        return _Factor(column.title, column.values(records.number), None)
    return _Factor(column.title, column.codes.astype(float), _levels(column))


def _contexts(factors: list[_Factor], size: int) -> Ints:
    return row_numbers([factor.values for factor in factors], size)


def _as_tableaux(
    outcomes: list[str],
    counts: Floats,
    factors: list[_Factor],
    words: list[_Factor],
    notes: list[str],
    has_general: bool = False,
) -> TokenTable:
    """One tableau for each distinct context, with the counts of all its rows."""
    context = _contexts([*factors, *words], len(counts))
    first = np.unique(context, return_index=True)[1]
    totals = np.column_stack([np.bincount(context, column) for column in counts.T])
    width = sum(len(factor.levels or "1") for factor in (*factors, *words)) * len(outcomes)
    check_limit("constraints", width)
    check_limit("cells (candidates × constraints)", totals.size * width)

    levels = Counter(level for factor in (*factors, *words) for level in factor.levels or ())
    levels.update(factor.title for factor in factors if factor.levels is None)
    names, columns = list[str](), list[Floats]()

    def label(factor: _Factor, value: float) -> str:
        if factor.levels is None:
            return f"{factor.title}={value:.12g}"
        level = factor.levels[int(value)]
        return level if levels[level] == 1 else f"{factor.title}={level}"

    def term(title: str, level: str | None, suffix: str, amounts: Floats, skipped: int = 0) -> Term:
        """Add constraints against the outcomes after the `skipped`, by these amounts by context."""
        positions = np.full(len(outcomes), -1)
        for place in range(skipped, len(outcomes)):
            positions[place] = len(names)
            names.append(f"*{outcomes[place]}{suffix}")
            columns.append(np.outer(amounts, np.arange(len(outcomes)) == place).ravel())
        return Term(title, level, positions, totals[amounts != 0].sum(axis=0))

    def terms_of(factor: _Factor, skipped: int = 0) -> list[Term]:
        values = factor.values[first]
        if factor.levels is None:
            return [term(factor.title, None, f"/{factor.title}", values)]
        return [
            term(factor.title, level, f"/{label(factor, code)}", 1.0 * (values == code), skipped)
            for code, level in enumerate(factor.levels)
        ]

    has_general |= not any(factor.levels for factor in factors)
    general = term("", None, "", np.ones(len(first))) if has_general else None
    terms = [each for factor in factors for each in terms_of(factor)]
    of_words = [each for factor in words for each in terms_of(factor, skipped=1)]
    inputs = [", ".join(label(f, f.values[row]) for f in (*words, *factors)) for row in first]
    tableaux = Tableaux(
        constraints=tuple(names),
        inputs=tuple(name or "any context" for name in inputs),
        sizes=(len(outcomes),) * len(first),
        candidates=tuple(outcomes) * len(first),
        frequencies=totals.ravel().astype(float),
        violations=np.column_stack(columns),
        notes=tuple(notes),
    )
    return TokenTable(tableaux, tuple(outcomes), terms, of_words, general)
