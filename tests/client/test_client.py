import subprocess
import sys
import time
from pathlib import Path

import pytest

import claimwire

PARENT = """
import sys, time, claimwire
print(claimwire.local(models=["retriever"], bundles={"retriever": sys.argv[1]}).address, flush=True)
time.sleep(300)
"""


def test_the_client_imports_no_model_library():
    code = "import sys, claimwire; print([*sys.modules.keys() & {'numpy', 'onnxruntime', 'torch', 'claimwire_server'}])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_local_server_is_private_holds_only_what_was_asked_for_and_ends_with_its_client(tiny_bundle, tmp_path):
    with claimwire.local(
        tmp_path, models=["retriever", "nli"], bundles={name: tiny_bundle(name) for name in ("retriever", "nli")}
    ) as client:
        folder = Path(client.address.removeprefix("unix:")).parent
        assert folder.stat().st_mode & 0o077 == 0
        with pytest.raises(claimwire.NotReadyError, match="does not hold the model spans"):
            client.extract("Ice melts.")
        with pytest.raises(claimwire.NotReadyError, match="is empty"):
            client.verify("Ice melts.")
    assert not folder.exists()


def test_a_local_server_ends_when_its_parent_is_killed(tiny_bundle):
    with subprocess.Popen(
        [sys.executable, "-c", PARENT, tiny_bundle("retriever")], stdout=subprocess.PIPE, text=True
    ) as parent:
        socket = Path(parent.stdout.readline().strip().removeprefix("unix:"))
        assert socket.exists()
        parent.kill()
    deadline = time.monotonic() + 30
    while socket.parent.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not socket.parent.exists()


def test_a_local_server_that_cannot_start_raises_its_reason(tmp_path):
    with pytest.raises(claimwire.NotReadyError, match=r"manifest\.json: No such file"):
        claimwire.local(models=["nli"], bundles={"nli": tmp_path})


def test_a_server_that_is_down_is_named(tmp_path):
    with claimwire.connect(f"unix:{tmp_path}/none") as client:
        for call in (client.info, lambda: list(client.generate("Ice"))):
            with pytest.raises(claimwire.UnavailableError, match="no server answers at unix:"):
                call()
