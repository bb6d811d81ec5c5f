"""CKY's inner maximum, in vector instructions.

A chart is laid out as `chart[width, start]`. The spans of one width do not depend on one another,
and for any split their children lie side by side in memory, so a vector holds neighbouring spans.
LLVM does not find this loop by itself: it is written out, and compiles for any instruction set.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16  # a chart needs this many spare columns


def _add_best_split(typing: Any, chart: Any, width: Any, start: Any) -> Any:
    """For the LANES spans from `start` on, with `i` each one's start:

    chart[width, i] += max(chart[k, i] + chart[width - k, i + k] for k in range(1, width))
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = signature.args[0]
        array = context.make_array(kind)(context, builder, arguments[0])
        width, start = arguments[1:]
        vector = ir.VectorType(ir.FloatType(), LANES)

        def at(row: Any, column: Any) -> Any:
            cell = cgutils.get_item_pointer(context, builder, kind, array, [row, column])
            return builder.bitcast(cell, vector.as_pointer())

        def load(row: Any, column: Any) -> Any:
            return builder.load(at(row, column), align=4)

        best = cgutils.alloca_once_value(builder, ir.Constant(vector, [float("-inf")] * LANES))
        with cgutils.for_range(builder, width, start=width.type(1)) as loop:
            k = loop.index
            split = builder.fadd(load(k, start), load(builder.sub(width, k), builder.add(start, k)))
            so_far = builder.load(best)
            better = builder.fcmp_ordered(">", split, so_far)
            builder.store(builder.select(better, split, so_far), best)
        total = builder.fadd(load(width, start), builder.load(best))
        builder.store(total, at(width, start), align=4)

    return types.void(chart, types.intp, types.intp), generate


add_best_split = intrinsic(_add_best_split)
