"""Results on disk. A file under its final name is always whole."""

import shlex
import shutil
import stat
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import h5netcdf
import h5py
import xarray as xr

from otpop.errors import OtpopError, refuse_existing
from otpop.formats.saving import locked, publish, replacing, writing
from otpop.formats.text import FileName, naming
from otpop.measures.catalogue import VARIABLES
from otpop.measures.measure import Record
from otpop.results.netcdf import SpoiltError, changing, is_damaged, seal, write_netcdf
from otpop.results.schema import assemble, check_version, stack
from otpop.signals import deferred

_IN_MEMORY = 200_000_000  # bytes; a larger result is opened lazily
_BUFFER = 50_000_000  # bytes of rankings that may wait to be written


def open_file(path: FileName) -> xr.Dataset:
    """Open a saved result, with its values unless it is large."""
    return _open(path, load=True)


def open_lazily(path: FileName) -> xr.Dataset:
    """Open a saved result without reading its values."""
    return _open(path, load=False)


def _open(path: FileName, load: bool) -> xr.Dataset:
    with naming(path):
        if stat.S_ISDIR(Path(path).stat().st_mode):
            raise OtpopError("this is a folder; of a sweep, choose one of its .nc files")
        try:
            if is_damaged(Path(path)):
                raise ValueError
            whole = is_plain_file(path)
            result = xr.open_dataset(path, engine="h5netcdf") if whole else xr.Dataset()
            if load and result.nbytes < _IN_MEMORY:
                with result:
                    result.load()
        except (PermissionError, MemoryError):
            raise
        except Exception:  # the libraries raise whatever a damaged file leads to
            raise OtpopError("this is not an otpop result, or it is damaged") from None
        check_version(result)
    return result


def is_plain_file(path: FileName) -> bool:
    """Whether it holds only plain arrays, and groups of them. HDF5 could draw on any other file."""
    with h5py.File(path) as file:
        return all(_is_inside(file, name, may_be_group=True) for name in file)


def _is_inside(group: h5py.Group, name: str, may_be_group: bool) -> bool:
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        return False
    if isinstance(member := group[name], h5py.Group) and may_be_group:
        return all(_is_inside(member, inner, may_be_group=False) for inner in member)
    return isinstance(member, h5py.Dataset) and not (member.external or member.is_virtual)


def write_result(result: xr.Dataset, path: FileName, *, overwrite: bool = False) -> None:
    """Save a result as netCDF, whole or not at all.

    Parameters
    ----------
    result : Dataset
        From `run` or `open_result`.
    path : path
        A `.nc` file.
    overwrite : bool, optional
        Replace a file that exists.

    Examples
    --------
    >>> otpop.write_result(result, "codas.nc")
    """
    with deferred(), writing(path, overwrite) as draft:
        write_netcdf(result, draft)
        seal(draft)


def working_name(path: Path) -> Path:
    """Where the result for `path` is built up."""
    return path.with_name(f"{path.name}.partial")


class ResultFile:
    """Collects generations in a working file, and publishes it under the final name.

    It is the only writer of that name until it is closed. Copies are published as the run goes, so
    even a killed process leaves a valid result. They are spaced so as to take at most a twentieth
    of the time. If `whole` gives a number of generations, nothing short of that is published.
    """

    def __init__(self, path: Path, overwrite: bool, whole: int = 0) -> None:
        self.path, self._working, self._whole = path, working_name(path), whole
        with ExitStack() as held:
            held.enter_context(locked(path))
            refuse_existing(path, overwrite)
            refuse_existing(self._working, overwrite)
            self._is_new = not self._working.exists()  # or else an earlier run's, until written to
            with naming(path):
                self._working.touch()  # so that another run chooses another name
            self._lock = held.pop_all()
        self._fixed = xr.Dataset()
        self._at_once: xr.Dataset | None = None  # all that was written, if that was in one go
        self._waiting: list[Record] = []
        self._written = self._published = 0  # generations under the working and the final name
        self._failure: OSError | None = None
        self._due = time.monotonic() + 1

    def go_on(self, fixed: xr.Dataset, generations: int) -> None:
        """Start from the generations that the published file holds."""
        self._is_new = True
        with naming(self.path):
            shutil.copyfile(self.path, self._working)
            with changing(self._working) as content, h5netcdf.File(content, "r+") as file:
                file.attrs["scenario"] = fixed.attrs["scenario"]  # which may plan more generations
        self._written = self._published = generations

    def add(self, fixed: xr.Dataset, record: Record) -> None:
        """Take the next generation."""
        self._fixed = fixed
        self._waiting.append(record)
        is_due = (start := time.monotonic()) > self._due and not self._whole
        if is_due or len(self._waiting) * record["ranking"].nbytes > _BUFFER:
            self._write()
        if self._failure:
            raise self._failure  # which `close` explains
        if is_due:
            # The run can do without a copy for which there is no room.
            with suppress(OSError), deferred():
                with replacing(self.path) as copy:
                    seal(Path(shutil.copyfile(self._working, copy)))
                self._published = self._written
            self._due = time.monotonic() + max(1, 20 * (time.monotonic() - start))

    @property
    def taken(self) -> bool:
        """Whether it has been given a generation."""
        return bool(self._fixed)

    def result(self) -> xr.Dataset:
        """What has been published."""
        if self._at_once is not None and self._at_once.sizes["generation"] == self._published:
            return self._at_once
        return open_file(self.path)

    def close(self) -> None:
        """Publish every generation taken, or else say what went wrong and where they are."""
        with deferred(), self._lock:
            self._write()
            if self.taken and self._written >= max(1, self._whole):
                self._publish()
            if self._written <= self._published or self._written < self._whole:
                if self._is_new:
                    self._working.unlink(missing_ok=True)
                self._written = 0
            if self._failure:
                cause = self._failure.strerror or self._failure
                raise OtpopError(f"{self.path}: {cause}. {self._kept()}") from None

    def _publish(self) -> None:
        try:
            with suppress(OSError):  # it is a result without its checksum too
                seal(self._working)
            publish(self._working, self.path)
            self._published = self._written
        except OSError as error:
            self._failure = error

    def _kept(self) -> str:
        if self._written:
            return f"Generations 1–{self._written} are in {self._working} (rename it to end in .nc)"
        if self._published:
            return (
                f"It holds generations 1–{self._published}. "
                f"To go on: otpop run {shlex.quote(str(self.path))} --resume"
            )
        return "This run was not saved"

    def _write(self) -> None:
        """Write as many of the waiting generations as there is room for."""
        count = len(self._waiting)
        while self._waiting and not self._failure:
            try:
                with deferred():
                    self._append(self._waiting[:count])
                    self._written += len(self._waiting[:count])
                    del self._waiting[:count]
            except SpoiltError as error:
                self._failure, self._written = error, 0
            except OSError as error:
                count //= 2
                self._failure = None if count else error

    def _append(self, records: list[Record]) -> None:
        if not self._written:
            self._is_new = True
            write_netcdf(result := assemble(self._fixed, records), self._working)
            self._at_once = result if result.nbytes < _BUFFER else None
            return
        self._at_once = None
        with changing(self._working) as content, h5netcdf.File(content, "r+") as file:
            file.resize_dimension("generation", self._written + len(records))
            for name, values in stack(records).items():
                before = (slice(None),) * VARIABLES[name].dimensions.index("generation")
                file[name][*before, self._written :] = values
