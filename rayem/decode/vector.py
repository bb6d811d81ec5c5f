"""A vector of 16 numbers as a numba type, for the inner loops that LLVM does not vectorise itself.

It has `+ - * /`, also with a number on one side, and compiles for any instruction set. Its numbers
are float32. A vector from an int32 array holds those, and has only `+` and `maximum`.

Nothing here checks bounds: an array needs contiguous rows, with room for a whole vector wherever
one is read.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, overload, register_model

from rayem.decode.compiling import compiled

LANES = 16
# The instructions that numba compiles for. NUMBA_CPU_NAME=generic sets them to "", which is none.
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
CPU_FEATURES = set(_FEATURES.split(","))
# AVX-512 has registers for 32 such vectors, and other instruction sets for 8.
MANY_REGISTERS = "+avx512f" in CPU_FEATURES

_LLVM, _VOID = ir.VectorType(ir.FloatType(), LANES), ir.VoidType()


class _Vector(types.Type):
    def __init__(self, number: Any) -> None:
        super().__init__(f"vector of {number}")
        self.number = number


VECTOR, _INTEGERS = _Vector(types.float32), _Vector(types.int32)


@register_model(_Vector)
def _model(manager: Any, kind: _Vector) -> Any:
    lane = manager.lookup(kind.number).get_value_type()
    return models.PrimitiveModel(manager, kind, ir.VectorType(lane, LANES))


def _cell(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    return cgutils.get_item_pointer(context, builder, kinds[0], array, values[1:3])


def _in_every_lane(builder: Any, number: Any) -> Any:
    empty = ir.VectorType(number.type, LANES)(ir.Undefined)
    first = builder.insert_element(empty, number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, _Vector):
        return value
    return _in_every_lane(builder, context.cast(builder, value, kind, types.float32))


@intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """array[row, column : column + LANES]"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cell = _cell(context, builder, signature.args, values)
        vector = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(cell, vector.as_pointer()), align=4)

    return _Vector(array.dtype)(array, types.intp, types.intp), generate


@intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, vector: Any) -> Any:
    """array[row, column : column + LANES] = vector"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cell = _cell(context, builder, signature.args, values)
        builder.store(values[3], builder.bitcast(cell, values[3].type.as_pointer()), align=4)

    return types.void(array, types.intp, types.intp, _Vector(array.dtype)), generate


def _part(context: Any, builder: Any, name: str, kinds: Any, values: Any) -> Any:
    """LLVM's masked load or store, of the lanes under `values[3]`."""
    places = ir.VectorType(cgutils.int32_t, LANES)
    mask = builder.icmp_signed(
        "<",
        places(list(range(LANES))),
        _in_every_lane(builder, builder.trunc(values[3], places.element)),
    )
    place = [builder.bitcast(_cell(context, builder, kinds, values), _LLVM.as_pointer())]
    place += [cgutils.int32_t(4), mask]
    result, given = (
        (_LLVM, [*place, _LLVM(None)]) if name == "load" else (_VOID, [values[4], *place])
    )
    kind = ir.FunctionType(result, [value.type for value in given])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.masked.{name}.v16f32.p0")
    return builder.call(function, given)


@intrinsic
def load_part(typing: Any, array: Any, row: Any, column: Any, count: Any) -> Any:
    """Like `load`, but reads at most `count` values. The other lanes are zero."""
    return VECTOR(array, *[types.intp] * 3), lambda c, b, s, v: _part(c, b, "load", s.args, v)


@intrinsic
def store_part(typing: Any, array: Any, row: Any, column: Any, count: Any, vector: Any) -> Any:
    """Like `store`, but writes at most `count` values."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _part(context, builder, "store", signature.args, values)

    return types.void(array, *[types.intp] * 3, VECTOR), generate


@intrinsic
def repeat(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """array[row, column] in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = builder.load(_cell(context, builder, signature.args, values))
        return _spread(context, builder, types.float32, number)

    return VECTOR(array, types.intp, types.intp), generate


@intrinsic
def registers(typing: Any, number: Any) -> Any:
    """32 vectors, each full of that number. Loops of constant length keep them in registers."""
    kind = _INTEGERS if number == types.int32 else VECTOR

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _in_every_lane(builder, context.cast(builder, values[0], number, kind.number))
        vectors = cgutils.alloca_once(builder, ir.ArrayType(vector.type, 32))
        for k in range(32):
            builder.store(vector, cgutils.gep_inbounds(builder, vectors, 0, k))
        return cgutils.gep_inbounds(builder, vectors, 0, 0)

    return types.CPointer(kind)(number), generate


def _define(function: Callable[..., Any], build: Callable[..., Any], kind: Any = VECTOR) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(signature.args, values, strict=True)
            return build(builder, *(_spread(context, builder, *pair) for pair in pairs))

        return kind(a, b), generate

    overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if kind in (a, b) else None)


def maximum(a: Any, b: Any) -> Any:
    """Lane by lane, in compiled code only. A NaN in `b` is kept."""


def minimum(a: Any, b: Any) -> Any:
    """Likewise."""


_define(maximum, lambda code, a, b: code.select(code.fcmp_ordered(">", a, b), a, b))
_define(minimum, lambda code, a, b: code.select(code.fcmp_ordered("<", a, b), a, b))
_define(operator.add, lambda code, a, b: code.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda code, a, b: code.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda code, a, b: code.fmul(a, b, flags=["contract"]))
_define(operator.truediv, lambda code, a, b: code.fdiv(a, b))
_define(maximum, lambda code, a, b: code.select(code.icmp_signed(">", a, b), a, b), _INTEGERS)
_define(operator.add, lambda code, a, b: code.add(a, b), _INTEGERS)


@compiled
def sigmoid(x: Any) -> Any:
    """Within 1e-6. exp(-x) is the 32nd power of a Taylor polynomial at -x / 32."""
    t = minimum(20, maximum(-20, x)) * (-1 / 32)
    power = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24))))
    for _ in range(5):
        power = power * power
    return 1 / (1 + power)


@compiled
def tanh(x: Any) -> Any:
    return 2 * sigmoid(2 * x) - 1
