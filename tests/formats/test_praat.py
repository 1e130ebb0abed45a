import numpy as np
import pytest
from hypothesis import given
from support import DAMAGE, damaged

import otpop

GRAMMAR = """File type = "ooTextFile"
Object class = "OTGrammar 2"

<MaximumEntropy>
0 ! leak
2 constraints
constraint [1]: "*ʃ
coda" 1.5 1.5 0.5 ! a comment with " and 7
constraint [2]: "Id(""ant"")" -1e-06 0 1
1 fixed rankings
   1 2
2 tableaus
input [1]: "/aʃ/" 2
   candidate [1]: "aʃ !" 1 0
   candidate [2]: "as" 0 -1
input [2]: "/as/" 1
   candidate [1]: "as" 0 0
"""
DISTRIBUTIONS = {
    "long": '"ooTextFile"\n"PairDistribution"\npairs: size = 2\n'
    'pairs [1]:\n string1 = "/aʃ/"\n string2 = "as"\n'
    ' weight = 2.5\npairs [2]:\n string1 = "/as/"\n string2 = "as"\n weight = 4\n',
    "short": '"ooTextFile"\n"PairDistribution"\n3 "/aʃ/" "as" 2 "/as/" "as" 4 "/aʃ/" "as" .5',
    "table": '"ooTextFile"\n"Distributions"\n1 "" 2 "/aʃ/ \\-> as" 2.5 "/as/ \\-> as" 4',
    "jarosz": '"ooTextFile"\nPairDistribution\n2 pairs\n'
    '"x"\t"as"\t2.5\t1\t/aʃ/\n"y"\t"as"\t4\t2\t/as/\n',
}


@pytest.fixture
def read(tmp_path):
    def read(grammar=GRAMMAR, pairs=None, encoding="utf-8"):
        for name, text in (("grammar.txt", grammar), ("pairs.txt", pairs or "")):
            (tmp_path / name).write_bytes(
                text if isinstance(text, bytes) else text.encode(encoding)
            )
        return otpop.read_tableaux(
            tmp_path / "grammar.txt", frequencies=pairs and tmp_path / "pairs.txt"
        )

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_grammar_with_its_settings(read, encoding):
    tableaux = read(GRAMMAR.replace("\n", "\r"), encoding=encoding)
    assert tableaux.constraints == ("*ʃ\ncoda", 'Id("ant")')
    assert (tableaux.candidates, tableaux.violations.tolist()) == (
        ("aʃ !", "as", "as"),
        [[1, 0], [0, -1], [0, 0]],
    )
    assert tableaux.learner == {
        "kernel": "maxent",
        "initial": [1.5, -1e-6],
        "constraint_plasticity": [0.5, 1],
        "dominance": [list(tableaux.constraints)],
    }


@pytest.mark.parametrize(
    ("header", "kernel"),
    [('"OTGrammar"', "stochastic-ot"), ('"OTGrammar 1" <LinearOT>', "linear-ot")],
)
def test_older_versions(read, header, kernel):
    tableaux = read(f'"ooTextFile"\n{header}\n1 "A" 90 91 0 1 "i" 2 "x" 1 "y" 0')
    assert tableaux.learner == {"kernel": kernel, "initial": [90]}


@pytest.mark.parametrize("form", DISTRIBUTIONS)
def test_frequencies_join_by_input_and_output(read, form):
    assert list(read(pairs=DISTRIBUTIONS[form]).frequencies) == [0, 2.5, 4]


def test_a_scenario_takes_the_grammars_settings_unless_it_has_its_own(read):
    scenario = otpop.Scenario(tableaux=read(pairs=DISTRIBUTIONS["short"]))
    assert (otpop.Population(scenario).rankings == [1.5, -1e-6]).all()
    assert (otpop.Population(scenario.replace({"learner.kernel": "ot"})).rankings == 100).all()


def test_hidden_structure_by_arrow_and_by_repeated_label(read):
    body = '"ooTextFile" "OTGrammar" 1 "A" 0 0 0 1 "i" 3 "{}" 0 "{}" 1 "b" 2'
    bare = '"ooTextFile" "Distributions" 1 "" 2 "a" 4 "b" 1'
    for labels, parses in (
        (("a \\-> (a)", "a \\-> a)"), ("(a)", "a)", "b")),
        ("aa", ("a", "a", "b")),
    ):
        tableaux = read(body.format(*labels), bare)
        assert (tableaux.overt, tableaux.candidates) == (("a", "a", "b"), parses)
        assert list(tableaux.frequencies) == [2, 2, 1]


