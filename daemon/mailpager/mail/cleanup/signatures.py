"""Signatures: drops them from the sign-off or `-- ` on, up to the first line that reads like a statement."""

import re

from mailpager.mail.cleanup.boilerplate import is_mailer_line
from mailpager.mail.cleanup.greetings import ADDRESSEES, MOST_LINE, SIGN_OFF, is_name, is_sign_off, without_greeting
from mailpager.mail.words import (
    FUNCTION_WORDS,
    JOINING_WORDS,
    LINK_OR_ADDRESS,
    SENTENCE_OPENERS,
    PhraseFinder,
    any_of,
    is_status,
    listed,
    words_of,
)
from mailpager.text.facts import mentions_time

_POSTSCRIPT = re.compile(rf"\W{{0,3}}{any_of(listed('courtesy', 'postscripts'))}(?!\w)")
_LIST_FOOTER = re.compile(rf"(?:\S+ ){{1,3}}{any_of(listed('courtesy', 'list_footers'))}(?::| -- |\s*$)")
_SIGNATURE_WORDS = listed("courtesy", "signature_words")
_OFFICE_HOURS = PhraseFinder(listed("courtesy", "office_hours"))
_CONTACT_LABELS = listed("courtesy", "contact_labels")
_LABEL = re.compile(r"([^\W\d][\w .-]{0,30}):\s")
_WORD = re.compile(r"[^\W_][\w'’-]*")
_AFTER_NAME = re.compile(r"[|,(/\t]| - | @")
_HANDLE = re.compile(r"(?<!\S)@\w+")
_ROLE_AT_FIRM = re.compile(r"([^@]++)(?<= )@ [^\W\d]++[ !]*+")
_PHONE_OR_POSTCODE = re.compile(r"\d[\d ()/-]{6}\d|^\d{4,5} [^\W\d]")
_COMMENT = re.compile(r"-- \w")
_MOST_LINES = 15
_MOST_NAME = 40
_WRAPPED_LINE = 50


def split_signatures(lines: list[str], sender_name: str, is_reply: bool) -> tuple[list[str], list[str]]:
    """The lines of text, and the dropped ones: sign-offs, names and addresses under them, `Sent from my iPhone`."""
    kept: list[str] = []
    dropped: list[str] = []
    has_text = False
    at = 0
    while at < len(lines):
        end = _clutter_end(lines, at, sender_name, has_text, is_reply)
        kept.append(lines[at] if end == at else "")
        dropped += lines[at:end]
        has_text = has_text or bool(without_greeting(kept[-1].strip()))
        at = max(end, at + 1)
    return kept, dropped


def _clutter_end(lines: list[str], at: int, sender_name: str, has_text: bool, is_reply: bool) -> int:
    """Where the clutter that starts at this line ends, which is here if there is none."""
    line = lines[at].strip()
    if not line or len(line) > MOST_LINE:
        return at
    following = lines[at + 1] if at + 1 < len(lines) else ""
    if _is_signature_mark(lines[at], following, sender_name) or _opens_list_footer(lines, at):
        return _marked_signature_end(lines, at + 1)
    if line == "--" and is_reply and (end := _reply_signature_end(lines, at)) > at:
        return end
    if line == "--" or _signs_off(lines, at) or _is_senders_name(lines, at, sender_name):
        end = _signature_end(lines, at + 1, named=_is_signed(line))
        # With no text above it, a `Thanks!` is the text, and a name may be a heading.
        return end if has_text or _has_contact(lines[at:end]) else at
    return at + (is_mailer_line(line) and not following[:1].islower())


def _is_signature_mark(line: str, following: str, sender_name: str) -> bool:
    if line == "-- ":  # RFC 3676, section 4.3. But journalctl opens every line of an explanation so.
        return not _COMMENT.match(following)
    return line in ("--", "---") and bool(sender_name) and words_of(following) == words_of(sender_name)


def _reply_signature_end(lines: list[str], at: int) -> int:
    """Where a signature ends whose mark lost its space. It must have a name and a role."""
    end = _signature_end(lines, at + 1, named=False)
    after_name = words_of(" ".join(lines[at + 1 : end]))[2:]
    return at if _SIGNATURE_WORDS.isdisjoint(after_name) else end


def _opens_list_footer(lines: list[str], at: int) -> bool:
    is_named = lines[at - 1].startswith(("__", "-----")) and _LIST_FOOTER.match(lines[at])
    return bool(is_named) and _has_contact(lines[at : at + 2])


def _signs_off(lines: list[str], at: int) -> bool:
    line, before = lines[at].strip(), lines[at - 1].rstrip()
    ends_wrapped_sentence = line[0].islower() and len(before) > _WRAPPED_LINE and before[-1].isalpha()
    return not ends_wrapped_sentence and is_sign_off(line)


