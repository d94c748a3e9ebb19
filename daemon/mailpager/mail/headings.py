"""The lines that introduce another mail: an attribution, or a marker and a header block."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from mailpager.mail import headers
from mailpager.mail.quotes import is_quoted, next_filled, own_mark
from mailpager.mail.wording import wording, words_of

_HEADER_LINE = re.compile(r"\s*+\*?([^\W\d][\w ()-]{0,24}?) ?\*?:\*?\s*(.*)")
_DATE = re.compile(r"\b(?:(?:19|20)\d\d|\d\d?[./]\d\d?[./]\d\d)\b")
_TIME = re.compile(r"\d:\d\d")
_ADDRESS = re.compile(r"\w@\w")
_GROUPWISE = re.compile(r">>> .{1,200}\d:\d\d.{0,6} >>>\s*")  # `>>> NAME DATE >>>`
_MOST_ATTRIBUTION = 300
_MOST_HEADER_LINES = 40


class Role(Enum):
    """What a mail is to the mail below it."""

    NEW = auto()
    REPLY = auto()
    FORWARD = auto()


def role_of(subject: str, answers_a_mail: bool = False) -> Role:
    # Outlook and Gmail give a forward an In-Reply-To as well, so the subject is asked first.
    if wording().forward_subject.match(subject):
        return Role.FORWARD
    # Without a subject nothing tells, and a quote is likelier than a line of output that starts with `>`.
    return Role.REPLY if answers_a_mail or not subject or wording().reply_subject.match(subject) else Role.NEW


@dataclass(frozen=True, slots=True)
class Heading:
    end: int
    forwards: bool = False
    subject: str = ""
    sender_name: str = ""
    own_mark: str = ""  # what the quote below has in place of `>`


def heading_at(lines: list[str], at: int, role: Role) -> Heading | None:
    if at >= len(lines) or not lines[at].strip():
        return None
    if is_quoted(lines[at]):
        return Heading(at + 1) if _GROUPWISE.fullmatch(lines[at]) else None
    if wording().reply_line.match(lines[at]) or (role is Role.REPLY and _runs_into_history(lines[at])):
        return Heading(at + 1)
    forwards = bool(wording().forward_marker.match(lines[at]))
    if forwards or wording().original_marker.match(lines[at]):
        fields, end = _header_block(lines, next_filled(lines, at + 1))
        if forwards or fields or role is not Role.NEW or "--" in lines[at]:
            return _heading_of(fields, end, forwards)
        return None
    fields, end = _header_block(lines, at)
    if _heads_a_mail(fields, role):
        return _heading_of(fields, end, forwards=False)
    return _attribution_at(lines, at, role)


def _heading_of(fields: dict[str, str], end: int, forwards: bool) -> Heading:
    name, _ = headers.sender(fields)
    return Heading(end, forwards, fields.get("subject", ""), name)


def _header_block(lines: list[str], start: int) -> tuple[dict[str, str], int]:
    """The values by their role, and where the block ends."""
    fields: dict[str, str] = {}
    end = start
    for at in range(start, min(len(lines), start + _MOST_HEADER_LINES)):
        found = _HEADER_LINE.match(lines[at]) if ":" in lines[at] else None
        label = _role_of_label(found[1].lower()) if found else None
        if found and label and (label == "other" or label not in fields):
            fields[label] = found[2]
            end = at + 1
        elif fields and at == end and _continues_field(lines[at - 1], lines[at]):
            end = at + 1
        elif not fields or at > end or label:  # one line may lie between two fields
            break
    return fields, end


def _role_of_label(label: str) -> str | None:
    """Some mailers copy the whole header, with fields such as `Received` and `X-Mailer`."""
    return wording().header_roles.get(label) or ("other" if headers.is_known(label) else None)


def _continues_field(before: str, line: str) -> bool:
    is_address_list = before.rstrip().endswith((",", ";", "<")) or (len(before) > 60 and "@" in before)
    return is_address_list and "@" in line


def _heads_a_mail(fields: dict[str, str], role: Role) -> bool:
    """`From: Berlin`, `To: Hamburg` and a date are a journey, and an alert may list the fields of some mail."""
    if "from" not in fields:
        return role is not Role.NEW and fields.keys() >= {"to", "other", "subject"}  # Lotus Notes
    if role is Role.NEW:
        return _is_outlooks(fields)
    if "sent" in fields and ("subject" in fields or _TIME.search(fields["sent"])):
        return True
    if _ADDRESS.search(fields["from"]):
        return "subject" in fields or fields.keys() >= {"date", "to"}
    return fields.keys() >= {"subject", "date", "to"} or (role is Role.FORWARD and "subject" in fields)


def _is_outlooks(fields: dict[str, str]) -> bool:
    """The subject comes last. A `Date` for `Sent`, as on a Mac, opens with the day's full name."""
    labels = [label for label in fields if label != "other"]
    names_day = not wording().days.isdisjoint(words_of(fields.get("date", ""))[:1])
    is_dated = "sent" in fields or (names_day and bool(_ADDRESS.search(fields["from"])) and "to" in fields)
    return is_dated and labels[-1] == "subject" and bool(_DATE.search(fields.get("sent") or fields.get("date", "")))


