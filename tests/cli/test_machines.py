"""Code pages, damaged kernel caches and a missing OpenMP library."""

import errno
import io
import sys

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from featwise.cli import main
from featwise.kernels.compile import kernel
from featwise.knowledge.store import Store
from featwise.recipes.recipe import Recipe


@pytest.mark.parametrize("flags", [(), ("--json",), ("--keep", "zażółć")])
def test_piped_output_is_utf8_under_a_code_page(table, monkeypatch, flags):
    table.write_text(table.read_text().replace("a,", "zażółć_名,", 1), "utf-8")
    pipe = io.BytesIO()
    stream = io.TextIOWrapper(pipe, "cp1252", write_through=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        patch.setattr(sys, "stderr", stream)
        main(["rank", str(table), "-m", "anova", *flags])
    assert "zażółć_名" in pipe.getvalue().decode("utf-8")


def double(x):
    return 2 * x


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def cache_hits():
    """Run the kernel as a new process would."""
    doubled = kernel()(double)
    assert doubled(21) == 42
    return sum(doubled.stats.cache_hits.values())


@pytest.mark.parametrize("share", [0, 0.5])
@pytest.mark.parametrize("ending", ["nbc", "nbi"])
def test_a_damaged_cache_costs_one_compile(cache, ending, share):
    assert cache_hits() == 0
    (file,) = cache.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    assert [cache_hits(), cache_hits()] == [0, 1]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_cache_that_cannot_be_written_costs_a_compile(cache, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, "cannot write")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", refuse)
    assert [cache_hits(), cache_hits()] == [0, 0]


@pytest.fixture
def no_openmp(tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: @rpath/libomp.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)


def test_compare_gives_the_remedy_for_openmp(command, table, no_openmp):
    code, _, errors = command("compare", table, "boosting")
    assert code == 2
    assert "OpenMP library. Run `brew install libomp`." in errors


@pytest.mark.parametrize("another_fails", [False, True])
def test_advise_gives_the_remedy_for_openmp(command, table, no_openmp, monkeypatch, another_fails):
    failing = ["impute(columns=absent) > lda"] * another_fails
    shortlist = dict.fromkeys(map(Recipe.parse, [*failing, "logistic", "boosting"]), "test")
    monkeypatch.setattr("featwise.advisor.search.shortlist", lambda *_: dict(shortlist))
    code, output, errors = command("advise", table)
    assert code == 0
    assert f"{1 + another_fails} candidate(s) failed" in output
    assert (output + errors).count("brew install libomp") == 1


def test_the_lab_records_no_fact_about_a_missing_library(command, table, no_openmp):
    file = table.with_name("k")
    code, _, notes = command("lab", "run", table, "--recipe", "boosting", "--recipe", "lda", "--knowledge", file)
    assert (code, [fact.recipe for fact in Store(file).facts()]) == (0, ["lda"])
    assert "brew install libomp" in notes
