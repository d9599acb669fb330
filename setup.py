"""Builds the Cython kernels and the dictionaries, and installs export/ under the name edge_reader_export."""

import os
import runpy
import tomllib
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

BUILD = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["tool"]["kernels"]
SHARED = "edge_reader._cython"
"""Holds the code behind memoryviews once. A copy in each kernel would be most of its size and build time."""

runpy.run_path("export/dictionaries.py", run_name="__main__")

kernels = [
    Extension(".".join(path.with_suffix("").parts), [str(path)], extra_compile_args=BUILD["flags"])
    for path in sorted(Path("edge_reader").rglob("*.pyx"))
]
workstation = [name.replace("export", "edge_reader_export", 1) for name in find_packages(include=["export*"])]

setup(
    packages=find_packages(include=["edge_reader*"]) + workstation,
    package_dir={"edge_reader_export": "export"},
    ext_modules=cythonize(
        [*kernels, Extension(SHARED, [], extra_compile_args=BUILD["flags"])],
        compiler_directives=BUILD["directives"],
        build_dir="build/cython",
        shared_utility_qualified_name=SHARED,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
