"""numba refuses to cache where it cannot write, as in a read-only container with no home."""

import atexit
import os
import shutil
import sys
import tempfile


def choose_folder() -> None:
    """Give numba a temporary folder if it can write in none of those that it tries."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    tried = (
        os.environ.get("NUMBA_CACHE_DIR"),
        os.path.join(os.path.dirname(__file__), "decode", "__pycache__"),
        os.path.join(user_cache, "numba"),
    )
    if any(folder and _writable(folder) for folder in tried):
        return
    # The folder is private to this user, because numba's cache files are pickles.
    folder = os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(prefix="rayem-numba-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    if config := sys.modules.get("numba.core.config"):
        config.reload_config()


def _writable(folder: str) -> bool:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
