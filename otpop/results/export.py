"""Take things out of a result: one agent's grammar, or a variable as a tidy table."""

import xarray as xr

from otpop.errors import OtpopError, unknown
from otpop.formats.grid import protected
from otpop.formats.saving import writing
from otpop.formats.text import FileName
from otpop.grammar.grammar import Grammar
from otpop.results.schema import measures_of, scenario_of

_ROWS = 1_000_000  # written at once, about


def grammar_of(
    result: xr.Dataset, agent: int = 0, *, generation: int | None = None, replicate: int = 0
) -> Grammar:
    """An agent's grammar at the end of a generation.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.
    agent, generation, replicate : int, optional
        By default the first agent of the first replicate, in the last generation.

    Returns
    -------
    Grammar
        With the kernel of that agent's group.

    Examples
    --------
    >>> otpop.grammar_of(result, 7).probabilities().shape
    (2,)
    """
    wanted = {
        "agent": agent,
        "replicate": replicate,
        "generation": result.sizes["generation"] if generation is None else generation,
    }
    for name, number in wanted.items():
        if number not in (known := result[name].values):
            raise OtpopError(
                f"there is no {name} {number}; they run from {known[0]} to {known[-1]}"
            )
    spec, chosen = scenario_of(result), result.sel(wanted)
    if chosen.ranking.isnull().any():
        raise OtpopError(f"the node of agent {agent} is vacant in that generation")
    return Grammar.of(
        spec.tableaux, spec.resolved_learners[int(chosen.group_of)].evaluator, chosen.ranking.values
    )


def write_tidy(
    result: xr.Dataset, path: FileName, variable: str = "ranking", *, overwrite: bool = False
) -> None:
    """Write a variable of a result as CSV, with a row for each value.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.
    path : path
        A `.csv` file.
    variable : str, optional
        Its name, or `"measures"` for a column of each.
    overwrite : bool, optional
        Replace a file that exists.

    Examples
    --------
    >>> otpop.write_tidy(result, "outputs.csv", "probability")
    """
    if variable not in ("measures", *result.data_vars):
        raise OtpopError(unknown("variable", variable, ["measures", *map(str, result.data_vars)]))
    table = result[measures_of(result) if variable == "measures" else [variable]]
    if "agent" in table.dims:
        places = result.group_of if "generation" in table.dims else result.start_group_of
        table["group"] = places.copy(data=result.group.values[places.values])
        more = [name for name in ("age", "occupied") if name in result and places.ndim > 2]
        table = table.assign({name: result[name] for name in more})
    dimensions = next(iter(table.data_vars.values())).dims
    outer = max(dimensions, key=lambda name: (name == "generation", table.sizes[name]))
    stride = max(1, _ROWS * table.sizes[outer] // max(1, next(iter(table.data_vars.values())).size))
    # This can take minutes, so a signal does not wait; it leaves any earlier file as it was.
    with writing(path, overwrite) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for start in range(0, table.sizes[outer], stride):
            frame = (
                table.isel({outer: slice(start, start + stride)})
                .to_dataframe(dimensions)
                .reset_index()
            )
            for column in frame.select_dtypes(exclude=["number", "bool"]):
                frame[column] = frame[column].map(
                    {label: protected(label) for label in frame[column].unique()}
                )
            frame.to_csv(file, index=False, header=not start, lineterminator="\n")
