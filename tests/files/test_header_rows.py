"""Header rows are not examples, and examples are not header rows."""

import pytest

from featwise.errors import InputError
from featwise.files import text
from featwise.files.read import read_table
from tests.files.samples import as_workbook, read
from tests.support import SHARED, needs_shared

WORDS = "red,big,yes\nred,small,no\nblue,big,no\nblue,small,yes\n" * 5
MIXED = "".join(f"{i}.5,{['red', 'blue'][i % 3 > 0]},{['yes', 'no'][i % 2]}\n" for i in range(20))
CODED = "".join(f"R{i},{i}.5,{['yes', 'no'][i % 2]}\n" for i in range(20))
TICKS = "".join(f"{i},{'Tea' * (i % 3 > 0)},{['yes', 'no'][i % 2]}\n" for i in range(20))
GRADES = WORDS.replace("red", "d").replace("blue", "e")
NAMES = "first,second,label\n"

HEADERS = {
    "types and roles": ("d,d,d\n,,class\n", WORDS),
    "long types and roles": ("continuous,discrete,discrete\nmeta,,class\n", MIXED),
    "types that list the categories": ("red blue,big small,no yes\n,,class\n", WORDS),
    "a type that is also a category": ("d,d,d\n,,class\n", GRADES),
    "types without roles": ("c,d,d\n,,\n", MIXED),
    "survey": (",Response,Response\n", MIXED),
    "survey of two kinds": (",Open-Ended Response,Response\n", MIXED),
    "survey with tick boxes": ("Respondent,Tea,Response\n", TICKS),
    "questions and import names": (
        'Your age,Colour?,Happy?\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}","{""ImportId"":""QID3""}"\n',
        MIXED,
    ),
    "questions without numbers": ("Which colour?,Its size,Happy?\nImportId 1,ImportId 2,ImportId 3\n", WORDS),
    "one unit": ("kg,,\n", MIXED),
    "units and a line": ("[m/s],-,-\n:---,---,---:\n", MIXED),
}

EXAMPLES = {
    "rare in every column": ("green,huge,maybe\n", WORDS),
    "one rare word twice": ("other,other,maybe\n", WORDS),
    "rare with a gap": (",huge,maybe\n", WORDS),
    "rare with a usual label": ("other,other,yes\n", WORDS),
    "only a rare label": (",,maybe\n", WORDS),
    "a word among numbers": ("pending,green,yes\n", MIXED),
    "a word beside an identifier": ("R99,pending,maybe\n", CODED),
    "a word that recurs among numbers": ("low,green,maybe\n", MIXED.replace("\n7.5", "\nlow")),
}


@pytest.mark.parametrize("case", HEADERS)
@pytest.mark.parametrize("copies", [1, 2])
def test_header_rows_are_skipped(case, copies, tmp_path):
    extra, body = HEADERS[case]
    X, y, notes = read(tmp_path, (NAMES + extra + body) * copies)
    clean, labels, _ = read(tmp_path, NAMES + body * copies)
    assert X.equals(clean)
    assert y.equals(labels)
    assert "more header row(s)" in notes
    assert "--all-rows" in notes


@pytest.mark.parametrize("case", EXAMPLES)
def test_rare_examples_stay(case, tmp_path):
    first, body = EXAMPLES[case]
    _, y, notes = read(tmp_path, NAMES + first + body)
    assert (len(y), y.name, y[0]) == (21, "label", first.strip().rpartition(",")[2])
    assert "Skipped" not in notes


def test_a_rare_example_below_the_units_stays(tmp_path):
    assert len(read(tmp_path, NAMES + "kg,,\n?,green,maybe\n" + MIXED)[1]) == 21


def test_header_rows_in_a_workbook(tmp_path):
    rows = [line.split(",") for line in (NAMES + "d,d,d\n,,class\n" + WORDS).split()]
    assert len(read(tmp_path, as_workbook(data=rows))[1]) == 20


@pytest.mark.parametrize(
    "again", [NAMES, NAMES.upper(), "\ufeff" + NAMES, '\ufeff"first","second","label"\n', "'First', second ,label,\n"]
)
def test_a_repeated_header_is_skipped(again, tmp_path):
    X, y, notes = read(tmp_path, NAMES + MIXED + again + MIXED)
    assert (X["first"].dtype, y.tolist()) == (float, ["yes", "no"] * 20)
    assert "repeated among the rows (--all-rows)" in notes


def test_a_repeated_header_may_straddle_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "PIECE_LENGTH", 300)
    parts = [NAMES + "d,d,d\n,,class\n" + WORDS + "red,big,yes\n" * i for i in range(30)]
    assert len(read(tmp_path, "".join(parts))[1]) == 30 * 20 + sum(range(30))


def test_a_header_repeated_in_another_order_is_refused(tmp_path):
    with pytest.raises(InputError, match="another order"):
        read(tmp_path, NAMES + WORDS + "second,first,label\n" + WORDS)


def test_examples_may_spell_the_names(tmp_path):
    assert len(read(tmp_path, "A,B\n" + "a,b\nb,a\na,a\nb,b\n" * 5, header=True)[1]) == 20


def test_all_rows_keeps_them(tmp_path):
    assert len(read(tmp_path, NAMES + "d,d,d\n" + WORDS + NAMES + WORDS, all_rows=True)[1]) == 42


@needs_shared
@pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
@pytest.mark.parametrize(
    ("name", "target", "counts"),
    [
        ("titanic.tab", None, {"no": 1490, "yes": 711}),
        ("steak-risk-survey.csv", "Do you eat steak?", {"Yes": 430, "No": 109}),
    ],
)
def test_published_files(name, target, counts):
    assert read_table(SHARED / "raw" / name, target)[1].value_counts().to_dict() == counts
