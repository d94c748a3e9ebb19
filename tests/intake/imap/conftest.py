import uuid

import pytest

from mailpager import backoff
from mailpager.intake.imap import watcher
from tests.support.dovecot import Dovecot
from tests.support.imap_relay import Relay
from tests.support.pymap import Pymap


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(backoff, "FIRST_SECONDS", 0.02)
    monkeypatch.setattr(watcher, "LONGEST_RECONNECT_SECONDS", 0.2)
    monkeypatch.setattr(watcher, "LONGEST_RETRY_SECONDS", 0.2)


@pytest.fixture(scope="session")
def running_pymap(tmp_path_factory):
    with Pymap(tmp_path_factory.mktemp("pymap")) as server:
        yield server


@pytest.fixture
def pymap(running_pymap):
    """The server with an empty INBOX, and no other folder."""
    with running_pymap.client() as client:
        client.rename_folder("INBOX", "Old")
        for _, _, name in client.list_folders():
            if name != "INBOX":
                client.delete_folder(name)
    return running_pymap


@pytest.fixture(scope="session")
def running_dovecot(tmp_path_factory):
    with Dovecot(tmp_path_factory.mktemp("dovecot")) as server:
        yield server


@pytest.fixture
def dovecot(running_dovecot):
    """The server with a new account."""
    running_dovecot.user = uuid.uuid4().hex
    return running_dovecot


@pytest.fixture(params=["pymap", "dovecot"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def relay(pymap):
    async with Relay(pymap.port) as relay:
        yield relay
