"""Trees from span scores, on a CPU or a GPU."""

from numba.core import event

from rayem.decode.compiling import Notice

event.register("numba:compile", Notice())
