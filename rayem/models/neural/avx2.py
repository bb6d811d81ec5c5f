"""A product of byte matrices for CPUs with AVX2 and no VNNI, at twice the speed of oneDNN's.

AVX2 multiplies bytes and adds neighbouring pairs in 16 bits. oneDNN widens each such sum at once,
which costs a second multiplication. Here a whole block is added up in 16 bits and widened once.
Sums may wrap around on the way. The result is exact if each half of a block, as `halves` gives
them, has a dot product that fits 16 bits.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled
from rayem.decode.vector import CPU_FEATURES, LANES, load, store

ZERO = 128  # An input is stored as an unsigned byte, with this added.
BLOCK = 64  # inputs
ROWS, COLUMNS = 4, LANES  # of the part of the product that stays in registers
_BYTES, _SHORTS, _INTS = (ir.VectorType(ir.IntType(bits), 256 // bits) for bits in (8, 16, 32))
_FLOATS = ir.VectorType(ir.FloatType(), 8)


def suits(outputs: int, inputs: int) -> bool:
    """Whether this CPU has nothing faster, and a matrix of this shape fills whole blocks."""
    fastest = "+avx2" in CPU_FEATURES and not {"+avx512f", "+avxvnni"} & CPU_FEATURES
    return fastest and outputs % COLUMNS == 0 and inputs % BLOCK == 0


def halves(matrix: Any) -> Any:
    """[rows, blocks, 16, halves, 2]: the first or second pair of every four share a sum."""
    return matrix.reshape(len(matrix), -1, BLOCK // 4, 2, 2)


def pack(weights: Ints) -> Ints:
    """In the order of reading. Each block opens with what takes ZERO out of its sums again."""
    parts = halves(weights)
    first = (-ZERO * parts.sum((2, 4))).astype(np.int16).view(np.int8)
    steps = np.concatenate([first[:, :, None], parts.reshape(*parts.shape[:3], 4)], 2)
    return np.ascontiguousarray(
        steps.reshape(-1, COLUMNS, *steps.shape[1:]).transpose(0, 2, 3, 1, 4)
    )


@compiled
def product(inputs: Ints, packed: Ints, scales: Floats) -> Floats:
    """((inputs - ZERO) @ weights.T) * scales, for a multiple of ROWS rows."""
    out = np.empty((len(inputs), len(scales)), np.float32)
    sums, by_panel = np.empty((ROWS, COLUMNS), np.float32), scales.reshape(-1, COLUMNS)
    for panel in range(len(packed)):
        for first in range(0, len(inputs), ROWS):
            _add_up(inputs[first:], packed[panel], sums)
            for row in range(ROWS):
                scaled = load(sums, row, 0) * load(by_panel, panel, 0)
                store(out, first + row, panel * COLUMNS, scaled)
    return out


@intrinsic
def _add_up(typing: Any, inputs: Any, panel: Any, sums: Any) -> Any:
    """Sets `sums` to the products of the first ROWS inputs with a panel's COLUMNS outputs."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        given, weights, totals = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        width, index = builder.extract_value(given.shape, 1), cgutils.intp_t

        def place(array: Any, kind: Any, *terms: tuple[Any, int]) -> Any:
            """A pointer so many times the size of `kind` into the array."""
            pointer = builder.bitcast(array.data, kind.as_pointer())
            for count, stride in terms:
                count = index(count) if isinstance(count, int) else count
                pointer = builder.gep(pointer, [builder.mul(count, index(stride))])
            return pointer

        def multiply_add(name: str, kind: Any, a: Any, b: Any) -> Any:
            shape = ir.FunctionType(kind, [a.type, b.type])
            name = f"llvm.x86.avx2.pmadd.{name}"
            return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), [a, b])

        def add(pointer: Any, value: Any) -> None:
            builder.store(builder.add(builder.load(pointer, align=1), value), pointer, align=1)

        cells = [(row, side) for row in range(ROWS) for side in range(2)]
        running = {cell: cgutils.alloca_once(builder, _SHORTS) for cell in cells}
        widened = {cell: cgutils.alloca_once_value(builder, _INTS(None)) for cell in cells}
        fours, steps = builder.udiv(width, index(4)), BLOCK // 4
        with cgutils.for_range(builder, builder.extract_value(weights.shape, 0)) as block:
            opening = block.index, 2 * (steps + 1)
            for row, side in cells:
                first = builder.load(place(weights, _SHORTS, opening, (side, 1)), align=1)
                builder.store(first, running[row, side])
            with cgutils.for_range(builder, index(steps)) as step:
                for row, side in cells:
                    at = (fours, row), (block.index, steps), (step.index, 1)
                    four = builder.load(place(given, cgutils.int32_t, *at), align=1)
                    four = builder.insert_element(_INTS(None), four, cgutils.int32_t(0))
                    spread = builder.bitcast(
                        builder.shuffle_vector(four, four, _INTS(None)), _BYTES
                    )
                    own = place(weights, _BYTES, opening, (step.index, 2), (2 + side, 1))
                    pairs = multiply_add("ub.sw", _SHORTS, spread, builder.load(own, align=1))
                    add(running[row, side], pairs)
            for row, side in cells:
                wide = multiply_add(
                    "wd", _INTS, builder.load(running[row, side]), _SHORTS([1] * 16)
                )
                add(widened[row, side], wide)
        for row, side in cells:
            total = builder.sitofp(builder.load(widened[row, side]), _FLOATS)
            builder.store(total, place(totals, _FLOATS, (row, 2), (side, 1)), align=1)

    return types.void(inputs, panel, sums), generate
