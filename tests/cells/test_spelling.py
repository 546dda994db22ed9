from decimal import Decimal

import numpy as np
import pytest

from featwise.cells.spelling import spell


@pytest.mark.parametrize(
    ("value", "level", "to_parse"),
    [
        (1, "1", "1"),
        (np.float32(1), "1", "1"),
        (True, "True", "True"),
        ("1.234", "1.234", "1.234"),
        (1.234, "1.234", "1.2340"),
        (Decimal("1.230"), "1.230", "1.2300"),
        (1e16, "10000000000000000", "1e+16"),
        (np.inf, "inf", "inf"),
    ],
)
def test_a_value_as_a_level_and_as_a_number_to_parse(value, level, to_parse):
    assert (spell(value), spell(value, to_parse=True)) == (level, to_parse)
