"""Trees, forests, L1, recursive elimination and Boruta, against scikit-learn where it has them."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from featwise.kernels.lasso import fit_lasso


@given(st.integers(0, 999), st.integers(10, 80), st.integers(1, 40), st.sampled_from([0.003, 0.03, 0.3]))
def test_the_lasso_meets_the_conditions_of_its_optimum(seed, n, width, penalty):
    rng = np.random.default_rng(seed)
    y, weights = (np.arange(n) % 3 == 0) * 1.0, rng.dirichlet(np.full(n, 5))
    columns = rng.normal(size=(width, n)) + rng.normal(size=n) + np.outer(rng.normal(size=width), y)
    coefficients, margins = np.zeros(width), np.zeros(n)
    fit_lasso(columns, y, weights, penalty, coefficients, margins)
    assert np.ptp(margins - coefficients @ columns) < 1e-6
    residuals = weights * (y - 1 / (1 + np.exp(-margins)))
    slopes, used = columns @ residuals / penalty, coefficients != 0
    assert abs(residuals.sum()) < 2e-3 * penalty
    assert (np.abs(slopes) < 1.002).all()
    np.testing.assert_allclose(slopes[used], np.sign(coefficients[used]), atol=2e-3)
