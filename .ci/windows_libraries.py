"""Check that the installed Python loads its own libraries. Wine has stand-ins for some of them."""

import ctypes
import sys
from importlib import import_module
from pathlib import Path

MODULES = ("ssl", "sqlite3", "bz2", "lzma", "_zstd", "zlib", "_decimal", "pyexpat", "_hashlib")
COMPILED_PACKAGES = ("PySide6.QtWidgets", "scipy.linalg", "pandas", "matplotlib.ft2font")
LIBRARIES = ("vcruntime140", "vcruntime140_1", "msvcp140", "libssl-3-x64", "sqlite3", "zlib")

for module in (*MODULES, *COMPILED_PACKAGES):
    import_module(module)
for name in LIBRARIES:
    path = ctypes.create_unicode_buffer(1024)
    handle = ctypes.c_void_p(ctypes.WinDLL(f"{name}.dll")._handle)
    ctypes.windll.kernel32.GetModuleFileNameW(handle, path, len(path))
    assert Path(path.value).is_relative_to(sys.prefix), ascii(path.value)
print("Python finds its own libraries.")
