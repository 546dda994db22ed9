import io
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from featwise.cli import main
from featwise.files.read import read_table
from featwise.lab.examples import EXAMPLES, led, monk
from featwise.methods.extract.compression import compress


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(capsys, *arguments):
    assert main(["compress", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def best_of_rank(matrix, k):
    left, roots, right = np.linalg.svd(matrix.astype(float), full_matrices=False)
    return left[:, :k] * roots[:k] @ right[:k], (roots[k:] ** 2).sum()


def test_worked_image_example(capsys):
    pixels = np.random.default_rng(0).integers(0, 256, (256, 264), np.uint8)
    Image.fromarray(pixels).save("a.png")
    result = report(capsys, "a.png", "--rank", "81")
    expected, error = best_of_rank(pixels, 81)
    assert (result["stored"], result["original"], round(result["ratio"], 4)) == (42_201, 67_584, 0.6244)
    assert result["squared_error"] == pytest.approx(error)
    assert_allclose(np.asarray(Image.open("a-compressed.png")), expected.clip(0, 255), atol=0.501)


def test_the_ratio_of_a_long_table_is_near_rank_over_columns():
    assert compress([np.random.default_rng(0).random((8000, 365))], 10, None)[1].ratio == pytest.approx(
        10 / 365 * (1 + 366 / 8000)
    )


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "F"])
def test_the_full_rank_gives_an_image_back(mode, capsys):
    random = np.random.default_rng(0)
    image = Image.fromarray(random.integers(0, 256, (9, 12, 3 if mode == "P" else 4), np.uint8))
    image = Image.fromarray(random.integers(0, 2**16, (9, 12), np.uint16)) if mode == "I;16" else image.convert(mode)
    image.save("a.tif")
    assert report(capsys, "a.tif", "--share", "1", "-o", "b.tif")["relative_error"] < 1e-9
    written = Image.open("b.tif")
    assert_allclose(np.asarray(written), np.asarray(Image.open("a.tif").convert(written.mode)), atol=1e-4)
    assert written.mode == {"1": "L", "P": "RGB", "CMYK": "RGB"}.get(mode, mode)


def test_colours_are_compressed_one_by_one_and_transparency_is_kept(capsys):
    pixels = np.random.default_rng(0).integers(0, 256, (20, 30, 4), np.uint8)
    Image.fromarray(pixels).save("a.png")
    assert report(capsys, "a.png", "-k", "3", "-o", "b.png")["ranks"] == [3, 3, 3]
    written = np.asarray(Image.open("b.png"))
    assert_allclose(written[..., 1], best_of_rank(pixels[..., 1], 3)[0].clip(0, 255), atol=0.501)
    assert_array_equal(written[..., 3], pixels[..., 3])


def test_webp_adds_no_loss_of_its_own(capsys):
    pixels = np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
    Image.fromarray(pixels).save("a.png")
    report(capsys, "a.png", "--share", "1", "-o", "b.webp")
    assert_array_equal(np.asarray(Image.open("b.webp")), pixels)


def test_a_table_keeps_its_labels_order_and_gaps(capsys):
    values = np.random.default_rng(0).normal(size=(30, 4))
    values[0, 0] = values[1:, 0].mean()
    frame = pd.DataFrame(values, columns=list("abcd"), copy=True)
    frame.loc[0, "a"] = np.nan
    frame.insert(1, "kind", ["u", "v"] * 15)
    frame.insert(3, "label", [1, 2, 3] * 10)
    frame.to_csv("a.csv", index=False)
    assert main(["compress", "a.csv", "--rank", "2", "--target", "label"]) == 0
    assert "0.5833 (70 numbers in place of 120)" in capsys.readouterr().out
    written, expected = pd.read_csv("a-compressed.csv"), best_of_rank(values, 2)[0]
    expected[0, 0] = np.nan
    assert written.columns.tolist() == frame.columns.tolist()
    assert_allclose(written[list("abcd")], expected, atol=1e-9)
    pd.testing.assert_frame_equal(written[["kind", "label"]], frame[["kind", "label"]])


def test_a_table_keeps_its_unlabelled_rows_and_copied_cells(tmp_path, capsys):
    rows = ["25/02/2024,1,2,+1", "26/02/2024,2,4,-1", "27/02/2024,3,6,", "28/02/2024,4,8,-1", "29/02/2024,5,10,+1"]
    (tmp_path / "a.csv").write_text("\n".join(["day,a,b,y", *rows]))
    assert report(capsys, "a.csv", "-k", "1", "--target", "y", "-o", "b.csv")["original"] == 10
    before, after = (pd.read_csv(name, dtype={"y": str}) for name in ("a.csv", "b.csv"))
    pd.testing.assert_frame_equal(after, before, check_dtype=False)
    assert main(["compress", "a.csv", "-k", "1"]) == 0
    assert "y, looks like classes" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv -o a.csv", "overwrite the input"),
        ("a.png -o link.png", "overwrite the input"),
        ("a.png", "exists already"),
        ("a.csv --rank 0", "rank must be"),
        ("a.csv --share 99", "share must be"),
        ("a.csv --rank 1 --share 0.5", "not both"),
        ("a.csv -o b.png", "ending of a table"),
        ("a.png -o b.jpg", "cannot hold"),
        ("cut.png", "damaged"),
        ("words.csv", "no numeric column"),
        ("absent.png", "no file"),
    ],
)
def test_bad_requests_change_nothing(arguments, message, capsys, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n3,5\n")
    (tmp_path / "words.csv").write_text("a,b\nx,y\nz,y\n")
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (20, 20, 4), np.uint8)).save("a.png")
    (tmp_path / "link.png").symlink_to("a.png")
    (tmp_path / "a-compressed.png").write_text("mine")
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:200])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["compress", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("problem", "positive"), [(1, 216), (2, 142), (3, 228)])
def test_monk(problem, positive):
    frame = monk(problem)
    assert (len(frame.drop_duplicates()), (frame["class"] == "positive").sum()) == (432, positive)


def test_led():
    clean, noisy = led(3000, noise=0), led(3000)
    assert clean.iloc[7, :7].loc[lambda lit: lit == 1].index.tolist() == ["top", "upper_right", "lower_right"]
    assert (clean.iloc[:, :7] != noisy.iloc[:, :7]).to_numpy().mean() == pytest.approx(0.1, abs=0.01)
    assert (led().shape, set(led().digit.value_counts())) == ((300, 25), {30})


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.filterwarnings("error::featwise.errors.FeatwiseWarning")
def test_an_example_reads_back_as_it_was_made(name):
    assert main(["example", name, "-o", "a.csv"]) == 0
    (X, y), made = read_table("a.csv"), EXAMPLES[name][1]()
    assert (X.dtypes == "category").all() == name.startswith("monk")
    assert X.to_numpy().tolist() == made.iloc[:, :-1].to_numpy().tolist()
    assert y.tolist() == made.iloc[:, -1].tolist()


def test_examples_are_listed_printed_and_suggested(capsys):
    assert main(["example"]) == 0
    assert set(EXAMPLES) <= set(capsys.readouterr().out.split())
    assert main(["example", "iris"]) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).species[0] == "setosa"
    assert main(["example", "irsi"]) == 2
    assert "Did you mean 'iris'" in capsys.readouterr().err
