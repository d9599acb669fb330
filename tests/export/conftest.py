import shutil
import subprocess
from pathlib import Path

import pytest

from edge_reader_export.synth import fonts, writer
from edge_reader_export.synth.scripts import DEFAULT_SCRIPTS

FONT_FILES = {"NotoSansCJK-Regular.ttc", "NotoSansCJK-Bold.ttc"}


@pytest.fixture(scope="session")
def font_config(tmp_path_factory):
    """One that shows fontconfig two files of fonts-noto-cjk, and nothing else that a machine has."""
    listing = subprocess.getoutput("fc-list --format '%{file}\\n'") if shutil.which("fc-list") else ""
    files = {path.name: path for path in map(Path, listing.splitlines()) if path.name in FONT_FILES}
    if files.keys() != FONT_FILES:
        pytest.skip("needs fontconfig and fonts-noto-cjk")
    folder = tmp_path_factory.mktemp("fontconfig")
    (folder / "fonts").mkdir()
    for name, path in files.items():
        (folder / "fonts" / name).symlink_to(path)
    config = folder / "fonts.conf"
    config.write_text(
        f"<fontconfig><dir>{folder}/fonts</dir><cachedir>{folder}/cache</cachedir></fontconfig>"
    )
    return config


@pytest.fixture(scope="module")
def scripts(font_config):
    """The default scripts. From here to the module's end, signs are drawn in the fonts of `font_config`."""

    def forget_fonts():
        for cached in (fonts.find_faces, fonts.faces_for, writer.ways_of):
            cached.cache_clear()

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FONTCONFIG_FILE", str(font_config))
        forget_fonts()
        yield writer.choose_scripts(DEFAULT_SCRIPTS)
    forget_fonts()
