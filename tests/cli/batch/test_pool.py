import multiprocessing
from contextlib import closing
from itertools import count

import pytest

from edge_reader.cli.batch.inputs import Input
from edge_reader.cli.batch.pool import AHEAD, Pool
from edge_reader.cli.batch.worker import Plan, Worker
from edge_reader.errors import EdgeReaderError


def test_inputs_are_taken_only_as_outcomes_are_and_a_dead_worker_is_an_error():
    numbers, others = count(), set(multiprocessing.active_children())
    endless = (Input(str(number), "", error="missing") for number in numbers)
    with closing(Pool(Worker(Plan({}, "jsonl")), 2)) as pool:
        outcomes = pool.map(endless)
        assert [next(outcomes).reports[0].source for _ in range(20)] == [str(n) for n in range(20)]
        assert next(numbers) <= 20 + 2 * AHEAD
        (set(multiprocessing.active_children()) - others).pop().kill()
        with pytest.raises(EdgeReaderError, match="worker process died"):
            for _ in range(100_000):
                next(outcomes)
    assert set(multiprocessing.active_children()) <= others
