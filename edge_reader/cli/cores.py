"""How many cores a command takes when it is not told."""

from __future__ import annotations

from ..images.memory import available_bytes
from ..workers import usable_cores

MOST_THREADS = 4  # One picture's stages are too short to keep more at work.
JOB_BYTES = 400_000_000  # A process with a detector and a phone's photo, with room to spare.


def usual_threads(jobs: int = 1) -> int:
    return max(1, min(usable_cores() // jobs, MOST_THREADS))


def share_cores(pictures: int, jobs: int | None, threads: int | None) -> tuple[int, int]:
    """Return the processes, and the threads of each. If the user gave one of the two, the other is 1.

    A core gains most from a picture of its own, so threads get the cores that processes cannot use.
    """
    if jobs or threads is not None:
        return min(jobs or 1, pictures), 1 if threads is None else threads
    memory = available_bytes()
    jobs = max(1, min(usable_cores(), pictures, pictures if memory is None else memory // JOB_BYTES))
    return jobs, usual_threads(jobs)
