"""The small encoder's gated convolution, by Winograd's minimal filtering (Lavin and Gray 2016).

A filter of three taps needs twelve matrix products for four words. F(4, 3) gets the same sums from
six, on mixtures of the words and of the taps. Only float32's rounding differs. The four words and
their two neighbours are a tile. `Tensors.gated_convolution` is the plain form.
"""

from typing import Any

import numpy as np

from rayem.core.batch import Floats, Ints
from rayem.decode.compiling import compiled
from rayem.decode.panels import COLUMNS, IN_A_ROW, ROWS, VECTORS, pack, times_panel
from rayem.decode.vector import LANES, load, sigmoid, store
from rayem.models.neural.kernels import load_up_to

OUTPUTS, INPUTS = 4, 6  # words of a tile
BLOCK = 4 * ROWS  # tiles that go through all the steps together, so that they stay in the cache
_MIXED_TAPS = (
    np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
)


class GatedConvolution:
    def __init__(self, weight: Floats, bias: Floats) -> None:
        """`weight` is [values and gates, three words]. Widths are padded to whole vectors."""
        width = len(bias) // 2
        same, more = (0, 0), (0, -width % LANES)
        taps = np.pad(weight.reshape(2, width, 3, width), (same, more, same, same))
        mixed = np.einsum("mt,hoti->miho", _MIXED_TAPS, taps).reshape(INPUTS, width, -1)
        self._panels = pack(*mixed)
        self._bias = np.pad(bias.reshape(2, width), (same, more))

    def __call__(self, x: Floats, edges: Ints, dilation: int) -> Floats:
        out = _convolve(x, _tiles(edges, dilation), self._panels, self._bias)
        return out[: len(x), : x.shape[1]]


@compiled
def _convolve(x: Floats, tiles: Ints, panels: Floats, bias: Floats) -> Floats:
    out = np.empty((len(x) + 1, bias.shape[1]), np.float32)
    mixtures = np.zeros((INPUTS * BLOCK, bias.shape[1]), np.float32)
    products = np.empty((INPUTS * BLOCK, len(panels) // INPUTS * COLUMNS), np.float32)
    for first in range(0, len(tiles), BLOCK):
        block = tiles[first : first + BLOCK]
        _mix_words(x, block, mixtures)
        _multiply(mixtures, panels, products)
        _write_gated(products, bias, block, out)
    return out


@compiled
def _tiles(edges: Ints, dilation: int) -> Ints:
    """[tiles, INPUTS] each tile's words. Beyond their sentence stands the row after all words."""
    tiles, count = np.empty((edges[-1], INPUTS), np.int64), 0
    for sentence in range(len(edges) - 1):
        start, end = edges[sentence], edges[sentence + 1]
        for block in range(start, end, OUTPUTS * dilation):
            for first in range(block, min(block + dilation, end)):
                for k in range(INPUTS):
                    word = first + (k - 1) * dilation
                    tiles[count, k] = word if start <= word < end else edges[-1]
                count += 1
    return tiles[:count]


@compiled
def _mix_words(x: Floats, tiles: Ints, out: Floats) -> None:
    """`out` gets the first mixture of every tile, then the second, and so on."""
    for tile in range(len(tiles)):
        for j in range(0, x.shape[1], LANES):
            a, b = _word(x, tiles[tile, 0], j), _word(x, tiles[tile, 1], j)
            c, d = _word(x, tiles[tile, 2], j), _word(x, tiles[tile, 3], j)
            e, f = _word(x, tiles[tile, 4], j), _word(x, tiles[tile, 5], j)
            mixtures = (
                4 * a - 5 * c + e,
                e + d - 4 * (b + c),
                e - d + 4 * (b - c),
                e - c + 2 * (d - b),
                e - c - 2 * (d - b),
                4 * b - 5 * d + f,
            )
            for k in range(INPUTS):
                store(out, k * BLOCK + tile, j, mixtures[k])


@compiled(inline="always")
def _word(x: Floats, word: int, j: int) -> Any:
    """Zeros beyond the sentence."""
    return load_up_to(x, word, j, (x.shape[1] - j) * (word < len(x)))


@compiled
def _multiply(mixtures: Floats, panels: Floats, out: Floats) -> None:
    """Each mixture of the words by the same mixture of the taps."""
    for p in range(len(panels)):
        mixture, column = divmod(p * COLUMNS, out.shape[1])
        for first in range(mixture * BLOCK, (mixture + 1) * BLOCK, ROWS):
            sums = times_panel(mixtures, first, IN_A_ROW, ROWS, panels, p)
            for r in range(ROWS):
                for v in range(VECTORS):
                    store(out, first + r, column + v * LANES, sums[r * VECTORS + v])


@compiled
def _write_gated(products: Floats, bias: Floats, tiles: Ints, out: Floats) -> None:
    width = out.shape[1]
    for tile, words in enumerate(tiles):
        own = products[tile::BLOCK]
        for j in range(0, width, LANES):
            values = _sums(own, j, load(bias, 0, j))
            gates = _sums(own, width + j, load(bias, 1, j))
            for k in range(OUTPUTS):
                store(out, words[k + 1], j, values[k] * sigmoid(gates[k]))


@compiled(inline="always")
def _sums(products: Floats, j: int, bias: Any) -> tuple[Any, Any, Any, Any]:
    """A tile's four outputs from its six products. Each has the second once, and so the bias."""
    a, b, c = load(products, 0, j), load(products, 1, j) + bias, load(products, 2, j)
    d, e, f = load(products, 3, j), load(products, 4, j), load(products, 5, j)
    return a + b + c + d + e, b - c + 2 * (d - e), b + c + 4 * (d + e), b - c + 8 * (d - e) + f
