import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from support import DAMAGE, damaged

import otpop

ROWS = [
    ["My analysis"],
    [None, None, None, "*Coda", "Max", None, "weights"],
    [None, None, None, "*Cd", "Mx"],
    ["pat", "NA", 1.125, 1, None, None, 0.3],
    [None, 1, 3, None, "**!"],
    [None, "pa"],
    [],
    [None, "see the handout"],
    ["sum", None, 4.125, 1, 2],
]


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def test_a_workbook_with_notes_beside_and_below(tmp_path):
    (tmp_path / "book").write_bytes(workbook())
    tableaux = otpop.read_tableaux(tmp_path / "book")
    assert (tableaux.constraints, tableaux.candidates) == (("*Coda", "Max"), ("NA", "1", "pa"))
    assert (list(tableaux.frequencies), tableaux.violations.tolist()) == (
        [1.125, 3, 0],
        [[1, 0], [0, 2], [0, 0]],
    )
    assert ["line 8" in tableaux.notes[0], "right of" in tableaux.notes[1]] == [True, True]


@given(DAMAGE)
def test_a_damaged_workbook_is_read_or_refused(tmp_path, damage):
    (tmp_path / "book").write_bytes(damaged(workbook(), damage))
    try:
        outcome = otpop.read_tableaux(tmp_path / "book").sizes == (3,)
    except otpop.OtpopError as error:
        outcome = "book" in str(error)
    assert outcome


def test_a_data_frame():
    frame = pd.DataFrame(
        {"Input": ["a", None], "Output": ["nan", 2], "Frequency": [1.5, None], "A": [None, 1]}
    )
    tableaux = otpop.Scenario(tableaux=frame).tableaux
    assert (tableaux.candidates, list(tableaux.frequencies), tableaux.violations.tolist()) == (
        ("nan", "2"),
        [1.5, 0],
        [[0], [1]],
    )


@pytest.mark.parametrize(
    "text", ["*Cd\t1\t8\nMax\t0\t2\n", "Priors\nconstraint;mu;sigma\nMax;0;2,0\n*Coda;1;8\n"]
)
def test_a_prior_file_in_either_meaning(tmp_path, text):
    (tmp_path / "book").write_bytes(workbook())
    (path := tmp_path / "prior").write_text(text)
    tableaux = otpop.read_tableaux(tmp_path / "book")
    assert otpop.read_prior(path, tableaux, "sd") == {
        "mu": {"*Coda": 1, "Max": 0},
        "sigma": {"*Coda": 8, "Max": 2},
    }
    assert otpop.read_prior(path, tableaux, "grammar-tool")["sigma"] == {"*Coda": 2, "Max": 1}
    path.write_text(text.replace("Max", "Mix"))
    with pytest.raises(otpop.OtpopError, match=r"line \d: unknown constraint 'Mix'"):
        otpop.read_prior(path, tableaux, "sd")
