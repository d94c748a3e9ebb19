"""The sections that say where mail comes from: [smtp], [lmtp] and [[imap]]."""

import re
import shlex
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from mailpager.config.fields import AnyCase, File, Names, OneOrMore, Seconds, Secret, Section
from mailpager.config.toml import DEFAULT_STATE_DIR

UNIT_BYTES = {"kb": 2**10, "mb": 2**20}
IMAP_PORTS = {"tls": 993, "starttls": 143, "none": 143}
OAUTH_DEFAULTS = {
    "microsoft": {
        "sign_in_url": "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/devicecode",
        "token_url": "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token",
        "scope": "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
    },
    "google": {
        "sign_in_url": "https://accounts.google.com/o/oauth2/v2/auth",
        "token_url": "https://oauth2.googleapis.com/token",
        "scope": "https://mail.google.com/",
    },
}


class Listener(NamedTuple):
    kind: Literal["tcp", "unix", "systemd"]
    name: str  # the host, the path, or the socket's FileDescriptorName=
    port: int = 0

    def __str__(self) -> str:
        if self.kind != "tcp":
            return f"{self.kind}:{self.name}"
        return f"[{self.name}]:{self.port}" if ":" in self.name else f"{self.name}:{self.port}"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _listener(typed: Any) -> Listener:
    text = str(typed).strip()
    if match := re.fullmatch(r"unix:(/.+)", text, re.IGNORECASE):
        return Listener("unix", match[1])
    if match := re.fullmatch(r"systemd:([^:]+)", text, re.IGNORECASE):
        return Listener("systemd", match[1])
    if (match := re.fullmatch(r"(?:\[(\S+)\]|([\w.-]+)):(\d{1,5})", text)) and 0 < int(match[3]) < 2**16:
        return Listener("tcp", match[1] or match[2], int(match[3]))
    raise ValueError(
        f"{typed!r} isn't an address to listen on. "
        'Write "127.0.0.1:2525", "[::1]:2525", "unix:/full/path" or "systemd:NAME".'
    )


def _network(typed: Any) -> IPv4Network | IPv6Network:
    try:
        return ip_network(str(typed).strip(), strict=False)
    except ValueError:
        raise ValueError(f'{typed!r} isn\'t a network. Write "192.168.1.0/24", or one IP address.') from None


def _size(typed: Any) -> int:
    if not (match := re.fullmatch(r"(\d{1,6}(?:[.,]\d+)?)\s*([km]b)", str(typed).strip().lower())):
        raise ValueError(f'{typed!r} isn\'t a size. Give a number and KB or MB, such as "35 MB".')
    return int(float(match[1].replace(",", ".")) * UNIT_BYTES[match[2]])


def _host(typed: str) -> str:
    if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*", typed):
        raise ValueError(
            f'{typed!r} isn\'t a host. Write only its name, such as "imap.example.org", and set port apart.'
        )
    return typed


Host = Annotated[str, AnyCase, AfterValidator(_host)]


def _folder(typed: str) -> str:
    if not typed:
        raise ValueError('the name is empty. Name a folder, such as "INBOX".')
    return "INBOX" if typed.upper() == "INBOX" else typed  # the only name without case (RFC 9051, 5.1)


def _https(typed: str) -> str:
    if not typed.startswith("https://"):
        raise ValueError(f'{typed!r} would carry tokens in clear. Give an address that starts with "https://".')
    return typed


Listeners = Annotated[tuple[Annotated[Listener, PlainValidator(_listener)], ...], OneOrMore]
Networks = Annotated[tuple[Annotated[IPv4Network | IPv6Network, PlainValidator(_network)], ...], OneOrMore]
Folder = Annotated[str, AfterValidator(_folder)]
LOOPBACK = (ip_network("127.0.0.0/8"), ip_network("::1"))


