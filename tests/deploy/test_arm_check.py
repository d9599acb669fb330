import math


def line(script, shift=0):
    return {"script": script, "quad": [[0, 0], [9, 0], [9, 4 + shift], [0, 4]]}


def test_a_moved_missing_or_renamed_line_is_a_disagreement(deploy_module):
    disagreement = deploy_module("arm_check").disagreement
    assert disagreement([line("han"), line("han")], [line("han"), line("han", 3)]) == 3 / 4
    assert disagreement([line("han")], [line("latin")]) == math.inf
    assert disagreement([line("han")], []) == math.inf
    assert disagreement([], []) == math.inf


def test_text_must_be_there_and_the_same(deploy_module):
    reads_alike = deploy_module("arm_check").reads_alike
    assert reads_alike([{"text": "出口"}], [{"text": "出口"}])
    assert not reads_alike([{"text": "出口"}], [{"text": "出囗"}])
    assert not reads_alike([{"text": ""}], [{"text": ""}])
    assert not reads_alike([], [])
