"""Decoding on whichever device holds the scores."""

from torch import Tensor

from rayem.core.batch import Ints
from rayem.core.forest import Forest, unsplit
from rayem.decode.charts import Charts
from rayem.decode.gpu import has_triton
from rayem.models.paper.decoding import batched, cpu
from rayem.models.paper.decoding.bonuses import Bonuses


def decode(
    g: Tensor, bias: Tensor, weight: Tensor, opens: Ints, charts: Charts, bonuses: Bonuses
) -> Forest:
    """See `cpu.decode`. From a GPU, the whole batch's trees come back in one copy."""
    g, bias, weight = g.detach(), bias.detach(), weight.detach()
    if not g.is_cuda:
        return cpu.decode(g.numpy(), bias.numpy(), weight.numpy(), opens, charts, bonuses)
    if has_triton():
        from rayem.models.paper.decoding import kernels

        forest = kernels.decode(g, bias, weight, charts, bonuses)
    else:
        forest = batched.decode(g, bias, weight, charts, bonuses)
    return unsplit(opens) + forest.cpu().numpy()
