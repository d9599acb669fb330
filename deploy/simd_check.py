"""Checks in GCC's report that every kernel marked `vectorised` has a vector loop, for AVX2 and NEON."""

from __future__ import annotations

import re
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each instruction set's compiler, and the bytes in one of its vectors.
TARGETS = {
    "AVX2": (["x86_64-linux-gnu-gcc"], 32),
    "NEON": (["aarch64-linux-gnu-gcc", "-mcpu=cortex-a53"], 16),
}


def vector_lines(compiler: list[str], flags: list[str], source: Path, width: int) -> list[int]:
    command = [*compiler, *flags, "-fopt-info-vec-optimized", f"-I{sysconfig.get_path('include')}"]
    report = subprocess.run([*command, "-S", "-o", "-", source], capture_output=True, text=True, check=True)
    return [
        int(line)
        for line in re.findall(rf":(\d+):\d+: optimized: loop vectorized using {width} ", report.stderr)
    ]


def main() -> int:
    build = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["kernels"]
    directives = ",".join(f"{name}={value}" for name, value in build["directives"].items())
    missing = 0
    for module in sorted(ROOT.glob("edge_reader/**/*.pyx")):
        if not (kernels := re.findall(r"cdef vectorised (\w+)", module.read_text(encoding="utf-8"))):
            continue
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "kernel.c")
            subprocess.run(
                [sys.executable, "-m", "cython", "-X", directives, module, "-o", source], check=True
            )
            code = source.read_text(encoding="utf-8")
            for target, (compiler, width) in TARGETS.items():
                lines = vector_lines(compiler, build["flags"], source, width)
                for kernel in kernels:
                    body = re.search(
                        rf"^static EDGE_READER_CLONES\(avx2\) void \w+_{kernel}\([^;]*?{{$.*?^}}",
                        code,
                        re.M | re.S,
                    )
                    first, last = (code.count("\n", 0, end) + 1 for end in body.span()) if body else (0, 0)
                    found = any(first <= line <= last for line in lines)
                    missing += not found
                    print(f"{'ok    ' if found else 'SCALAR'} {target} {module.stem}.{kernel}")
    return int(missing > 0)


if __name__ == "__main__":
    sys.exit(main())
