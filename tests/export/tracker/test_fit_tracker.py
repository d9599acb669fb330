import json

from edge_reader.live.tracking.contest import WEIGHTS
from edge_reader_export.cli import main


def test_a_short_run_fits_a_weight_for_each_feature_that_the_bundled_score_has(scripts, tmp_path, capsys):
    assert main(["fit-tracker", str(tmp_path / "change.json"), "--clips", "20"]) == 0
    fitted, bundled = (json.loads(path.read_bytes()) for path in (tmp_path / "change.json", WEIGHTS))
    assert list(fitted["weights"]) == list(bundled["weights"])
    assert "held-out" in capsys.readouterr().out
