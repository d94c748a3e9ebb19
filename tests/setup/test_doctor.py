import json
import socket
from contextlib import closing
from dataclasses import asdict

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink

from mailpager.delivery.modem.pin import Tries
from mailpager.setup.doctor import examine
from mailpager.simulator import SimulatedModem
from mailpager.store import database, notes
from tests.support.modem import PHONE
from tests.support.ports import free_port
from tests.support.pymap import Pymap

RECIPIENT = f'[[recipients]]\nname = "me"\nphone = "{PHONE}"\n'
MODEM = '[[modems]]\ndevice = "modem"\n'


@pytest.fixture
def doctor(tmp_path):
    """Gives the text of each finding of a grade, by subject."""

    def run(tables, grade="FAIL", port=None, top=""):
        listen = f'[smtp]\nlisten = "127.0.0.1:{port or free_port()}"\n'
        (tmp_path / "config.toml").write_text(f'state_dir = "state"\nlanguages = ["en"]\n{top}\n{listen}{tables}')
        return {
            finding.subject: finding.text for finding in examine(tmp_path / "config.toml") if finding.grade == grade
        }

    return run


def test_every_failure_is_named_with_its_remedy_in_one_run(doctor, tmp_path, monkeypatch):
    monkeypatch.setenv("MAILPAGER_MODELS", str(tmp_path / "no models"))
    with socket.create_server(("127.0.0.1", 0)) as squatter, Pymap(tmp_path) as imap:
        port = squatter.getsockname()[1]
        imap.password_file.write_text("wrong")
        gateway = '[[gateways]]\nurl = { file = "nowhere" }\n'
        failures = doctor(
            f'{RECIPIENT}topics = ["gardening"]\n{MODEM}{gateway}{imap.config()}[sms]\nmax_level = 4\n', port=port
        )
    expected = {
        "secrets": "Check the path",
        "topics": "gardening",
        "model en": "mailpager models install en",
        f'smtp.listen = "127.0.0.1:{port}"': "Stop the program",
        "modem, port": "Plug the modem in",
        "gateway": "Check the path",
        f"imap me@127.0.0.1:{imap.port}": "password",
    }
    assert failures.keys() == expected.keys()
    for subject, words in expected.items():
        assert words in failures[subject]


def test_a_state_folder_that_is_a_file_fails(doctor, tmp_path):
    (tmp_path / "state").write_text("a file")
    assert "Name a folder" in doctor(RECIPIENT)["state_dir"]


def test_a_config_that_pages_nobody_by_nothing_fails(doctor):
    assert doctor("").keys() == {"recipients", "modems"}


def test_a_config_that_does_not_load_is_the_only_finding(doctor):
    assert "Did you mean device?" in doctor('[[modems]]\ndevise = "modem"')["config"]


@pytest.mark.parametrize(
    ("faults", "subject", "words"),
    [
        ({"silent": True}, "modem, port", "doesn't answer"),
        ({"sim": None}, "modem, SIM", "no SIM"),
        ({"pin": "7391"}, "modem, SIM", "set pin ="),
        ({"pin": "7391", "pin_tries_left": 0}, "modem, SIM", "PUK"),
        ({"network": False}, "modem, network", "antenna"),
    ],
)
def test_a_modems_fault_is_named(doctor, tmp_path, faults, subject, words):
    with SimulatedModem(tmp_path / "modem", **faults):
        assert words in doctor(RECIPIENT + MODEM)[subject]


def test_replies_and_reports_that_do_not_work_get_a_warning(doctor, tmp_path):
    with SimulatedModem(tmp_path / "modem", refused_commands={"+CPMS": "ERROR", "+CNMI": "ERROR"}):
        assert doctor(RECIPIENT + MODEM, "WARN").keys() >= {"modem, replies", "modem, reports"}


def test_a_pin_is_judged_by_the_daemons_record_and_never_tried(doctor, tmp_path):
    tables = f'{RECIPIENT}{MODEM}pin = {{ file = "pin" }}\n'
    (tmp_path / "pin").write_text("1234")
    with SimulatedModem(tmp_path / "modem", pin="7391", pin_tries_left=2) as modem:
        assert "locked until the daemon" in doctor(tables, "note")["modem, PIN"]
        assert not (tmp_path / "state").exists()

        (tmp_path / "state").mkdir()
        with closing(database.connect(database.store_path(tmp_path / "state", dry_run=False))) as db:
            rejected = Tries().opened_for("1234", 3).rejected()
            notes.TRANSPORT_MEMORY.put(db, json.dumps(asdict(rejected)), Tries.key(f"{modem.sim}F"))
        assert "PIN is wrong" in doctor(tables)["modem"]
    assert not modem.pins_tried


def test_it_warns_if_nobody_would_hear_of_a_dead_modem(doctor):
    assert "nobody hears" in doctor(RECIPIENT + MODEM, "WARN")["monitoring"]
    assert doctor(f'{RECIPIENT}heartbeat = "09:00"\n{MODEM}', "WARN") == {}


def test_it_warns_if_the_server_for_mailing_faults_does_not_answer(doctor):
    port = free_port()
    tables = f'{RECIPIENT}[monitoring]\nmail_to = "ops@example.org"\nmail_via = "127.0.0.1:{port}"'
    assert "mail_via doesn't answer" in doctor(tables, "WARN")["monitoring"]
    server = Controller(Sink(), hostname="127.0.0.1", port=port)
    server.start()
    try:
        assert doctor(tables, "WARN") == {}
    finally:
        server.stop()


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ('sender = "panel@example.org"', "straight to [smtp]"),
        ('sender = "Panel"', "never counts"),
        ('address = "a@example.org"', ""),
    ],
)
def test_it_warns_if_auth_hosts_disables_a_devices_rule(doctor, condition, words):
    tables = f'{RECIPIENT}[[recipients.rules]]\npage = "always"\n{condition}\n'
    warning = doctor(tables, "WARN", top='auth_hosts = ["mx.example.org"]').get("rules of me", "")
    assert (words in warning, bool(warning)) == (True, bool(words))
    assert "rules of me" not in doctor(tables, "WARN")


@pytest.mark.parametrize(
    ("keys", "grade", "words"),
    [
        ('rota = { calendar = "absent.ics" }', "FAIL", "everyone is paged"),
        ('rota = { calendar = "config.toml" }', "FAIL", "Export it again"),
        ('addresses = "ops@example.org"\nrota = { start = 2999-01-01, shift = "7d" }', "WARN", "nobody is on call"),
        ("", "WARN", "no mail reaches it"),
        ('addresses = "ops@example.org"\nrota = { start = 2020-01-01, shift = "7d" }', "ok", "pages me"),
    ],
)
def test_it_checks_each_team(doctor, keys, grade, words):
    assert words in doctor(f'{RECIPIENT}[[teams]]\nname = "ops"\nmembers = ["me"]\n{keys}', grade)["team ops"]


def test_it_tries_the_relay(doctor):
    relay = f'[relay]\nhost = "127.0.0.1"\nport = {free_port()}\nsender = "me@example.org"'
    assert "Check host, port" in doctor(RECIPIENT + relay)["relay"]


def test_an_encoder_that_cannot_be_loaded_is_named(doctor, broken_encoder):
    assert "the word lists alone decide" in doctor(RECIPIENT)["encoder"]
