"""Writes the config that `mailpager init` makes."""

import json
import os
import shlex
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from mailpager.config.file import load_config
from mailpager.config.intake import SmtpSettings
from mailpager.config.recipient import Recipient
from mailpager.config.toml import DEFAULT_STATE_DIR
from mailpager.errors import UserError

CREDENTIALS = Path("/etc/credstore")
# As the service unit loads them.
PIN, IMAP_PASSWORD = "sim-pin", "imap-password"


@dataclass
class Choices:
    phone: str | None
    address: str | None
    languages: str | None  # as typed, such as "en, de"
    imap_host: str | None
    imap_user: str | None
    imap_password_file: Path | None
    listen: str | None
    device: Path | None
    pin_file: Path | None
    state_dir: Path | None
    page_all: bool
    mail_to: str | None
    mail_via: str | None
    heartbeat: str | None
    unread_for: str | None
    colleagues: list[str]  # their phones
    shift: str | None
    expect: str | None
    typed_secrets: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def language_list(self) -> list[str]:
        return (self.languages or "").lower().replace(",", " ").split()


@dataclass(frozen=True)
class Destination:
    """The service's config keeps its secrets as credentials. Any other keeps them, and its state, beside it."""

    path: Path
    for_service: bool

    def require_writable(self, force: bool) -> None:
        """Before the first question, so that no answer is typed in vain."""
        if os.path.isdir(self.path):  # noqa: PTH112 - pathlib raises if a folder may not be searched
            raise UserError(f"{self.path} is a folder. Name a file, such as {self.path / 'config.toml'}.")
        if os.path.lexists(self.path) and not force:
            raise UserError(f"{self.path} exists. Edit it, name another file with --config, or pass --force.")
        if not os.access(next(filter(os.path.exists, self.path.parents)), os.W_OK):
            raise UserError(f"can't write to {self.path.parent}. Use sudo, or name another file with --config.")

    def write(self, choices: Choices) -> list[Path]:
        """Write the config and the typed secrets, once the config is known to load."""
        text = self._text(choices)
        _require_valid(text)
        files = {self._secret_path(name): (f"{secret}\n", 0o600) for name, secret in choices.typed_secrets.items()}
        files[self.path] = (text, 0o644)
        for path, (content, mode) in files.items():
            try:
                _create(path, content, mode)
            except OSError as error:
                raise UserError(f"can't write {path} ({error.strerror}). Check the folder and the disk.") from None
        return list(files)

    def next_steps(self, choices: Choices) -> list[str]:
        option = "" if self.for_service else f" --config {shlex.quote(str(self.path))}"
        if not choices.device:
            return [f"mailpager run{option} --dry-run    # logs each SMS; add [[modems]] to send them"]
        start = "systemctl enable --now mailpager" if self.for_service else f"mailpager run{option}"
        return [f"mailpager doctor{option}", start]

    def _secret_path(self, name: str) -> Path:
        return CREDENTIALS / name if self.for_service else self.path.with_name(f"{self.path.stem}.{name}")

    def _secret(self, name: str, file: Path | None) -> str:
        if file or not self.for_service:
            return f"{{ file = {_toml(file or self._secret_path(name))} }}"
        return f"{{ credential = {_toml(name)} }}"

    def _text(self, choices: Choices) -> str:
        own_state = DEFAULT_STATE_DIR if self.for_service else self.path.with_name(f"{self.path.stem}.state")
        lines = [
            "# config.example.toml shows every key. Check changes with `mailpager doctor`.",
            f"state_dir = {_toml(choices.state_dir or own_state)}",
            f"languages = {_toml(choices.language_list)}",
        ]
        if choices.listen or not choices.imap_host:
            lines += ["", "[smtp]", f"listen = {_toml(choices.listen or str(SmtpSettings().listen[0]))}"]
        if choices.imap_host:
            lines += ["", "[[imap]]", f"host = {_toml(choices.imap_host)}", f"user = {_toml(choices.imap_user)}"]
            lines += [f"password = {self._secret(IMAP_PASSWORD, choices.imap_password_file)}"]
            lines += [f"unread_for = {_toml(choices.unread_for)}"] if choices.unread_for else []
            lines += ['recipients = ["team"]'] if choices.colleagues else []
        if choices.device:
            lines += ["", "[[modems]]", 'name = "modem"', f"device = {_toml(choices.device)}"]
            if choices.pin_file or PIN in choices.typed_secrets:
                lines += [f"pin = {self._secret(PIN, choices.pin_file)}"]
        else:
            lines += ["", "# [[modems]]", '# device = "/dev/serial/by-id/..."']
        if choices.mail_to:
            lines += [
                "",
                "[monitoring]",
                f"mail_to = {_toml(choices.mail_to)}",
                f"mail_via = {_toml(choices.mail_via)}",
            ]
        return "\n".join(lines + _people(choices)) + "\n"


def _people(choices: Choices) -> list[str]:
    """The address and what pages belong to the team, if there is one."""

    def defaults(*keys: str) -> list[str]:
        return [f"{key} = {_toml(Recipient.model_fields[key].default)}" for key in keys]

    lines = [
        "",
        "[[recipients]]",
        'name = "me"',
        f"phone = {_toml(choices.phone)}",
        *defaults("max_per_hour", "max_per_day"),
    ]
    lines += [f"heartbeat = {_toml(choices.heartbeat)}"] if choices.heartbeat else []
    names = [f"colleague{number}" for number in range(1, len(choices.colleagues) + 1)]
    for name, phone in zip(names, choices.colleagues, strict=True):
        lines += ["", "[[recipients]]", f"name = {_toml(name)}", f"phone = {_toml(phone)}"]
    if names:
        lines += ["", "[[teams]]", 'name = "team"', f"members = {_toml(['me', *names])}"]
        start = (datetime.now() - timedelta(hours=9)).strftime("%Y-%m-%dT09:00:00")
        lines += [f"rota = {{ start = {start}, shift = {_toml(choices.shift)} }}"] if choices.shift else []
    lines += [f"addresses = {_toml([choices.address])}", f"page_all = {_toml(choices.page_all)}", *defaults("topics")]
    if choices.expect:
        lines += [
            "",
            "[[expect]]",
            f"name = {_toml(choices.expect)}",
            f"subject = {_toml(choices.expect)}",
            'every = "26h"',
        ]
        lines += ['teams = ["team"]' if names else 'recipients = ["me"]']
    return lines


def _toml(value: object) -> str:
    """JSON's strings, numbers and arrays are also TOML's."""
    return json.dumps(str(value.absolute()) if isinstance(value, Path) else value, ensure_ascii=False)


def _require_valid(text: str) -> None:
    with tempfile.NamedTemporaryFile(suffix=".toml") as draft:
        Path(draft.name).write_text(text, encoding="utf-8", errors="replace")
        try:
            load_config(Path(draft.name))
        except UserError as error:
            causes = (line.partition(": ")[2] for line in str(error).splitlines())
            raise UserError(f"nothing was written. {' '.join(causes)}") from None


def _create(path: Path, content: str, mode: int) -> None:
    if not path.parent.exists():
        path.parent.mkdir(parents=True)
        path.parent.chmod(0o700 if path.parent == CREDENTIALS else 0o755)  # whatever root's umask
    if os.path.lexists(path):
        print(f"Kept the former {path.name} as {path.replace(f'{path}.old')}.")
    path.touch(0o600, exist_ok=False)
    path.write_text(content, encoding="utf-8")
    path.chmod(mode)
