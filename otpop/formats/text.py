"""Open a text file, and name it in whatever goes wrong."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from bs4 import UnicodeDammit

from otpop.errors import LineError, OtpopError, check_limit


@contextmanager
def naming(path: str | PathLike[str]) -> Iterator[None]:
    """Put the file's name in front of any error."""
    try:
        yield
    except OSError as error:
        raise OtpopError(f"{path}: {error.strerror or error}") from None
    except OtpopError as error:
        raise OtpopError(f"{path}{',' if isinstance(error, LineError) else ':'} {error}") from None


@contextmanager
def reading(path: str | PathLike[str]) -> Iterator[str]:
    """The text of a file, in Unicode's composed form and with plain line ends."""
    with naming(path):
        check_limit("bytes in a file", Path(path).stat().st_size)
        data = Path(path).read_bytes()
        if not data:
            raise OtpopError("the file is empty")
        text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        if "\0" in text:
            raise OtpopError("this is a binary file, or UTF-16 without its mark; save it as UTF-8")
        yield unicodedata.normalize("NFC", re.sub("\r\n?", "\n", text))
