"""Builds the Cython kernels, and installs export/ under the name edge_reader_export."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# No -march: a wheel must run on any x86-64 and on a Cortex-A53. See edge_reader/simd.pxd.
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=off", "-fno-wrapv"]
DIRECTIVES = {"boundscheck": False, "wraparound": False, "cdivision": True, "initializedcheck": False}

kernels = [
    Extension(".".join(path.with_suffix("").parts), [str(path)], extra_compile_args=FLAGS)
    for path in sorted(Path("edge_reader").rglob("*.pyx"))
]
workstation = [name.replace("export", "edge_reader_export", 1) for name in find_packages(include=["export*"])]

setup(
    packages=find_packages(include=["edge_reader*"]) + workstation,
    package_dir={"edge_reader_export": "export"},
    ext_modules=cythonize(kernels, compiler_directives=DIRECTIVES, build_dir="build/cython"),
)
