"""The new text of a mail: runs the steps that drop quotes, signatures and boilerplate, and returns passages."""

import re

from mailpager.mail import limits
from mailpager.mail.cleanup import plaintext
from mailpager.mail.cleanup.boilerplate import without_boilerplate
from mailpager.mail.cleanup.greetings import without_greetings
from mailpager.mail.cleanup.quotes import MailType
from mailpager.mail.cleanup.replies import new_sections
from mailpager.mail.cleanup.signatures import split_signatures
from mailpager.mail.cleanup.systemctl_status import without_bookkeeping
from mailpager.mail.mime import charsets
from mailpager.mail.model import Passage
from mailpager.mail.passages.lines import passages_of

_EMPTY_LINES = re.compile(r"\n(?>(?:[ \t\r]*+\n){2,})")
_MBOX_ESCAPE = re.compile(r"^(?!>)(.*\n)>(?=From .*\n(?!>))", re.M)


def new_text(
    text: str, mail_type: MailType, sender_name: str, allowance: limits.Allowance
) -> tuple[list[Passage], str, int]:
    """The passages that the sender newly wrote, the signature taken from them, and the count of quoted lines."""
    passages: list[Passage] = []
    greetings: list[Passage] = []
    signature: list[str] = []
    all_lines = _lines_of(text, allowance)
    quoted = _count_filled(all_lines)
    for section in new_sections(all_lines, mail_type, sender_name):
        quoted -= _count_filled(section.lines)
        lines, dropped = split_signatures(section.lines, section.sender_name, mail_type is MailType.REPLY)
        found = without_boilerplate(passages_of(lines, passages[-1].paragraph + 1 if passages else 0))
        passages += without_greetings(found)
        greetings = greetings or found  # for a mail in which a bare `Thanks!` is all
        signature += dropped
    return passages or greetings, " ".join(" ".join(signature).split()).strip("- "), max(quoted, 0)


def _count_filled(lines: list[str]) -> int:
    return sum(bool(line.strip("> \t")) for line in lines)


def _lines_of(text: str, allowance: limits.Allowance) -> list[str]:
    text = allowance.shortened(_EMPTY_LINES.sub("\n\n", text))
    text = charsets.tidy(plaintext.without_markup(text))
    text = plaintext.without_link_targets(plaintext.without_encodings(text))
    text = without_bookkeeping(text)
    if "\n>From " in text:
        text = _MBOX_ESCAPE.sub(r"\1", text)
    return allowance.both_ends(text.split("\n"), limits.LINES, "lines")
