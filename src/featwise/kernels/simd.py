"""Vectors of numbers in processor registers, for Relief's kernels.

Numba vectorises only innermost loops, and so cannot hold a tile of sums in registers. These operations can. They
emit portable LLVM vectors, work only inside kernels, take C-ordered matrices and check no bounds. Numba's cache does
not watch this file: after changing it, delete the cached kernels in ``__pycache__``.

An ``intrinsic`` is called with its arguments' types, and returns a signature and a function that emits the code.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
"""Numbers in a vector, unless it is a line."""
LINE = 64
"""Bytes in a line, which is also what the processor's cache moves at once."""

_INT32 = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.count))


register_model(_Lanes)(_LanesModel)


def _operation(define: Callable[..., Any]) -> Any:
    return intrinsic(define)


def _line_of(array: Any) -> _Lanes:
    return _Lanes(array.dtype, 8 * LINE // array.dtype.bitwidth)


def _address(context: Any, builder: Any, kind: Any, count: int, array: Any, *index: Any) -> Any:
    cell = cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), index)
    return builder.bitcast(cell, context.get_value_type(_Lanes(kind.dtype, count)).as_pointer())


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    kind = arguments[0].type
    signature = ir.FunctionType(kind, [kind] * len(arguments))
    function = cgutils.get_or_insert_function(
        builder.module, signature, f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    )
    return builder.call(function, arguments)


def _repeated(builder: Any, value: Any, count: int) -> Any:
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(empty, value, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INT32, count)(None))


def _less(builder: Any, kind: Any, a: Any, b: Any) -> Any:
    if kind.dtype == types.float64:
        return builder.fcmp_ordered("<", a, b)
    return (builder.icmp_signed if kind.dtype.signed else builder.icmp_unsigned)("<", a, b)


def _larger(builder: Any, kind: Any, a: Any, b: Any) -> Any:
    return builder.select(_less(builder, kind, b, a), a, b)


def _floats(builder: Any, kind: Any, lanes: Any) -> Any:
    if kind.dtype == types.float64:
        return lanes
    if kind.dtype.bitwidth > 32:  # Only counts come in 64 bits, and few processors convert that width directly.
        lanes = builder.trunc(lanes, ir.VectorType(_INT32, kind.count))
    return (builder.sitofp if kind.dtype.signed else builder.uitofp)(lanes, ir.VectorType(ir.DoubleType(), kind.count))


def _bits_below(builder: Any, kind: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(_less(builder, kind, a, b), ir.IntType(kind.count)), ir.IntType(64))


def _binary(combine: Callable[[Any, Any, Any, Any], Any], result: Any = None) -> Any:
    def define(_: Any, a: Any, b: Any) -> Any:
        return (result or a)(a, b), lambda _, builder, __, arguments: combine(builder, a, *arguments)

    return _operation(define)


def _loader(lanes_of: Callable[[Any], _Lanes]) -> Any:
    def define(_: Any, array: Any, row: Any, column: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            return builder.load(_address(context, builder, array, lanes_of(array).count, *arguments), align=1)

        return lanes_of(array)(array, types.intp, types.intp), emit

    return _operation(define)


load = _loader(lambda array: _Lanes(array.dtype))
"""``load(array, row, column)`` is the eight cells from there on."""
load_line = _loader(_line_of)
add = _binary(lambda builder, _, a, b: builder.fadd(a, b))
subtract = _binary(lambda builder, _, a, b: builder.fsub(a, b))
smaller = _binary(lambda builder, kind, a, b: builder.select(_less(builder, kind, a, b), a, b))
larger = _binary(_larger)
either = _binary(lambda builder, _, a, b: builder.or_(a, b))
differing = _binary(lambda builder, _, a, b: builder.xor(a, b))
below = _binary(_bits_below, types.int64)
"""One bit for each lane in which ``a < b``."""


@_operation
def store(_: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, array, lanes.count, *arguments[:3]), align=1)

    return types.void(array, types.intp, types.intp, lanes), emit


@_operation
def add_to(_: Any, array: Any, row: Any, column: Any, factor: Any, lanes: Any) -> Any:
    """Add ``factor * lanes``, as floats, to the cells from ``array[row, column]`` on."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        address = _address(context, builder, array, lanes.count, *arguments[:3])
        product = _repeated(builder, arguments[3], lanes.count), _floats(builder, lanes, arguments[4])
        builder.store(_call(builder, "fmuladd", *product, builder.load(address, align=1)), address, align=1)

    return types.void(array, types.intp, types.intp, types.float64, lanes), emit


@_operation
def repeat(_: Any, value: Any) -> Any:
    """Return one value in every lane."""
    return _Lanes(value)(value), lambda _, builder, __, arguments: _repeated(builder, arguments[0], LANES)


@_operation
def zero_line(_: Any, array: Any) -> Any:
    """Return a line of zeros of an array's type."""
    return _line_of(array)(array), lambda context, *_: context.get_constant_null(_line_of(array))


@_operation
def add_larger(_: Any, total: Any, lanes: Any, value: Any, one: Any) -> Any:
    """Return ``total + max(lanes, value)``.

    Floats are multiplied by ``one``, a 1.0 that the compiler cannot see through: on some processors maxima and
    additions compete for the same units, while those for multiply-adds stand idle.
    """

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        highest = _larger(builder, lanes, arguments[1], _repeated(builder, arguments[2], lanes.count))
        if lanes.dtype != types.float64:
            return builder.add(arguments[0], highest)
        return _call(builder, "fmuladd", highest, _repeated(builder, arguments[3], lanes.count), arguments[0])

    return total(total, lanes, value, one), emit


@_operation
def add_product(_: Any, total: Any, a: Any, b: Any) -> Any:
    """Return ``total + a * b``."""
    return total(total, a, b), lambda _, builder, __, terms: _call(builder, "fmuladd", *terms[1:], terms[0])


@_operation
def if_below(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return ``then`` in the lanes where ``a < b``, and ``otherwise`` in the rest."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.select(_less(builder, a, *arguments[:2]), *arguments[2:])

    return then(a, b, then, otherwise), emit


@_operation
def add_bit_counts(_: Any, total: Any, words: Any) -> Any:
    """Return ``total`` plus the number of set bits in each lane."""
    return total(total, words), lambda _, builder, __, terms: builder.add(terms[0], _call(builder, "ctpop", terms[1]))


@_operation
def lowest_bit(_: Any, mask: Any) -> Any:
    """Return the position of an integer's lowest set bit."""
    return mask(mask), lambda _, builder, __, arguments: builder.cttz(arguments[0], cgutils.true_bit)
