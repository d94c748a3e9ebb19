import os
import signal
import smtplib
import socket
import subprocess
import threading
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from mailpager.simulator.modem import SimulatedModem
from tests.support.daemon import COMMAND, MOVED_MEETING, PHONE, SMALL_TALK, Daemon, mail, wait_until
from tests.support.http_server import http_server
from tests.support.ports import free_port


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"recipient": "max_per_huor = 3"}, "max_per_huor"),
        ({"recipient": 'topics = ["nonsense"]'}, "recipients.topics"),
        ({"tables": '[[modems]]\ndevice = "x"\npin = { file = "absent" }'}, "modems[1].pin"),
        ({}, "[[modems]]"),
    ],
)
def test_a_config_mistake_stops_the_start_with_the_keys_name(tmp_path, mistake, named):
    done = Daemon(tmp_path, **mistake).command("run")
    assert done.returncode == 2
    assert named in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ('listen = "systemd:smtp"', "allowed_networks"),
        ('listen = "systemd:other"', "FileDescriptorName=other"),
        ('listen = "systemd:smtp"\ncertificate = "absent.pem"', "smtp.certificate"),
    ],
)
def test_a_mistake_that_shows_only_on_listening_keeps_the_daemon_down_too(tmp_path, keys, named):
    daemon = Daemon(tmp_path, tables=f"[smtp]\n{keys}")
    as_systemd_does = ["sh", "-c", 'LISTEN_PID=$$ LISTEN_FDNAMES=smtp exec "$@" 3<&0', "sh"]
    with socket.socket() as sock:  # unbound, so its address is 0.0.0.0 and nothing can reach it
        command = [*as_systemd_does, COMMAND, "run", "--dry-run", "--config", daemon.config]
        done = subprocess.run(command, stdin=sock, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert named in done.stderr


def test_postmaster_is_whoever_has_that_address_and_only_for_those_who_may_send(tmp_path):
    admin = '[[recipients]]\nname = "admin"\nphone = "+4915100000002"\naddresses = ["postmaster@example.org"]'
    lmtp_port = free_port()
    with_login = f'[lmtp]\nlisten = "127.0.0.1:{lmtp_port}"\nallowed_networks = []\nplain_login_networks = "127.0.0.1"'
    (tmp_path / "password").write_text("secret")
    tables = f'{admin}\n{with_login}\nlogins.nas = {{ file = "password" }}'
    with Daemon(tmp_path, tables=tables) as daemon:
        assert daemon.verdict(daemon.send(mail(**SMALL_TALK), to="Postmaster"))["recipient"] == "admin"
        with smtplib.LMTP("127.0.0.1", lmtp_port, local_hostname="localhost") as stranger:
            assert [stranger.mail("sender@example.com")[0], stranger.rcpt("Postmaster")[0]] == [530, 530]


def test_a_port_in_use_and_a_second_daemon_are_refused(tmp_path):
    daemon = Daemon(tmp_path)
    with socket.create_server(("127.0.0.1", daemon.port)):
        taken = daemon.command("run", "--dry-run")
    with daemon:
        second = daemon.command("run", "--dry-run")
    assert (taken.returncode, second.returncode) == (os.EX_TEMPFAIL, os.EX_TEMPFAIL)  # so systemd tries again
    assert "smtp.listen" in taken.stderr
    assert "already running" in second.stderr


def test_systemd_hears_of_readiness_life_and_a_missing_modem(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0mailpager-test-{os.getpid()}")
        manager.settimeout(60)
        environment = os.environ | {"NOTIFY_SOCKET": f"@mailpager-test-{os.getpid()}", "WATCHDOG_USEC": "3000000"}
        daemon, heard = Daemon(tmp_path, tmp_path / "absent", environment=environment), set()
        daemon.launch()
        with daemon:
            while not ({"READY=1", "WATCHDOG=1"} <= heard and any(str(daemon.modem) in news for news in heard)):
                heard.add(manager.recv(4096).decode())
            assert daemon.stop() == 0


def test_sigterm_finishes_the_sms_in_hand(tmp_path):
    with SimulatedModem(tmp_path / "modem", delay=1) as modem, Daemon(tmp_path, modem.link) as daemon:
        in_hand = threading.Event()
        modem.on_command = lambda command: command.startswith("AT+CMGS") and in_hand.set()
        message_id = daemon.send(mail(**MOVED_MEETING))
        assert in_hand.wait(60)
        assert daemon.stop() == 0
        assert len(modem.sent) == 1
        assert daemon.verdict(message_id)["delivery"]["state"] in ("sent", "delivered")


def test_sighup_takes_a_good_config_and_keeps_the_old_one_for_a_bad_one(tmp_path):
    def reload(expected, **config):
        before = daemon.log.count(expected)
        daemon.configure(**config)
        daemon.process.send_signal(signal.SIGHUP)
        wait_until(lambda: daemon.log.count(expected) > before)

    def pages_for_chat():
        return daemon.verdict(daemon.send(mail(**SMALL_TALK)))["urgent"]

    with Daemon(tmp_path) as daemon, socket.create_server(("127.0.0.1", 0)) as taken:
        reload("Reloaded", recipient="page_all = true")
        assert pages_for_chat()
        reload("old config stays", recipient="page_none = true")
        assert pages_for_chat()
        reload("old config stays", tables=f'[smtp]\nlisten = "127.0.0.1:{taken.getsockname()[1]}"')
        assert pages_for_chat()
        daemon.port = free_port()
        reload("Reloaded")
        assert not pages_for_chat()


def test_metrics_and_health_tell_of_a_missing_modem(tmp_path):
    port, fetch = free_port(), build_opener(ProxyHandler({})).open
    with Daemon(tmp_path, tmp_path / "absent", tables=f'[monitoring]\nlisten = "127.0.0.1:{port}"') as daemon:
        daemon.verdict(daemon.send(mail(**MOVED_MEETING)))
        metrics = fetch(f"http://127.0.0.1:{port}/metrics").read().decode()
        with pytest.raises(HTTPError, match="503"):
            fetch(f"http://127.0.0.1:{port}/health")
    assert 'mailpager_outbox{state="queued"} 1.0' in metrics
    assert 'mailpager_transport_ready{transport="absent"} 0.0' in metrics
    assert "mailpager_mails_total 1.0" in metrics


def test_a_user_sees_and_steers_the_queue_and_the_phone_can_mute_it(tmp_path):
    modem = SimulatedModem(tmp_path / "modem")
    with Daemon(tmp_path, modem.link) as daemon:
        message_id = daemon.send(mail(**MOVED_MEETING))
        number = str(daemon.verdict(message_id)["delivery"]["id"])
        assert f"SMS {number} to me, queued" in daemon.command("status").stdout
        assert daemon.records("cancel", number)[0]["state"] == "cancelled"
        assert daemon.command("cancel", "999").returncode == 2
        with modem:
            assert daemon.command("send", "Hello").returncode == 0
            daemon.command("retry", number)
            assert [sms.text[:5] for sms in modem.wait_for(2)] == ["Hello", "Dana:"]
            wait_until(lambda: "delivered" in daemon.command("history").stdout)
            assert "appointments" in daemon.command("why", message_id.strip("<>")).stdout
            modem.receive(PHONE, "Mute 2h")
            assert "muted until" in modem.wait_for(3)[-1].text
            assert list(daemon.status()["muted"]) == ["me"]


def test_a_test_sms_needs_no_daemon_and_names_the_fault_if_there_is_no_modem(tmp_path):
    daemon = Daemon(tmp_path, tmp_path / "modem")
    absent = daemon.command("send")
    with SimulatedModem(daemon.modem) as modem:
        assert daemon.command("send").returncode == 0
    assert [sms.number for sms in modem.sent] == [PHONE]
    assert (absent.returncode, "can't send" in absent.stderr) == (2, True)


def test_with_no_daemon_a_test_sms_takes_the_fallback_only_while_no_modem_can_send(tmp_path):
    asked = []
    with http_server(lambda path, body: (200, asked.append(body) or "")) as url:
        (tmp_path / "url").write_text(f"{url.replace('http', 'json')}/?:to={{phone}}")
        daemon = Daemon(tmp_path, tmp_path / "modem", tables='[[gateways]]\nurl = { file = "url" }\nfallback = true')
        absent = daemon.command("send", "First")
        with SimulatedModem(daemon.modem) as modem:
            daemon.command("send", "Second")
    assert "by gateway" in absent.stdout, absent.stderr
    assert (absent.returncode, "doesn't say whether it was sent" in absent.stderr) == (0, True)
    assert (["First" in body for body in asked], [sms.text for sms in modem.sent]) == ([True], ["Second"])


def test_all_that_root_leaves_in_the_state_folder_belongs_to_its_owner_even_after_a_kill(tmp_path):
    daemon, owner = Daemon(tmp_path, tmp_path / "modem"), os.geteuid() or 4321
    daemon.state_dir.mkdir()
    os.chown(daemon.state_dir, owner, -1)
    with SimulatedModem(daemon.modem) as modem:
        assert daemon.command("send").returncode == 0
        with daemon:
            modem.receive("+4915100000009", "Hello")
            wait_until((daemon.state_dir / "received-sms.txt").exists)
    (daemon.state_dir / "dry-run.db").write_text("damaged" * 1000)
    os.chown(daemon.state_dir / "dry-run.db", owner, -1)
    with daemon.start(dry_run=True):
        daemon.verdict(daemon.send(mail(**MOVED_MEETING)))
    owners = {path.name: path.stat().st_uid for path in daemon.state_dir.iterdir()}
    assert owners.keys() > {"daemon.lock", "doorbell", "mailpager.db", "dry-run.db-wal", "dry-run.current"}
    assert owners == dict.fromkeys(owners, owner)


def test_mail_to_a_listed_number_goes_there_and_any_other_is_refused(tmp_path):
    with Daemon(tmp_path, tables='[numbers]\ndomain = "sms.example"\nprefixes = "+49151"') as daemon:
        record = daemon.verdict(daemon.send(mail(**SMALL_TALK), to="+4915100000001@sms.example"))
        with pytest.raises(smtplib.SMTPRecipientsRefused, match="550"):
            daemon.send(mail(**SMALL_TALK), to="+499001234567@sms.example")
    assert record["delivery"]["phone"] == "+4915100000001"


@pytest.mark.parametrize("command", [["--help"], ["status"], ["why", "x"], ["history", "x"]])
def test_quick_commands_import_nothing_heavy(tmp_path, command):
    options = [] if command == ["--help"] else ["--config", Daemon(tmp_path, top='time_zone = "utc"').config]
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = subprocess.run([COMMAND, *command, *options], env=environment, capture_output=True, text=True).stderr
    assert "typer" in imports
    assert [name for name in ("pydantic", "spacy", "numpy", "rich", "asyncio") if f" {name}\n" in imports] == []


def test_sighup_during_the_start_does_not_end_the_daemon(tmp_path):
    def blocks_sighup():
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
        return int(status.partition("SigBlk:")[2].split()[0], 16) & 1 or " Ready" in daemon.log

    daemon = Daemon(tmp_path)
    daemon.launch()
    with daemon:
        wait_until(blocks_sighup)
        wait_until(lambda: daemon.process.send_signal(signal.SIGHUP) or " Ready" in daemon.log or daemon.process.poll())
        assert daemon.verdict(daemon.send(mail(**MOVED_MEETING)))["urgent"]


def test_every_client_that_connects_during_a_reload_has_its_mail_taken(tmp_path):
    with Daemon(tmp_path) as daemon:
        for size in (10, 11, 12):
            reloads = daemon.log.count("Reloaded")
            daemon.configure(tables=f'[smtp]\nlisten = "127.0.0.1:{daemon.port}"\nmax_size = "{size} MB"')
            daemon.process.send_signal(signal.SIGHUP)
            while daemon.log.count("Reloaded") == reloads:
                daemon.send(mail(**SMALL_TALK))


def test_a_damaged_store_shows_in_doctor_and_health_and_the_daemon_goes_on_paging(tmp_path):
    port, fetch = free_port(), build_opener(ProxyHandler({})).open
    with Daemon(tmp_path, tables=f'[monitoring]\nlisten = "127.0.0.1:{port}"\ntell = "me"') as daemon:
        daemon.verdict(daemon.send(mail(**SMALL_TALK)))
        daemon.stop()
        with (daemon.state_dir / "dry-run.db").open("r+b") as store:
            store.seek(4096)
            store.write(b"\xff" * 4 * 4096)
        assert "is damaged" in daemon.command("doctor").stdout
        daemon.start()
        daemon.send(mail(**MOVED_MEETING))
        wait_until(lambda: len(daemon.dry_run_sms()) == 2)
        assert sorted(text[:14] for text in daemon.dry_run_sms()) == ["Dana: Budget r", "mailpager: its"]
        assert "FAIL  store: the store was damaged" in daemon.command("doctor").stdout
        with pytest.raises(HTTPError, match="503"):
            fetch(f"http://127.0.0.1:{port}/health")
        for file in daemon.state_dir.glob("*.damaged-*"):
            file.unlink()
        assert fetch(f"http://127.0.0.1:{port}/health").status == 200


def test_without_its_encoder_the_daemon_pages_by_words_and_status_says_so(tmp_path):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('wrong processor')")
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    with Daemon(tmp_path, environment=os.environ | {"PYTHONPATH": path}) as daemon:
        daemon.send(mail(**MOVED_MEETING))
        wait_until(daemon.dry_run_sms)
        assert "Encoder    it can't be loaded (wrong processor)" in daemon.command("status").stdout
