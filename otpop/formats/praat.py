"""Praat's text files: OTGrammar, PairDistribution and Distributions; and Jarosz's pair lists."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from otpop.arrays import Floats
from otpop.errors import LARGEST, LineError, OtpopError, check_limit, unknown
from otpop.formats.pairs import ARROW, Pair, Pairs
from otpop.grammar.tableaux import Tableaux

#: The kernel of each decision strategy.
STRATEGIES = {
    "OptimalityTheory": "stochastic-ot",
    "HarmonicGrammar": "noisy-hg",
    "LinearOT": "linear-ot",
    "PositiveHG": "positive-hg",
    "ExponentialHG": "exponential-hg",
    "MaximumEntropy": "maxent",
    "ExponentialMaximumEntropy": "exponential-maxent",
}
_HEADER = re.compile(
    r'\s*(?:File type\s*=\s*)?"ooTextFile[^"\n]*"\s*(?:Object class\s*=\s*)?("[^"\n]*"|\w+)', re.I
)
# Jarosz's learners take a grammar with no header, and with any text after a constraint's name.
_HEADLESS = re.compile(r"\s*\d+\s+constraints\W*(!.*)?\s+constraint\b", re.I)
_STRING = r'"([^"]*+(?:""[^"]*+)*+)"'
_OTHER = r'"|<\w+>|[-+.]*\d[^\s!]*|--undefined--'  # an unclosed string, a choice or a number
_DECORATION = rf"(?:\s+|!.*|(?!{_OTHER})\S+)*+"  # comments, and all other words
# The next token, which is empty at the end of the file.
_TOKEN = re.compile(rf"{_DECORATION}(?:{_STRING}|({_OTHER}|\Z))")
# Whole numbers are most of a file, so those that follow a token are cut out in one piece.
_TOKEN_AND_RUN = re.compile(_TOKEN.pattern + r"([0-9 \t\n]*[ \t\n]|)")
_JAROSZ = re.compile(
    r'\s*"(?P<input>.*?)"\s+"(?P<output>.*?)"\s+(?P<count>\S+)(?:\s+\S+\s+(?P<last>\S.*?))?\s*'
)


def is_praat(text: str) -> bool:
    """Whether text starts as a Praat file does."""
    return bool(_HEADER.match(text) or _HEADLESS.match(text))


def parse_praat(text: str) -> Tableaux | Pairs:
    """Read a grammar or a distribution."""
    if not (header := _HEADER.match(text)):
        return _headless(text)
    kind, tokens = header[1].strip('"'), _Tokens(text, header.end())
    if header[1] == "PairDistribution":
        return _jarosz(text, tokens)
    if kind == "PairDistribution":
        return _pair_distribution(tokens)
    if kind == "Distributions":
        return _distributions(tokens)
    if kind in ("OTGrammar", "OTGrammar 1", "OTGrammar 2"):
        return _grammar(tokens, int(kind.partition(" ")[2] or 0))
    raise OtpopError(f"this is a Praat {kind}, and not an OTGrammar or a distribution")


class _Tokens:
    """The strings, numbers and choices of a file, to be taken in order.

    All are converted at once. A token is looked up in the text only for its line or its spelling.
    """

    def __init__(self, text: str, start: int) -> None:
        self._kinds, self._numbers, self._strings = _convert(text[start:])
        self._text, self._start = text, start
        self.taken = self._strings_taken = 0

    def _find(self, taken: int) -> tuple[str, int]:
        """The spelling and the line of the last token, when so many have been taken."""
        word, position = "", self._start
        for match in itertools.islice(_TOKEN.finditer(self._text, self._start), taken):
            word = match[2] if match[1] is None else f'"{match[1]}"'
            if word:
                position = match.end() - len(word)
        return word, 1 + self._text.count("\n", 0, position)

    def line_of(self, taken: int) -> int:
        """The line of the last token, when so many have been taken."""
        return self._find(taken)[1]

    @property
    def line(self) -> int:
        """The line of the last token taken."""
        return self.line_of(self.taken)

    def _take(self) -> str:
        """Move on by one token, and give its kind."""
        self.taken += 1
        return self._kinds[self.taken - 1]

    def choice(self, what: str) -> str:
        self._take()
        word, line = self._find(self.taken)
        if not word.startswith("<"):
            raise _unexpected(word, what, line)
        return word[1:-1]

    def string(self, what: str) -> str:
        if self._take() != "s":
            word, line = self._find(self.taken)
            raise _unexpected(word, what, line)
        self._strings_taken += 1
        return self._strings[self._strings_taken - 1]

    def number(self, what: str, least: float = -LARGEST) -> float:
        if self._take() == "n" and (number := self._numbers.item(self.taken - 1)) >= least:
            return number
        word, line = self._find(self.taken)
        if not word or word.startswith(('"', "<")):
            raise _unexpected(word, what, line)
        raise _impossible(word, what, line)

    def rows(
        self, count: int, strings: Sequence[str], numbers: Sequence[str], least: float = -LARGEST
    ) -> tuple[list[str], Floats]:
        """Take `count` rows that each have some strings and then some numbers, named for errors.

        The strings come back in one list, and the numbers in a table.
        """
        kinds = "s" * len(strings) + "n" * len(numbers)
        first, end = self.taken, self.taken + count * len(kinds)
        if end < len(self._kinds) and self._kinds[first:end] == kinds * count:
            table = self._numbers[first:end].reshape(count, len(kinds))[:, len(strings) :]
            if least == -LARGEST or (table >= least).all():
                before = self._strings_taken
                self.taken, self._strings_taken = end, before + count * len(strings)
                return self._strings[before : self._strings_taken], table
        while True:  # until the token that is wrong raises its error
            for what in strings:
                self.string(what)
            for what in numbers:
                self.number(what, least)

    def count(self, things: str) -> int:
        if not (number := self.number(f"the number of {things}", least=0)).is_integer():
            raise LineError(self.line, f"the number of {things} is {number}")
        return int(number)

    def leftovers(self, things: str) -> list[str]:
        """A note, if the file goes on past its declared end."""
        if self.taken == len(self._kinds) - 1:
            return []
        return [
            f"The declared {things} end on line {self.line}; as in Praat, the rest is not read."
        ]


def _convert(text: str) -> tuple[str, Floats, list[str]]:
    """Each token's kind, each token's value if it is a number, and the strings.

    A kind is a letter: `s` for a string, `n` for a usable number, and `?` for anything else. The
    last token is the end of the file.
    """
    pieces = _TOKEN_AND_RUN.split(text)
    count = pieces[2::4].index("") + 1
    strings, others, runs = (pieces[group : 4 * count : 4] for group in (1, 2, 3))
    # numpy reads all the runs in one go, with -1 to keep the place of the token before each.
    numbers = np.fromstring(" -1 ".join(["", *runs]), np.int64, sep=" ").astype(float)
    places = np.flatnonzero(numbers < 0)
    is_string = np.array([other is None for other in others])
    numbers[places[~is_string]] = [_value(other) for other in others if other is not None]
    kinds = np.full(len(numbers), b"?")
    kinds[(numbers >= -LARGEST) & (numbers <= LARGEST)] = b"n"
    kinds[places[is_string]] = b"s"
    unquoted = [string.replace('""', '"') for string in strings if string is not None]
    return kinds.tobytes().decode(), numbers, unquoted


def _value(word: str) -> float:
    """A number or a fraction; NaN if the word is neither."""
    numerator, _, denominator = word.partition("/")
    try:
        return float(numerator) / float(denominator or 1)
    except (ValueError, ZeroDivisionError):
        return math.nan


def _unexpected(word: str, what: str, line: int) -> LineError:
    if not word:
        return LineError(line, f"the file ends where {what} should follow; is it cut short?")
    found = "a quotation mark that is never closed" if word == '"' else word[:40]
    return LineError(line, f"expected {what}, but found {found}; check the counts above")


def _impossible(word: str, what: str, line: int) -> LineError:
    return LineError(line, f"{what} cannot be {word[:40]}")


def _headless(text: str) -> Tableaux:
    """Complete such a grammar as Praat would have it, on the same lines, and drop its rankings."""
    text = re.sub(r'(?im)^([ \t]*constraint\b[^"\n]*"(?:[^"\n]|"")*+").*', r"\1 0 0", text)
    if not re.search(r"(?i)\d\s+fixed rankings", text):
        text = re.sub(r"(?im)^[ \t]*\d+[ \t]+tableau", r"0 \g<0>", text, count=1)
    tableaux = _grammar(_Tokens(text, 0), version=0)
    return replace(
        tableaux,
        learner={key: value for key, value in tableaux.learner.items() if key == "dominance"},
        notes=("With no header, the numbers after the constraints are not read.", *tableaux.notes),
    )


def _grammar(tokens: _Tokens, version: int) -> Tableaux:
    strategy = tokens.choice("a decision strategy") if version else "OptimalityTheory"
    if strategy not in STRATEGIES:
        raise LineError(tokens.line, unknown("decision strategy", strategy, STRATEGIES))
    leaks = version == 2 and tokens.number("the leak")
    names, ranking, plasticities = [], [], []
    check_limit("constraints", count := tokens.count("constraints"))
    for _ in range(count):
        names.append(tokens.string("a constraint's name").strip())
        ranking.append(tokens.number("a ranking value"))
        tokens.number("a disharmony")
        plasticities.append(tokens.number("a plasticity", least=0) if version == 2 else 1.0)
    dominance = []
    for _ in range(tokens.count("fixed rankings")):
        pair = tokens.count("a higher constraint"), tokens.count("a lower constraint")
        if not all(0 < k <= count for k in pair):
            raise LineError(tokens.line, f"a fixed ranking names constraints from 1 to {count}")
        dominance.append([names[k - 1] for k in pair])
    inputs, sizes, labels, violations = [], [], list[str](), []
    for _ in range(tokens.count("tableaux")):
        inputs.append(tokens.string("an input").strip())
        sizes.append(tokens.count("candidates"))
        if not sizes[-1]:
            raise LineError(tokens.line, f"the input '{inputs[-1]}' has no candidates")
        rivals, marks = tokens.rows(sizes[-1], ["a candidate"], ["a violation count"] * count)
        labels += map(str.strip, rivals)
        violations.append(marks)
        check_limit("cells (candidates × constraints)", len(labels) * count)
    overt, parses = _overt_forms(labels, sizes)
    learner = {"kernel": STRATEGIES[strategy], "initial": ranking}
    learner |= {"constraint_plasticity": plasticities} if set(plasticities) != {1} else {}
    return Tableaux(
        tuple(names),
        tuple(inputs),
        tuple(sizes),
        parses,
        np.zeros(len(labels)),
        np.concatenate(violations) if violations else np.empty(0),
        overt=overt,
        learner=learner | ({"dominance": dominance} if dominance else {}),
        notes=(*tokens.leftovers("tableaux"), *(["The leak is not used."] if leaks else [])),
    )


def _overt_forms(labels: list[str], sizes: list[int]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Hidden structure is written `overt \\-> parse`, or as one label on several candidates."""
    if any(ARROW in label for label in labels):
        parts = [label.partition(ARROW) for label in labels]
        overt, parses = tuple(p[0] for p in parts), tuple(p[2] or p[0] for p in parts)
    else:
        overt = parses = tuple(labels)
    bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    repeats = any(len(set(overt[first:end])) < end - first for first, end in bounds)
    return (overt if overt != parses or repeats else ()), parses


