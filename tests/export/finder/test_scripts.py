from pathlib import Path

import numpy as np

from edge_reader_export.finder.recipe import FIRST_SCRIPTS, RECIPES
from edge_reader_export.finder.scripts import rename_unknown, usual_scripts
from edge_reader_export.labels import Label, Sample

USUAL = RECIPES["default"].scripts


def test_kana_and_other_are_learnt_where_there_are_labels_for_them(caplog):
    assert usual_scripts(USUAL, [*FIRST_SCRIPTS, "kana", "thai"]) == (*FIRST_SCRIPTS, "kana", "other")
    assert not caplog.text
    assert usual_scripts(USUAL, [*FIRST_SCRIPTS, "koraen"]) == FIRST_SCRIPTS
    assert "will not know kana or other" in caplog.text


def test_every_script_that_the_model_lacks_is_reported(caplog):
    labels = [Label(np.zeros((4, 2)), name, "x") for name in ("latin", "thai", "thai", "koraen", "han", None)]
    ((sample,),) = rename_unknown([[Sample(Path("a.jpg"), labels)]], ("latin", "other"))
    assert [label.script for label in sample.labels] == ["latin", "other", "other", None, None, None]
    assert [record.args[:2] for record in caplog.records] == [("thai", 2), ("koraen", 1), ("han", 1)]


def test_a_line_labelled_other_teaches_its_own_script_if_the_model_has_that():
    labels = [Label(np.zeros((4, 2)), "other", text) for text in ("Έξοδος 2", "Выход", "", "Exit")]
    ((sample,),) = rename_unknown([[Sample(Path("a.jpg"), labels)]], ("latin", "other", "greek"))
    assert [label.script for label in sample.labels] == ["greek", "other", "other", "other"]