def test_pairs_past_the_declared_number_are_left_with_a_note(read):
    tableaux = read(pairs=DISTRIBUTIONS["short"].replace("3 ", "1 "))
    assert (tableaux.frequencies.sum(), "the rest is not read" in tableaux.notes[0]) == (2, True)


@pytest.mark.parametrize(
    ("grammar", "pairs", "message"),
    [
        (GRAMMAR[:-5], None, r"grammar.txt, line 17: the file ends where a violation count"),
        (
            GRAMMAR.replace("OTGrammar 2", "OTGrammar"),
            None,
            "line 4: expected the number of constraints",
        ),
        (
            GRAMMAR.replace("2 constraints", "1 constraints"),
            None,
            "line 9: expected the number of fixed",
        ),
        (GRAMMAR.replace("2 tableaus", "99999999999 tableaus"), None, "line 17: the file ends"),
        (
            GRAMMAR.replace("1 2\n", "1 3\n"),
            None,
            "line 11: a fixed ranking names constraints from 1 to 2",
        ),
        (GRAMMAR.replace("1.5 1.5", "--undefined-- 0"), None, "line 8: a ranking value cannot be"),
        (GRAMMAR.replace("Maximum", "Minimum"), None, "line 4: .*did you mean 'MaximumEntropy'"),
        (GRAMMAR.replace("OTGrammar 2", "Sound"), None, "this is a Praat Sound"),
        (b"ooBinaryFile\x0bOTGrammar 2\x00", None, "binary Praat file"),
        (DISTRIBUTIONS["long"], None, "holds only frequencies"),
        (
            GRAMMAR,
            DISTRIBUTIONS["long"].replace('"as"', '"az"'),
            "pairs.txt, line 7: unknown output of /aʃ/: 'az'",
        ),
        (GRAMMAR, DISTRIBUTIONS["long"].replace("/as/", "/ax/"), "line 11: unknown input '/ax/'"),
        (GRAMMAR, DISTRIBUTIONS["long"].replace("2.5", "-2"), "line 7: a frequency cannot be -2"),
    ],
    ids=range(13),
)
def test_bad_files(read, grammar, pairs, message):
    with pytest.raises(otpop.OtpopError, match=message):
        read(grammar, pairs)


@pytest.mark.parametrize("form", [None, *DISTRIBUTIONS])
@given(DAMAGE)
def test_damaged_files_are_read_or_refused(read, form, damage):
    files = (
        (GRAMMAR, damaged(DISTRIBUTIONS[form].encode(), damage))
        if form
        else (damaged(GRAMMAR.encode(), damage),)
    )
    try:
        outcome = np.isfinite(read(*files).violations).all()
    except otpop.OtpopError as error:
        outcome = ".txt" in str(error)
    assert outcome


@pytest.mark.parametrize("gap", [" ", "\t"])
@pytest.mark.parametrize("fixed", ["", "1 fixed rankings\n1 2\n"])
def test_a_grammar_with_no_header(tmp_path, gap, fixed):
    text = f'2 constraints\nconstraint [1]: "A" 1 100 2nd\nconstraint [2]: "B" 0\n{fixed}'
    text += '1 tableaus\ninput [1]: "i" 2\n candidate [1]: "x" 1/4 0\n candidate [2]: "y" 0 1\n'
    (tmp_path / "a").write_text(text.replace(": ", f":{gap}").replace(" [", f"{gap}["))
    tableaux = otpop.read_tableaux(tmp_path / "a")
    assert (tableaux.constraints, tableaux.violations.tolist()) == (("A", "B"), [[0.25, 0], [0, 1]])
    assert tableaux.learner == ({"dominance": [["A", "B"]]} if fixed else {})


@pytest.mark.parametrize("marks", ["12 3", "12.0 +3", "012 ! 7\n 6/2", "1.2e1\xa03", "12 x4 3"])
def test_violations_may_be_spelt_in_any_way(read, marks):
    tableaux = read(GRAMMAR.replace('!" 1 0', f'!" {marks}'))
    assert tableaux.violations.tolist() == [[12, 3], [0, -1], [0, 0]]


def test_a_whole_number_that_is_too_large_is_quoted_with_its_line(read):
    with pytest.raises(otpop.OtpopError, match=f"line 15: a violation count cannot be {10**25}$"):
        read(GRAMMAR.replace("0 -1\n", f"{10**25} 0\n"))


@pytest.mark.parametrize(("kind", "line"), [("long", 11), ("table", 3), ("jarosz", 5)])
def test_a_pair_that_fits_no_tableau_is_refused_with_its_line(read, kind, line):
    with pytest.raises(otpop.OtpopError, match=f"line {line}: unknown input '/is/'"):
        read(pairs=DISTRIBUTIONS[kind].replace("/as/", "/is/"))
