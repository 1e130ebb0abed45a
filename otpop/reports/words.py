"""Sentences on the words of a lexicon."""

import xarray as xr

from otpop.analysis.words import BANDS, by_word
from otpop.reports.wording import counted
from otpop.results.schema import scenario_of
from otpop.theory.diagnosis import listed


def words(result: xr.Dataset) -> str:
    """The regular outputs in each band of frequency, the exceptions, and the wug test."""
    found = by_word(result)
    last, date = found.isel(generation=-1), scenario_of(result).when(found.generation.values[-1])
    sentences, fates = [], []
    for band in BANDS:
        members = last.isel(entry=(last.band.values == band) & last.observed.notnull().values)
        if members.sizes["entry"]:
            sentences.append(
                f"{counted(len(set(members.word.values)), f'{band} word')}: regular outputs have "
                f"{members.observed.mean():.1%} in the corpus, and {members.regular.mean():.1%} in "
                f"{date}."
            )
        if count := int(members.exception.sum()):
            fates.append(f"{members.survives.sum('entry').mean():.3g} of {count:,} {band} ones")
    if fates:
        on_average = ", on average over replicates" if found.sizes["replicate"] > 1 else ""
        sentences.append(f"Exceptions that survive: {listed(fates)}{on_average}.")
    sentences.append(f"A new word gets them {last.wug.mean():.1%} of the time.")
    sentences.append("Here all words count alike; elsewhere they count by their tokens.")
    if found.sizes["entry"] < found.attrs["entries"]:
        sentences.append(
            f"These are {found.sizes['entry']:,} of {found.attrs['entries']:,} entries."
        )
    return "\n".join(sentences)
