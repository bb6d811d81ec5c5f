import logging

from numba import njit

from rayem.decode import compiling


def test_only_our_first_compilation_is_announced(caplog):
    def compiled_in(module):
        def function():
            return 1

        function.__module__ = module
        njit(function)()
        return caplog.text.count("Compiling for this processor")

    compiling._say_once.cache_clear()
    with caplog.at_level(logging.INFO, "rayem"):
        assert [compiled_in(name) for name in (__name__, *["rayem.decode"] * 2)] == [0, 1, 1]
