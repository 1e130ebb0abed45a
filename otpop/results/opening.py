"""Open one result, whether it has a file of its own or lies in a batch of a sweep."""

from pathlib import Path

import xarray as xr

from otpop.errors import OtpopError
from otpop.formats.text import FileName
from otpop.results.conditions import batched_condition
from otpop.results.storage import open_file


def open_result(path: FileName) -> xr.Dataset:
    """Open a saved result. A large one is read from disk as it is used.

    Parameters
    ----------
    path : path
        A `.nc` file, or the `file` of a sweep's condition in its folder.

    Returns
    -------
    Dataset
        As `run` returned it.

    Examples
    --------
    >>> _ = otpop.run(scenario, out="codas.nc")
    >>> otpop.open_result("codas.nc").equals(result)
    True
    """
    if not Path(path).exists() and (result := batched_condition(Path(path))):
        return result
    result = open_file(path)
    if "log_evidence" in result.attrs:
        raise OtpopError(f"{path} is an inference, and no run; open it with otpop.open_inference")
    if "condition" in result.dims:
        raise OtpopError(
            f"{path} is a batch of a sweep; open a condition by the name in sweep.json"
        )
    return result
