"""Quotes: recognises quoted lines, and the heading above another mail, such as `On DATE, NAME wrote:`."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from mailpager.mail.cleanup import attributions
from mailpager.mail.cleanup.header_blocks import Fields, header_block, heads_a_mail, is_outlooks, subject_in
from mailpager.mail.mime import headers
from mailpager.mail.words import ADDRESS, JOINING_WORDS, SENTENCE_OPENERS, YEAR, any_of, listed
from mailpager.text.languages import written_by_mailers


def _any(key: str) -> str:
    return any_of(written_by_mailers(key))


def _marker(key: str) -> re.Pattern[str]:
    """A pattern for a marker alone on a line or between dashes. Some phones go on with the header in that line."""
    return re.compile(
        rf"\s*+(?:(?P<dashes>[-_=*#]{{2,}}+ *+)|(?=.{{0,60}}$)){_any(key)}"
        r"(?: ?[:：]?\s*$|(?(dashes)(?!\w).{0,120}?[-_=*#]{2}|(?!)))"
    )


_TAGS = r"(?>(?:\s*+(?:\[[^\]]{0,40}\]|EXT[A-Z]*+:|\*++[A-Z ]++\*++))*)\s*+"  # that lists and filters put in a subject
_REPLY_SUBJECT = re.compile(rf"{_TAGS}{_any('reply_prefixes')}(?:\[\d+\]|\^\d+)? ?[:：]")
_FORWARD_SUBJECT = re.compile(rf"(?:\[|{_TAGS}){_any('forward_prefixes')} ?[:：]|.*\(fwd\)$")
_ORIGINAL_MARKER = _marker("original_markers")
_FORWARD_MARKER = _marker("forward_markers")
FORWARD_END = _marker("forward_ends")
REPLY_LINE = _marker("reply_lines")
_UNLISTED_MARKER = re.compile(r"\s*+-{4,}+[^\d-]{4,50}+-{4,}+\s*$")
_QUOTE_MARK = re.compile(r"[ \t]{0,8}> ?")
_OWN_QUOTE_MARK = re.compile(r"\s*+(?:[A-Za-z]{1,10}>|-{0,2}[|#:)\]}])")  # some people set their own
_GROUPWISE = re.compile(r">>> .{1,200}\d:\d\d.{0,6} >>>\s*")  # `>>> NAME DATE >>>`
_OPEN_LINK = re.compile(r"[(<\[]https?://[^)>\]]*+$")
_ANSWER_OPENERS = listed("words", "openers")
_MOST_SPILLED_LINES = 5


def is_quoted(line: str) -> bool:
    return bool(_QUOTE_MARK.match(line))


def unquoted(line: str) -> str:
    return line[mark.end() :] if (mark := _QUOTE_MARK.match(line)) else line


def quote_end(lines: list[str], at: int) -> int:
    while at < len(lines) and (step := 1 if is_quoted(lines[at]) else _spilled_lines(lines, at)):
        at += step
    return at


def _spilled_lines(lines: list[str], at: int) -> int:
    """How many lines from here are the rest of a long quoted line, and lost their `>` when a mailer wrapped it."""
    below = lines[at : at + _MOST_SPILLED_LINES + 1]
    count = next((number for number, line in enumerate(below) if is_quoted(line)), 0)
    before, spill = lines[at - 1].rstrip(), " ".join(below[:count]).split()
    if count == len(spill) == 1 and _OPEN_LINK.match(before.rpartition(" ")[2]) and spill[0][-1] in ")>]":
        return 1
    if not count or not all(map(_is_wrapped, [before, *below], below[:count])) or before[-1] in ".?!:":
        return 0
    first = spill[0].strip(",.!")
    if len(spill) <= 3:
        return 0 if first.istitle() and first.lower() in SENTENCE_OPENERS else count  # `No, at 5.`
    # An answer that opens in lower case seldom ends in a full stop.
    ends_sentence = before.split()[-1] in JOINING_WORDS or spill[-1][-1] in ".?!"
    is_answer = not first.islower() or first in _ANSWER_OPENERS or (first in SENTENCE_OPENERS and first != spill[0])
    return count if ends_sentence and not is_answer else 0


def _is_wrapped(line: str, following: str) -> bool:
    return any(70 < len(line.rstrip()) + 1 + len(word) < 100 for word in following.split()[:1]) and bool(line.strip())


def next_filled(lines: list[str], at: int) -> int:
    while at < len(lines) and not lines[at].strip():
        at += 1
    return at


def own_mark(lines: list[str], at: int) -> str:
    """The mark that this line has in place of `>`, unless its paragraph goes on without it."""
    mark = _OWN_QUOTE_MARK.match(lines[at]) if at + 1 < len(lines) else None
    return mark[0] if mark and (lines[at + 1].startswith(mark[0]) or not lines[at + 1].strip()) else ""


class MailType(Enum):
    """The type of a mail says how the quoted text in it counts."""

    NEW = auto()
    REPLY = auto()
    FORWARD = auto()


def type_of(subject: str, answers_a_mail: bool = False) -> MailType:
    # Outlook and Gmail give a forward an In-Reply-To as well, so the subject is asked first.
    if _FORWARD_SUBJECT.match(subject):
        return MailType.FORWARD
    # Without a subject nothing tells, and a quote is likelier than a line of output that starts with `>`.
    return MailType.REPLY if answers_a_mail or not subject or _REPLY_SUBJECT.match(subject) else MailType.NEW


@dataclass(frozen=True, slots=True)
class Heading:
    end: int
    forwards: bool = False
    subject: str = ""
    sender_name: str = ""
    own_mark: str = ""  # what the quote below has in place of `>`
    is_attribution: bool = False


def heading_at(lines: list[str], at: int, mail_type: MailType) -> Heading | None:
    if at >= len(lines) or not lines[at].strip():
        return None
    if is_quoted(lines[at]):
        return Heading(at + 1) if _GROUPWISE.fullmatch(lines[at]) else None
    if REPLY_LINE.match(lines[at]) or (mail_type is MailType.REPLY and attributions.runs_into_history(lines[at])):
        return Heading(at + 1)
    forwards = bool(_FORWARD_MARKER.match(lines[at]))
    if forwards or _ORIGINAL_MARKER.match(lines[at]):
        if subject := subject_in(lines[at]):
            return Heading(at + 1, forwards, subject)
        fields, end = header_block(lines, next_filled(lines, at + 1), under_marker=True)
        if forwards or fields or mail_type is not MailType.NEW or "--" in lines[at]:
            return _heading_of(fields, end, forwards)
        return None
    fields, end = header_block(lines, next_filled(lines, at + 1) if _UNLISTED_MARKER.match(lines[at]) else at)
    if fields and _is_heading(fields, mail_type):
        return _heading_of(fields, end, forwards=False)
    return _attribution_at(lines, at, mail_type)


def _is_heading(fields: Fields, mail_type: MailType) -> bool:
    if mail_type is MailType.NEW:
        return is_outlooks(fields)
    return heads_a_mail(fields) or (mail_type is MailType.FORWARD and fields.keys() >= {"from", "subject"})


def _heading_of(fields: Fields, end: int, forwards: bool) -> Heading:
    name, _ = headers.sender(fields)
    return Heading(end, forwards, fields.get("subject", ""), name)


def _attribution_at(lines: list[str], at: int, mail_type: MailType) -> Heading | None:
    text, end = attributions.attribution_at(lines, at)
    is_new = mail_type is MailType.NEW
    if not text:
        end = at if is_new else _loose_attribution_end(lines, at)
        return Heading(end, is_attribution=True) if end > at else None
    if is_new and not (YEAR.search(text) or ADDRESS.search(text)):
        return None  # in a new mail, what `The vendor wrote:` is the news
    if attributions.says_more(text):
        return None
    mark = own_mark(lines, next_filled(lines, end))
    if mark or _quote_follows(lines, end) or attributions.is_from_a_mailer(text, is_new):
        return Heading(end, own_mark=mark, is_attribution=True)
    return None


def _loose_attribution_end(lines: list[str], at: int) -> int:
    """Where an attribution ends that has an unusual form. That is here if there is none."""
    if attributions.lacks_only_its_colon(lines[at]):
        return at + 1
    if _quote_follows(lines, at + 1):
        return at + attributions.is_loose_attribution(lines[at])
    return at + 2 if _quote_follows(lines, at + 2) and attributions.is_date_above_writer(*lines[at : at + 2]) else at


def _quote_follows(lines: list[str], at: int) -> bool:
    at = next_filled(lines, at)
    return at < len(lines) and is_quoted(lines[at])
