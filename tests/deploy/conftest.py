import sys
from importlib import import_module, util
from pathlib import Path

import pytest

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.fixture(scope="session")
def deploy_module():
    """deploy/ is not installed, and this folder has the same name, so it is loaded under another."""
    spec = util.spec_from_file_location("deploy_tools", DEPLOY / "__init__.py")
    sys.modules[spec.name] = util.module_from_spec(spec)
    return lambda name: import_module(f"{spec.name}.{name}")
