import os
import shutil
import subprocess

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import pytest
from hypothesis import HealthCheck, settings

from edge_reader.reading import Reader

# The same examples on every run, and no limit on time: CI and qemu are slow.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reader():
    return Reader()


@pytest.fixture
def make_certificate(tmp_path_factory):
    """Gives the files of a new self-signed certificate and of its key."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")

    def make(name="IP:127.0.0.1"):
        folder = tmp_path_factory.mktemp("certificate")
        words = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=device"
        )
        words += f" -addext subjectAltName={name} -out cert.pem -keyout key.pem"
        subprocess.run(words.split(), cwd=folder, check=True, capture_output=True)
        return folder / "cert.pem", folder / "key.pem"

    return make