class SmtpSettings(Section):
    listen: Listeners = (Listener("tcp", "127.0.0.1", 2525),)
    listen_tls: Listeners = ()  # TLS from the first byte, as on port 465
    certificate: File | None = None
    key: File | None = None  # by default in the certificate's file
    require_tls: bool = False
    logins: dict[str, Secret] = Field(default_factory=dict)  # user name and password
    allowed_networks: Networks = LOOPBACK  # may send without a login
    plain_login_networks: Networks = ()  # may send a password without TLS
    max_size: Annotated[PositiveInt, BeforeValidator(_size)] = 35 * UNIT_BYTES["mb"]
    max_connections: PositiveInt = 300
    max_recipients: PositiveInt = 100
    max_failed_logins: PositiveInt = 5
    idle_timeout: Annotated[Seconds, Field(gt=0)] = 300.0  # RFC 5321, 4.5.3.2.7

    @model_validator(mode="after")
    def _safe_and_usable(self) -> Self:
        for key in ("listen_tls", "key", "require_tls"):
            if getattr(self, key) and not self.certificate:
                raise ValueError(f'{key} needs a certificate. Add certificate = "/path/to/fullchain.pem".')
        if self.logins and not (self.certificate or self.plain_login_networks):
            raise ValueError(
                "logins need TLS. Add certificate and key, or list devices that lack TLS in plain_login_networks."
            )
        for listener in self.listen + self.listen_tls:
            if listener.kind == "tcp" and (danger := self.danger_of(listener.name)):
                raise ValueError(f'listen = "{listener}" {danger}')
        return self

    def danger_of(self, host: str) -> str | None:
        """Why the daemon must not listen on this address, with the remedy."""
        if is_loopback(host) or self.logins or "allowed_networks" in self.model_fields_set:
            return None
        return 'is open to other hosts. Say who may send, with logins or allowed_networks = ["192.168.1.0/24"].'


class LmtpSettings(SmtpSettings):
    listen: Listeners = (Listener("tcp", "127.0.0.1", 2424),)


class OauthSettings(Section):
    provider: Annotated[Literal["microsoft", "google"], AnyCase]
    client_id: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    client_secret: Secret | None = None
    tenant: str = "common"  # Microsoft's directory
    # These three default to the provider's.
    sign_in_url: Annotated[str, AfterValidator(_https)] = ""
    token_url: Annotated[str, AfterValidator(_https)] = ""
    scope: str = ""

    @model_validator(mode="before")
    @classmethod
    def _with_defaults_of_provider(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError('this is a table. Write oauth = { provider = "microsoft", client_id = "..." }.')
        tenant = quote(str(table.get("tenant", "common")).strip(), safe="")
        defaults = OAUTH_DEFAULTS.get(str(table.get("provider")).strip().lower(), {})
        return {key: value.format(tenant=tenant) for key, value in defaults.items()} | table

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.provider == "google" and not self.client_secret:
            raise ValueError('Google asks for the client\'s secret. Add client_secret = { file = "..." }.')
        return self


class ImapSettings(Section):
    host: Host
    port: Annotated[int, Field(gt=0, lt=2**16)] | None = None  # by default the usual one for `security`
    security: Annotated[Literal["tls", "starttls", "none"], AnyCase] = "tls"
    ca_file: File | None = None  # trusted in place of the system's authorities
    user: Annotated[str, Field(min_length=1)]
    password: Secret | None = None
    token: Secret | None = None  # an OAuth2 access token for XOAUTH2, fetched anew for each login
    oauth: OauthSettings | None = None
    folders: Annotated[tuple[Folder, ...], OneOrMore, Field(min_length=1)] = ("INBOX",)
    recipients: Names = ()
    poll_interval: Annotated[Seconds, Field(gt=0)] = 60.0
    unread_for: Seconds = 0
    urgent_folder: Folder | None = None
    not_urgent_folder: Folder | None = None
    _state_dir: Path = DEFAULT_STATE_DIR

    @model_validator(mode="after")
    def _safe_and_usable(self) -> Self:
        if sum(way is not None for way in (self.password, self.oauth, self.token)) != 1:
            raise ValueError(
                'give one of password = { file = "..." }, oauth = { ... } and token = { command = "..." }.'
            )
        if self.security == "none" and not is_loopback(self.host):
            raise ValueError(f'security = "none" would send the password to {self.host} in clear. Use "tls".')
        if len(set(self.all_folders)) < len(self.all_folders):
            raise ValueError("a folder is named twice in folders, urgent_folder and not_urgent_folder. Name each once.")
        return self

    @property
    def server_port(self) -> int:
        return self.port or IMAP_PORTS[self.security]

    @property
    def all_folders(self) -> tuple[str, ...]:
        return self.folders + tuple(filter(None, (self.urgent_folder, self.not_urgent_folder)))

    @property
    def name(self) -> str:
        """Names the account in messages and cursors. A move between the usual ports keeps the name."""
        port = "" if self.server_port in IMAP_PORTS.values() else f":{self.port}"
        return f"{self.user}@{self.host}{port}"

    @property
    def login_command(self) -> str:
        return f"mailpager login {shlex.quote(self.name)}"

    @property
    def token_file(self) -> Path:
        """Where the refresh token for `oauth` is kept."""
        return self._state_dir / f"oauth-{quote(self.name.lower(), safe='@')}.json"

    def keep_token_in(self, state_dir: Path) -> None:
        self._state_dir = state_dir
