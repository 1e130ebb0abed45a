"""A scenario from any file, a saved result included."""

from pathlib import Path
from typing import Any

from otpop.errors import OtpopError
from otpop.formats.text import FileName, naming
from otpop.results.opening import open_result
from otpop.results.schema import scenario_of
from otpop.scenario.files import scenario_in
from otpop.scenario.scenario import Scenario


def read_scenario(path: FileName, **reading_options: Any) -> Scenario:
    """Read a scenario from a file, which cannot run code.

    Parameters
    ----------
    path : path
        A `.toml` scenario or a `.nc` result. Any other file is taken as tableaux.
    **reading_options
        Those of `read_tableaux`, for such a file.

    Returns
    -------
    Scenario
        Validated.

    Examples
    --------
    >>> _ = otpop.write_tableaux(codas, "codas.csv")
    >>> otpop.read_scenario("codas.csv").size
    100
    """
    if any(reading_options.values()) and Path(path).suffix.casefold() in (".toml", ".nc"):
        raise OtpopError("options for reading tableaux apply only to a tableau file")
    if Path(path).suffix.casefold() != ".nc":
        return scenario_in(path, **reading_options)
    with open_result(path) as result, naming(path):
        if agent := result.attrs.get("agent_class"):
            raise OtpopError(
                f"its agents were of the class {agent}; rerun it in Python, with "
                "otpop.run(otpop.scenario_of(result), agent=...)"
            )
        return scenario_of(result)
