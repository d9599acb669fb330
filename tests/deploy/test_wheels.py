import os
import subprocess

import pytest


@pytest.fixture
def mirror(deploy_module, tmp_path):
    """Gives a checkout, and a function that mirrors it and names the files that are new since last time."""
    wheels, project, folder = deploy_module("wheels"), tmp_path / "project", tmp_path / "mirror"
    (project / "export").mkdir(parents=True)
    for name in ("kept.pyx", "changed.pyx", "deleted.pyx", wheels.DICTIONARY_MAKER):
        (project / name).write_text("one")
    subprocess.run("git init -q && git add .", shell=True, cwd=project, check=True)
    wheels.export_sources(project, folder)
    (folder / wheels.DICTIONARIES).mkdir(parents=True)
    (folder / wheels.DICTIONARIES / "ja.marisa").touch()
    for path in folder.rglob("*"):
        os.utime(path, (1, 1))

    def renewed():
        wheels.export_sources(project, folder)
        return {path.name: path.stat().st_mtime > 1 for path in folder.rglob("*") if path.is_file()}

    return project, renewed


def test_a_file_is_new_to_the_build_by_its_content_and_not_by_its_time(mirror):
    project, renewed = mirror
    (project / "kept.pyx").touch()
    (project / "changed.pyx").write_text("two")
    os.utime(project / "changed.pyx", (0, 0))
    (project / "deleted.pyx").unlink()
    assert renewed() == {"kept.pyx": False, "changed.pyx": True, "dictionaries.py": False, "ja.marisa": False}


def test_dictionaries_go_when_the_code_that_made_them_changes(mirror):
    project, renewed = mirror
    (project / "export/dictionaries.py").write_text("two")
    assert "ja.marisa" not in renewed()
