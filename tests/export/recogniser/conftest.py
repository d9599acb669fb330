import pytest


@pytest.fixture(scope="module")
def examples(scripts):
    """Lines of made-up words in the tests' two fonts, whatever else a machine has."""
    pytest.importorskip("torch")
    from edge_reader_export.recogniser import run
    from edge_reader_export.recogniser.alphabet import EVERYDAY
    from edge_reader_export.recogniser.examples import Examples
    from edge_reader_export.recogniser.photos import Photos
    from edge_reader_export.recogniser.texts import Texts

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "system_lists", list)
        yield Examples(Texts([], EVERYDAY), Photos())
