"""Vectors of numbers in processor registers, for the kernels that measure distances.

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

WIDTH = 8
"""The lanes of a vector: the numbers that it holds."""
LINE = 64
"""The bytes of a cache line. A vector from ``load_line`` or ``zero_line`` has as many lanes as fill one."""

_INT32 = ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, dtype: types.Number, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.width))


register_model(_Vector)(_VectorModel)


_operation: Callable[[Callable[..., Any]], Any] = intrinsic


def _line_of(array: types.Array) -> _Vector:
    return _Vector(array.dtype, 8 * LINE // array.dtype.bitwidth)


def _address(context: Any, builder: ir.IRBuilder, kind: types.Array, width: int, array: Any, *index: Any) -> Any:
    cell = cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), index)
    return builder.bitcast(cell, context.get_value_type(_Vector(kind.dtype, width)).as_pointer())


def _call(builder: ir.IRBuilder, name: str, *arguments: ir.Value) -> ir.Value:
    kind = arguments[0].type
    signature = ir.FunctionType(kind, [kind] * len(arguments))
    function = cgutils.get_or_insert_function(
        builder.module, signature, f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    )
    return builder.call(function, arguments)


def _broadcast(builder: ir.IRBuilder, value: ir.Value, width: int) -> ir.Value:
    empty = ir.VectorType(value.type, width)(ir.Undefined)
    first = builder.insert_element(empty, value, _INT32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INT32, width)(None))


def _less(builder: ir.IRBuilder, kind: _Vector, a: ir.Value, b: ir.Value) -> ir.Value:
    if kind.dtype == types.float64:
        return builder.fcmp_ordered("<", a, b)
    return (builder.icmp_signed if kind.dtype.signed else builder.icmp_unsigned)("<", a, b)


def _maximum(builder: ir.IRBuilder, kind: _Vector, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(_less(builder, kind, b, a), a, b)


def _floats(builder: ir.IRBuilder, kind: _Vector, vector: ir.Value) -> ir.Value:
    if kind.dtype == types.float64:
        return vector
    if kind.dtype.bitwidth > 32:  # Only counts come in 64 bits, and few processors convert that width directly.
        vector = builder.trunc(vector, ir.VectorType(_INT32, kind.width))
    return (builder.sitofp if kind.dtype.signed else builder.uitofp)(vector, ir.VectorType(ir.DoubleType(), kind.width))


def _less_mask(builder: ir.IRBuilder, kind: _Vector, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(_less(builder, kind, a, b), ir.IntType(kind.width)), ir.IntType(64))


def _binary(combine: Callable[[Any, Any, Any, Any], Any], result: Any = None) -> Any:
    def define(_: Any, a: Any, b: Any) -> Any:
        return (result or a)(a, b), lambda _, builder, __, arguments: combine(builder, a, *arguments)

    return _operation(define)


def _loader(type_of: Callable[[Any], _Vector]) -> Any:
    def define(_: Any, array: Any, row: Any, column: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, _: Any, arguments: Any) -> Any:
            return builder.load(_address(context, builder, array, type_of(array).width, *arguments), align=1)

        return type_of(array)(array, types.intp, types.intp), emit

    return _operation(define)


load = _loader(lambda array: _Vector(array.dtype))
"""``load(array, row, column)`` is the eight cells from there on."""
load_line = _loader(_line_of)
add = _binary(lambda builder, _, a, b: builder.fadd(a, b))
subtract = _binary(lambda builder, _, a, b: builder.fsub(a, b))
minimum = _binary(lambda builder, kind, a, b: builder.select(_less(builder, kind, a, b), a, b))
maximum = _binary(_maximum)
bit_or = _binary(lambda builder, _, a, b: builder.or_(a, b))
bit_xor = _binary(lambda builder, _, a, b: builder.xor(a, b))
less_mask = _binary(_less_mask, types.int64)
"""One bit for each lane in which ``a < b``."""


@_operation
def store(_: Any, array: Any, row: Any, column: Any, vector: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, _: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, array, vector.width, *arguments[:3]), align=1)

    return types.void(array, types.intp, types.intp, vector), emit


@_operation
def add_to(_: Any, array: Any, row: Any, column: Any, factor: Any, vector: Any) -> Any:
    """Add ``factor * vector``, as floats, to the cells from ``array[row, column]`` on."""

    def emit(context: Any, builder: ir.IRBuilder, _: Any, arguments: Any) -> None:
        address = _address(context, builder, array, vector.width, *arguments[:3])
        product = _broadcast(builder, arguments[3], vector.width), _floats(builder, vector, arguments[4])
        builder.store(_call(builder, "fmuladd", *product, builder.load(address, align=1)), address, align=1)

    return types.void(array, types.intp, types.intp, types.float64, vector), emit


@_operation
def broadcast(_: Any, value: Any) -> Any:
    """Return one value in every lane."""
    return _Vector(value)(value), lambda _, builder, __, arguments: _broadcast(builder, arguments[0], WIDTH)


@_operation
def zero_line(_: Any, array: Any) -> Any:
    """Return a line of zeros of an array's type."""
    return _line_of(array)(array), lambda context, *_: context.get_constant_null(_line_of(array))


@_operation
def add_maximum(_: Any, total: Any, vector: Any, value: Any, one: Any) -> Any:
    """Return ``total + max(vector, value)``.

    Floats are multiplied by ``one``, a 1.0 that the compiler cannot see through: on some processors maxima and
    additions compete for the same units, while those for multiply-adds stand idle.
    """

    def emit(_: Any, builder: ir.IRBuilder, __: Any, arguments: Any) -> Any:
        highest = _maximum(builder, vector, arguments[1], _broadcast(builder, arguments[2], vector.width))
        if vector.dtype != types.float64:
            return builder.add(arguments[0], highest)
        return _call(builder, "fmuladd", highest, _broadcast(builder, arguments[3], vector.width), arguments[0])

    return total(total, vector, value, one), emit


@_operation
def add_product(_: Any, total: Any, a: Any, b: Any) -> Any:
    """Return ``total + a * b``."""
    return total(total, a, b), lambda _, builder, __, terms: _call(builder, "fmuladd", *terms[1:], terms[0])


@_operation
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Return ``then`` in the lanes where ``a < b``, and ``otherwise`` in the rest."""

    def emit(_: Any, builder: ir.IRBuilder, __: Any, arguments: Any) -> Any:
        return builder.select(_less(builder, a, *arguments[:2]), *arguments[2:])

    return then(a, b, then, otherwise), emit


@_operation
def add_popcounts(_: Any, total: Any, words: Any) -> Any:
    """Return ``total`` plus the number of set bits in each lane."""
    return total(total, words), lambda _, builder, __, terms: builder.add(terms[0], _call(builder, "ctpop", terms[1]))


@_operation
def trailing_zeros(_: Any, mask: Any) -> Any:
    """Return the position of an integer's lowest set bit."""
    return mask(mask), lambda _, builder, __, arguments: builder.cttz(arguments[0], cgutils.true_bit)


@_operation
def popcount(_: Any, word: Any) -> Any:
    """Return the number of an integer's set bits."""
    return word(word), lambda _, builder, __, arguments: builder.ctpop(arguments[0])