def _is_senders_name(lines: list[str], at: int, sender_name: str) -> bool:
    line = lines[at].strip()
    if len(line) > _MOST_NAME or len(lines) - at > 2 * _MOST_LINES or line.endswith(":"):
        return False
    name, written = words_of(sender_name), words_of(line)
    if len(name) < 2 or not (sorted(written) == sorted(name) or (len(written) == 1 and written[0] in name)):
        return False
    above = next((earlier.rstrip() for earlier in reversed(lines[:at]) if earlier.strip()), ".")
    stands_apart = above.endswith((*".!?)", "--", "__")) or (above[-1] != ":" and not lines[at - 1].strip())
    return stands_apart and is_name(line)


def _is_signed(line: str) -> bool:
    """Whether the line that closes the text holds the name already."""
    sign_off = SIGN_OFF.match(line)
    rest = line[sign_off.end() :] if sign_off else line
    return bool(words_of(rest)) and not is_sign_off(rest.lstrip(" ,.!&/"))


def _marked_signature_end(lines: list[str], start: int) -> int:
    filled = [at for at in range(start, min(len(lines), start + 10 * _MOST_LINES)) if lines[at].strip()]
    if len(filled) > _MOST_LINES:  # too long for a signature: only its first paragraph is sure to be one
        return next((at for at in range(filled[0], filled[_MOST_LINES]) if not lines[at].strip()), start)
    return next((at for at in filled if _POSTSCRIPT.match(lines[at])), filled[-1] + 1 if filled else start)


def _signature_end(lines: list[str], start: int, named: bool) -> int:
    """Where the signature ends. The lines under its name belong to it only if they have a title, firm or contact."""
    end = name_end = start
    for at in range(start, min(len(lines), start + 2 * _MOST_LINES)):
        line = lines[at].strip()
        if lines[at] == "-- ":
            break
        if not _WORD.search(line):
            continue
        if not named and is_sign_off(line):
            named, name_end = _is_signed(line), at + 1
        elif not named and _names_a_person(lines, at):
            named, name_end = True, at + 1
        elif not (named and _is_signature_line(line, is_likely=at == end or _has_contact(lines[at : at + 6]))):
            break
        end = at + 1
    details = lines[name_end:end]
    return end if _has_contact(details) or _has_signature_word(" ".join(details)) else name_end


def _names_a_person(lines: list[str], at: int) -> bool:
    line = lines[at].strip()
    if is_name(_AFTER_NAME.split(line)[0]):
        return _is_signature_line(line, is_likely=True)
    first, _, rest = line.partition(" ")  # `Will Reed` is a name too, if a role and a contact follow
    may_be_name = first.istitle() and first.lower() in FUNCTION_WORDS and not is_status(first)
    has_role = _has_signature_word("".join(lines[at + 1 : at + 2]))
    return may_be_name and is_name(rest, most_words=1) and has_role and _has_contact(lines[at + 1 : at + 6])


def _has_contact(lines: list[str]) -> bool:
    short = (line for line in lines if len(line) <= MOST_LINE)
    return any(LINK_OR_ADDRESS.search(line) or _PHONE_OR_POSTCODE.search(line) or _tells_hours(line) for line in short)


def _tells_hours(line: str) -> bool:
    return _OFFICE_HOURS.found_in(words_of(line))


def _has_signature_word(text: str) -> bool:
    return not _SIGNATURE_WORDS.isdisjoint(words_of(text))


def _is_signature_line(line: str, is_likely: bool) -> bool:
    """Whether the line has only names, titles, addresses and numbers: no time, field or ordinary lower-case word."""
    if len(line) <= MOST_LINE and _tells_hours(line):
        return True
    if len(line) > MOST_LINE or _POSTSCRIPT.match(line) or mentions_time(line):
        return False
    if any(map(is_status, words_of(line)[-1:])):  # `Network Outage`, but not `Fire Safety Officer`
        return False
    if (role := _ROLE_AT_FIRM.fullmatch(line)) and _SIGNATURE_WORDS.issuperset(words_of(role[1])):
        line = role[1]  # a firm may spell its name in any way
    if line[-1] in "!?":
        return False
    label = _LABEL.match(line)
    if label and _CONTACT_LABELS.isdisjoint(words_of(label[1])):
        return False
    if not (is_likely or is_name(line) or _has_signature_word(line)):
        return False
    known = (_SIGNATURE_WORDS, _CONTACT_LABELS, JOINING_WORDS, ADDRESSEES)
    tokens = _WORD.findall(_HANDLE.sub("", LINK_OR_ADDRESS.sub("", line)))
    others = [token for token in tokens if len(token) > 1 and not any(token.lower() in each for each in known)]
    return not any(token[0].islower() or token.lower() in SENTENCE_OPENERS for token in others)
