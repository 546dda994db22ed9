from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featwise.kernels.joint_cells import explain_by_cells


@given(st.integers(0, 10**6), st.integers(1, 50), st.integers(2, 4), st.integers(1, 3))
def test_joint_cells_match_a_group_by(seed, n, order, channels):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 5, 5)
    codes, residuals = rng.integers(sizes[:, None], size=(5, n)).astype(np.uint8), rng.normal(size=(channels, n))
    subsets = np.array(list(combinations(range(5), order)))
    out = np.zeros((2, len(subsets)))
    explain_by_cells(codes, sizes, subsets, residuals, 20, out)
    for subset, found in zip(subsets, out.T, strict=True):
        cells = pd.DataFrame(residuals.T).groupby(list(codes[subset]))
        expected = (cells.transform("mean") ** 2).to_numpy().sum(), cells.ngroups
        assert found == pytest.approx(expected if sizes[subset].prod() <= 20 else (0, 0))
