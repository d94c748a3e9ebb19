"""Replies and forwards: drops the quoted history, and keeps the lines that the sender wrote or passed on."""

import re
from itertools import groupby, takewhile
from typing import NamedTuple

from mailpager.mail.cleanup.attributions import is_attribution, with_attribution_apart
from mailpager.mail.cleanup.quotes import (
    FORWARD_END,
    REPLY_LINE,
    Heading,
    MailType,
    heading_at,
    is_quoted,
    next_filled,
    quote_end,
    type_of,
    unquoted,
)
from mailpager.mail.words import words_of

_SNIP = re.compile(r"\W{0,5}(?:\.\.\.|…|snip(?:ped)?)\W{0,5}", re.I)
_COMPARISON = re.compile(r">=|>\d+(?![\d:])|> ?\d[\d.,]* ?%")
_TAGGED = re.compile(r"\[([^\W\d][^\[\]]{1,40})\]:? *(\S.*)")
_OUTLOOKS_RULE = "_" * 32  # what it writes for `<hr>`
_MOST_FORWARDS = 10


class TextSection(NamedTuple):
    """A run of lines between quotes, or of a forwarded mail. Each may have its own greeting and signature."""

    lines: list[str]
    sender_name: str


def new_sections(lines: list[str], mail_type: MailType, sender_name: str, forwards: int = 0) -> list[TextSection]:
    if mail_type is not MailType.NEW:
        kept = (line for line in lines if not _SNIP.fullmatch(line))
        lines = [piece for line in kept for piece in ([line] if is_quoted(line) else with_attribution_apart(line))]
    sections = [TextSection([], sender_name)]
    may_forward = forwards < _MOST_FORWARDS
    at = next_filled(lines, 0)
    if at < len(lines) and REPLY_LINE.match(lines[at]):
        at += 1  # a help desk opens its own mail with such a line
    while at < len(lines):
        if heading := heading_at(lines, at, mail_type):
            at = next_filled(lines, heading.end)
            is_first = not any(line.strip() for section in sections for line in section.lines)
            is_pasted = heading.subject or (heading.is_attribution and "".join(lines[at : at + 1])[:1].isalnum())
            opens_with_mail = (mail_type is MailType.NEW or forwards) and is_first and is_pasted
            if may_forward and (heading.forwards or mail_type is MailType.FORWARD or opens_with_mail):
                return sections + _forwarded(lines[at:], heading, forwards + 1)
            if heading.own_mark:
                lines = [f"> {line}" if line.startswith(heading.own_mark) else line for line in lines]
            elif at < len(lines) and not is_quoted(lines[at]):
                lines = lines[:at] + _with_indent_as_quote(lines[at:], is_first)
            if at == len(lines) or not is_quoted(lines[at]):  # nothing marks where this history ends
                below = _below_history(lines[at:], heading, sender_name) if is_first else []
                return sections + _tagged_answers(lines[at:], sender_name) + below
            mail_type, at = MailType.REPLY, quote_end(lines, at)
            sections.append(TextSection([], sender_name))
        elif not _is_quote(lines, at):
            sections[-1].lines.append(lines[at])
            at += 1
        elif may_forward and (mail_type is MailType.FORWARD or _opens_with_forward(lines, at)):
            return sections + _forwarded(lines[at:], Heading(at), forwards + 1)
        elif mail_type is MailType.NEW and not _heading_inside(lines, at):
            end = quote_end(lines, at)
            sections[-1].lines.extend(
                line if _COMPARISON.match(line) else line.lstrip("> \t") for line in lines[at:end]
            )
            at = end
        else:
            mail_type = MailType.REPLY
            at = quote_end(lines, at)
            sections.append(TextSection([], sender_name))
    return sections


