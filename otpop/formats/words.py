"""A lexicon's file: `word`, `input` and `frequency`, and optionally `candidate` and properties."""

from typing import Any

import numpy as np

from otpop.errors import LineError, OtpopError
from otpop.formats.records import Records, reading_records

_NEEDED = ("word", "input", "frequency")


def read_words(source: Any, properties: list[str]) -> dict[str, Any]:
    """The `words` of a file or a DataFrame, and these `properties`, as `[lexicon]` holds them."""
    names = [*_NEEDED, *map(str, properties)]
    with reading_records(source, names, optional=["candidate"]) as records:
        return _words(records, properties)


def _words(records: Records, properties: list[str]) -> dict[str, Any]:
    filled = ~np.all([records.columns[name].is_empty for name in _NEEDED], axis=0)
    if not filled.any():
        raise OtpopError("found a header but no words")
    for name in (*_NEEDED, *properties):
        if (lacking := records.columns[name].is_empty & filled).any():
            line = records.columns[name].lines[lacking.argmax()]
            raise LineError(int(line), f"this row has no {name}")
    columns = {name: column.keeping(filled) for name, column in records.columns.items()}
    texts = {name: [c.texts[code] for code in c.codes] for name, c in columns.items()}
    frequencies = columns["frequency"].amounts(records.number)
    candidates = texts.get("candidate", [""] * len(frequencies))
    rows = zip(texts["word"], texts["input"], candidates, frequencies.tolist(), strict=True)
    found: dict[str, dict[str, float]] = {name: {} for name in properties}
    for name, by_word in found.items():
        values = columns[name].values(records.number).tolist()
        for line, word, value in zip(columns[name].lines, texts["word"], values, strict=True):
            if by_word.setdefault(word, value) != value:
                raise LineError(int(line), f"the word '{word}' has another {name} further up")
    return {"words": list(rows)} | ({"properties": found} if found else {})
