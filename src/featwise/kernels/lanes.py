"""Eight numbers in processor registers, for Relief's kernels.

Numba vectorises only innermost loops, and so cannot hold a tile of sums in registers. These operations can. They
emit portable LLVM vectors and work only inside kernels. Nothing checks bounds. Numba's cache does not watch this
file: after changing it, delete the cached kernels in ``__pycache__``.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INT32 = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


_FLOATS = _Lanes(types.float64)


def _operation(define: Callable[..., Any]) -> Any:
    return intrinsic(define)


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any, column: Any) -> Any:
    cell = cgutils.get_item_pointer(
        context, builder, kind, context.make_array(kind)(context, builder, array), [row, column]
    )
    return builder.bitcast(cell, context.get_value_type(_Lanes(kind.dtype)).as_pointer())


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    signature = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@_operation
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Return ``array[row, column : column + 8]`` of a C-ordered matrix. int32 cells become floats."""
    widen = array.dtype == types.int32

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        cells = builder.load(_address(context, builder, array, *arguments), align=1)
        return builder.sitofp(cells, _DOUBLES) if widen else cells

    return (_FLOATS if widen else _Lanes(array.dtype))(array, types.intp, types.intp), emit


@_operation
def store(_: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, array, *arguments[:3]), align=1)

    return types.void(array, types.intp, types.intp, lanes), emit


@_operation
def repeat(_: Any, value: Any) -> Any:
    """Return one value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        empty = context.get_value_type(signature.return_type)(ir.Undefined)
        first = builder.insert_element(empty, arguments[0], _INT32(0))
        return builder.shuffle_vector(first, empty, ir.VectorType(_INT32, LANES)(None))

    return _Lanes(value)(value), emit


def _binary(combine: Callable[[Any, Any, Any], Any], result: Any = None) -> Any:
    def define(_: Any, a: Any, b: Any) -> Any:
        return (result or a)(a, b), lambda _, builder, __, arguments: combine(builder, *arguments)

    return _operation(define)


def _less(builder: Any, a: Any, b: Any) -> Any:
    return builder.fcmp_ordered("<", a, b)


def _as_integer(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))


add = _binary(lambda builder, a, b: builder.fadd(a, b))
subtract = _binary(lambda builder, a, b: builder.fsub(a, b))
apart = _binary(lambda builder, a, b: _call(builder, f"llvm.fabs.v{LANES}f64", builder.fsub(a, b)))
smaller = _binary(lambda builder, a, b: builder.select(_less(builder, a, b), a, b))
larger = _binary(lambda builder, a, b: builder.select(_less(builder, b, a), a, b))
either = _binary(lambda builder, a, b: builder.or_(a, b))
differing = _binary(lambda builder, a, b: builder.xor(a, b))
below = _binary(lambda builder, a, b: _as_integer(builder, _less(builder, a, b)), types.int64)
"""One bit for each lane in which ``a < b``."""


@_operation
def add_product(_: Any, total: Any, a: Any, b: Any) -> Any:
    """Return ``total + a * b``."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f64", *arguments[1:], arguments[0])

    return total(total, a, b), emit


@_operation
def if_below(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return ``then`` in the lanes where ``a < b``, and ``otherwise`` in the rest."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.select(_less(builder, *arguments[:2]), *arguments[2:])

    return then(a, b, then, otherwise), emit


@_operation
def count_bits(_: Any, words: Any) -> Any:
    """Return the number of set bits in each 64-bit lane, as floats."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        counts = _call(builder, f"llvm.ctpop.v{LANES}i64", *arguments)
        return builder.sitofp(builder.trunc(counts, ir.VectorType(_INT32, LANES)), _DOUBLES)

    return _FLOATS(words), emit


@_operation
def lowest_bit(_: Any, mask: Any) -> Any:
    """Return the position of an integer's lowest set bit."""
    return mask(mask), lambda _, builder, __, arguments: builder.cttz(arguments[0], cgutils.true_bit)