def _attribution_at(lines: list[str], at: int, role: Role) -> Heading | None:
    """`On DATE, NAME wrote:` and its kin, which mailers wrap over up to three lines."""
    text = ""
    for end in range(at + 1, min(len(lines), at + (3 if _may_wrap(lines[at].strip()) else 1)) + 1):
        line = lines[end - 1].strip()
        if not line or (text and (text[-1] in ".!?" or wording().attribution_opening.match(line))):
            return None
        text = f"{text} {line}".lstrip()
        if is_attribution(text):
            return _attribution(text, lines, end, role)
    return None


def _runs_into_history(line: str) -> bool:
    """Yahoo writes the old text on the line of its attribution."""
    attribution, colon, history = line[:_MOST_ATTRIBUTION].strip().partition(": ")
    opens = history and wording().attribution_opening.match(attribution)
    return bool(opens) and is_attribution(attribution + colon) and _is_from_a_mailer(attribution, Role.NEW)


def with_attribution_apart(line: str) -> list[str]:
    """Some phones put the attribution on the last line of the answer."""
    found = wording().late_attribution.search(line) if line.endswith(":") and not is_quoted(line) else None
    if found and is_attribution(rest := line[found.end() :]):
        return [line[: found.end()].rstrip(), rest]
    return [line]


def _may_wrap(line: str) -> bool:
    if wording().attribution_opening.match(line):
        return bool(_DATE.search(line))
    return line.endswith("<") or ("@" in line and bool(wording().wrote.search(line)))


def _attribution(text: str, lines: list[str], end: int, role: Role) -> Heading | None:
    if role is Role.NEW and not (_DATE.search(text) or _ADDRESS.search(text)):
        return None  # in a new mail, what `The vendor wrote:` is the news
    following = next_filled(lines, end)
    mark = own_mark(lines, following)
    leads_to_quote = mark or (following < len(lines) and is_quoted(lines[following]))
    return Heading(end, own_mark=mark) if leads_to_quote or _is_from_a_mailer(text, role) else None


def is_attribution(line: str) -> bool:
    if len(line) > _MOST_ATTRIBUTION or not line.rstrip().endswith((":", "--")):
        return False
    text = line.strip("-: ")
    verb = wording().wrote.search(text)
    is_dated, has_address = bool(_DATE.search(text)), bool(_ADDRESS.search(text))
    if verb:
        return verb.end() == len(text) or is_dated or has_address or bool(wording().attribution_opening.match(text))
    # A date, a time and an address are an attribution in any language.
    return bool(wording().quoting.match(text) or (is_dated and has_address and _TIME.search(text)))


def _is_from_a_mailer(attribution: str, role: Role) -> bool:
    """Without a quote after it, `On Monday the vendor wrote:` may be the sender's own words."""
    if not wording().wrote.search(attribution):
        return False
    is_dated, has_address = bool(_DATE.search(attribution)), bool(_ADDRESS.search(attribution))
    if role is Role.NEW:
        return is_dated and has_address and bool(_TIME.search(attribution))
    is_prose = not wording().prose_words.isdisjoint(attribution.split())
    return has_address or attribution.startswith("--") or (is_dated and not is_prose)