def _forwarded(lines: list[str], heading: Heading, forwards: int) -> list[TextSection]:
    lines = [line for line in lines if not FORWARD_END.match(line.lstrip("> "))]
    below: list[str] = []
    if lines and is_quoted(lines[0]):  # Apple Mail quotes what it forwards, header block and all
        end = max(at for at, line in enumerate(lines) if is_quoted(line)) + 1
        lines, below = [unquoted(line) for line in lines[:end]], lines[end:]
        if not heading.subject and (inner := heading_at(lines, next_filled(lines, 0), MailType.FORWARD)):
            lines, heading = lines[inner.end :], inner
    if not any(line.strip() for line in lines + below):
        return [TextSection([heading.subject], "")]
    # If the forwarded mail's header block wasn't found, it may still come, and mustn't pass for the start of a history.
    mail_type = type_of(heading.subject) if heading.subject or heading.is_attribution else MailType.FORWARD
    # What stands below the quote is read apart, so that it doesn't go with a signature or a history inside the quote.
    parts = filter(None, (lines, below))
    return [section for part in parts for section in new_sections(part, mail_type, heading.sender_name, forwards)]


def _with_indent_as_quote(history: list[str], is_first: bool) -> list[str]:
    """The history with `>` before its indented paragraphs, if it opens with one, until a colon introduces the next."""
    indent = "  " if is_first else "    "  # with nothing above the history, an answer below it is likely
    marked: list[str] = []
    is_answered = False
    for _, group in groupby(history, key=lambda line: bool(line.strip())):
        paragraph = list(group)
        old = list(takewhile(lambda line: line.startswith((indent, "\t")), paragraph))
        answer = paragraph[len(old) :]
        if answer and not marked and not (old and is_first):
            break
        if not (is_first or is_answered) and paragraph[0].startswith(_OUTLOOKS_RULE):
            return history  # the old mail goes on with its footer, so the indent was its own
        is_answered = is_answered or bool("".join(answer).strip())
        marked += [f"> {line}" for line in old] + answer
        if answer and answer[-1].rstrip().endswith(":"):
            break
    return marked + history[len(marked) :]


def _tagged_answers(history: list[str], sender_name: str) -> list[TextSection]:
    """The answers that stand inside the old text after the sender's name or initials: `[Dana] Yes`, `[DR] No`."""
    names = words_of(sender_name)
    initials = "".join(name[0] for name in names)
    tags = {*names, " ".join(names), initials, initials[::-1]}
    answers = []
    for at, line in enumerate(history):
        if heading_at(history, at, MailType.REPLY):
            break  # what is tagged further down answered an earlier mail
        if not is_quoted(line) and (found := _TAGGED.search(line)) and " ".join(words_of(found[1])) in tags:
            answers.append(TextSection([found[2]], sender_name))
    return answers


def _below_history(history: list[str], heading: Heading, sender_name: str) -> list[TextSection]:
    """What may be the answer of a sender who wrote nothing above the history.

    That is the text below the last quote. With no quote, all but the first paragraph under an attribution may be.
    """
    ends = [at for at, line in enumerate(history) if is_quoted(line)][-1:]
    if not ends and heading.is_attribution:
        ends = [at for at, line in enumerate(history) if not line.strip()][:1]
    below = history[ends[0] + 1 :] if ends else []
    end = next((at for at in range(len(below)) if heading_at(below, at, MailType.REPLY)), len(below))
    return [TextSection(below[:end], sender_name)]


def _is_quote(lines: list[str], at: int) -> bool:
    """Whether the line is quoted. A lone `>90% full` is a comparison, unless an attribution stands before it."""
    if not is_quoted(lines[at]):
        return False
    continues = at + 1 < len(lines) and is_quoted(lines[at + 1])
    introduced = any(is_attribution(line) for line in lines[max(0, at - 2) : at])
    return continues or introduced or not _COMPARISON.match(lines[at])


def _opens_with_forward(lines: list[str], at: int) -> bool:
    heading = _heading_inside(lines, at)
    return heading is not None and heading.forwards


def _heading_inside(lines: list[str], at: int) -> Heading | None:
    """The heading inside a quote, where Apple Mail puts the attribution or the marker of a forward."""
    inner = [unquoted(line) for line in lines[at : at + 10]]
    return heading_at(inner, next_filled(inner, 0), MailType.REPLY)
