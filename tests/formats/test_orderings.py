import pytest
from hypothesis import given
from support import DAMAGE, damaged

import otpop

EXPECTED = {("*Coda", "Max", "Dep(a,b)"): 3, ("Max", "*Coda"): 1.5, ("Dep(a,b)", "Max"): 1}
CLEAN = "*Coda Max Dep(a,b)\t3\nMax *Coda\t1.5\nDep(a,b) Max\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "orders.txt").write_bytes(text.encode(encoding))
        return otpop.read_orderings(tmp_path / "orders.txt").counts

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(" ", " ≫ "),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace("\t", ";").replace("1.5", "1,5"),
        '"*Coda Max Dep(a,b)",3\nMax *Coda,1.5\n"Dep(a,b) Max",\n',
        "Orders from the survey\nORDER\tCOUNT\n" + CLEAN,
        CLEAN + "Total\t5.5\n",
        "# a remark\n" + CLEAN,
    ],
)
def test_orderings_read_the_same_however_they_were_saved(read, text):
    assert read(text) == read(text, "utf-16") == EXPECTED


def test_symbols_may_be_numbers(read):
    assert read("1 2 3\t2\n3 2 1\n") == {("1", "2", "3"): 2, ("3", "2", "1"): 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b\nb a b\n", "line 2: 'b' is in this ordering twice"),
        ("a b\t-1\n", "line 1: a count cannot be negative"),
        ("a b\t2\nb a\tmany\n", "line 2: the count is 'many'"),
        ("a b 3\n", "line 1: if '3' is a count"),
        ("My survey\na b\nb a\n", "line 1: is this a title"),
        ("abc\nbca\ncab\n", "part the symbols by spaces"),
    ],
)
def test_bad_orderings(read, text, message):
    with pytest.raises(otpop.OtpopError, match=message):
        read(text)


@given(DAMAGE)
def test_damaged_orderings_are_read_or_refused(tmp_path, damage):
    (tmp_path / "orders.txt").write_bytes(damaged(CLEAN.encode(), damage))
    try:
        outcome = otpop.read_orderings(tmp_path / "orders.txt").total > 0
    except otpop.OtpopError as error:
        outcome = "orders.txt" in str(error)
    assert outcome
