import pytest

from edge_reader_export.synth.fonts import FontError
from edge_reader_export.synth.scripts import DEFAULT_SCRIPTS
from edge_reader_export.synth.writer import choose_scripts


@pytest.fixture(scope="session")
def scripts():
    """The four default scripts. A test that asks for them is skipped where their fonts are missing."""
    try:
        return choose_scripts(DEFAULT_SCRIPTS)
    except FontError as error:
        pytest.skip(str(error))
