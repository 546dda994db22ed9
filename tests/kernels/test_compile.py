from numba import float64
from numba.experimental import jitclass

from featwise.kernels.compile import _Announcer


def test_other_peoples_numba_classes_still_compile(monkeypatch):
    """A jitclass's constructor belongs to no module."""
    monkeypatch.setattr(_Announcer, "told", property(lambda _: False))

    @jitclass([("value", float64)])
    class Box:
        def __init__(self, value):
            self.value = value

    assert Box(2.0).value == 2