def _pair_distribution(tokens: _Tokens) -> Pairs:
    count, before = tokens.count("pairs"), tokens.taken
    labels, table = tokens.rows(count, ["an input", "an output"], ["a frequency"], least=0)
    pairs = list(map(Pair, labels[::2], labels[1::2], table.ravel().tolist()))
    return Pairs(pairs, tokens.leftovers("pairs"), lambda k: tokens.line_of(before + 3 * (k + 1)))


def _distributions(tokens: _Tokens) -> Pairs:
    if (columns := tokens.count("columns")) != 1:
        raise LineError(tokens.line, f"this has {columns} columns of frequencies; keep just one")
    tokens.string("the column's label")
    count, before = tokens.count("rows"), tokens.taken
    labels, table = tokens.rows(count, ["a row's label"], ["a frequency"], least=0)
    pairs = []
    for label, frequency in zip(labels, table.ravel().tolist(), strict=True):
        first, arrow, rest = label.partition(ARROW)
        pairs.append(Pair(first if arrow else None, rest or first, frequency))
    return Pairs(pairs, tokens.leftovers("rows"), lambda k: tokens.line_of(before + 2 * (k + 1)))


def _jarosz(text: str, tokens: _Tokens) -> Pairs:
    """A line has an input, an output, a frequency, an identifier, and the input that counts."""
    count, pairs, lines = tokens.count("pairs"), [], []
    for number, line in enumerate(text.split("\n")[tokens.line :], tokens.line + 1):
        if not line.strip():
            continue
        if not (match := _JAROSZ.fullmatch(line[:10_000])):
            raise LineError(number, "expected a quoted input, a quoted output and a frequency")
        if not 0 <= (frequency := _value(match["count"])) <= LARGEST:
            raise _impossible(match["count"], "a frequency", number)
        pairs.append(Pair(match["last"] or match["input"], match["output"], frequency))
        lines.append(number)
    if len(pairs) != count:
        raise LineError(tokens.line, f"{count} pairs are declared, but {len(pairs)} follow")
    return Pairs(pairs, [], lambda k: lines[k])
