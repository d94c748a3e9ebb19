"""Greetings and sign-offs: drops them with their names. A line that may say more than that stays."""

import re
from dataclasses import replace

from mailpager.mail.model import Kind, Passage
from mailpager.mail.words import (
    ALWAYS_CAPITAL,
    LINK_OR_ADDRESS,
    SENTENCE_OPENERS,
    TITLES,
    WORD,
    any_of,
    is_status,
    listed,
)
from mailpager.text.facts import mentions_time

ADDRESSEES = listed("courtesy", "addressees")
_SIGN_OFF_OPENER, _SIGN_OFF, _BARE_SIGN_OFF, _GREETING_WORDS = (
    any_of(listed("courtesy", key)) for key in ("sign_off_openers", "sign_offs", "bare_sign_offs", "greetings")
)
SIGN_OFF = re.compile(rf"[-\s]*+(?:(?:{_SIGN_OFF_OPENER},? ){{0,4}}{_SIGN_OFF}\b|{_BARE_SIGN_OFF}(?=[,.!]|$))")
_GREETING = re.compile(rf"[*\s]*+{_GREETING_WORDS}\b")
_SALUTATION_END = re.compile(r"\s*(?:[,!:;]+|\.(?=\s*$)|\s[-–—]+)(?:\s+|$)|\s*$")
_BARE_ADDRESSEE = re.compile(r"([^\W\d]{2,20}),(?:$| (?=([^\W\d]+)))")
_LOGIN = re.compile(r" [A-Za-z]++[\d_.][\w.]*,\s*")
_SMILEY = re.compile(r"[:;]-?[)D*]+")
_MOST_NAME_WORDS = 4
MOST_LINE = 120


def is_name(text: str, most_words: int = _MOST_NAME_WORDS) -> bool:
    """Whether the text has only capitalised words, titles and words like `all`, and no day, status or function word."""
    tokens = WORD.findall(text)
    no_initials = (token for token in tokens if len(token) > 1 or token.isdigit())
    names = [token for token in no_initials if not (token.lower() in ADDRESSEES or token.lower() in TITLES)]
    return (
        bool(tokens)
        and len(names) <= most_words
        and all(name.isalpha() and name[0].isupper() and name.lower() not in SENTENCE_OPENERS for name in names)
        and not (len(names) > 1 and all(name.isupper() for name in names))
        and not any(map(is_status, names))
        and not mentions_time(text)
    )


def is_sign_off(text: str) -> bool:
    if len(text) > MOST_LINE or not (found := SIGN_OFF.match(text)):
        return False
    rest = _SMILEY.sub("", text[found.end() :]).lstrip(" ,.!&/")
    return not WORD.search(rest) or (is_name(rest, most_words=3) and "?" not in rest) or is_sign_off(rest)


def without_greeting(text: str) -> str:
    """The text after `Hi Sam,`, or all of it if it opens with no plain greeting."""
    greeting = _GREETING.match(text)
    if not greeting:
        return _without_bare_addressee(text)
    end = _SALUTATION_END.search(text, greeting.end(), greeting.end() + MOST_LINE)
    if not end or end.start() == greeting.end() + MOST_LINE:
        return text
    addressee = _SMILEY.sub("", LINK_OR_ADDRESS.sub("", text[greeting.end() : end.start()]))
    if greeting[0].islower():
        addressee = addressee.title()  # after a greeting in lower case, the name may be in lower case too
    if WORD.search(addressee) and not (is_name(addressee) or _LOGIN.fullmatch(addressee + end[0])):
        return text
    rest = text[end.end() :]
    if _GREETING.match(rest) and len(text) <= MOST_LINE:
        return without_greeting(rest)
    return rest if WORD.search(rest) else ""


def _without_bare_addressee(text: str) -> str:
    """The text after `Kim, ` in `Kim, The meeting...`. The capital after the comma shows that `Kim` is a name."""
    found = _BARE_ADDRESSEE.match(text)
    if not found or not is_name(found[1]):
        return text
    following = found[2]
    opens_sentence = following and following.istitle() and following.lower() in SENTENCE_OPENERS
    if following is None or (opens_sentence and following not in ALWAYS_CAPITAL):
        return text[found.end() :]
    return text


def without_greetings(passages: list[Passage]) -> list[Passage]:
    """The passages without a greeting at their start or a sign-off at their end, which may share a line with text."""
    kept = []
    for at, passage in enumerate(passages):
        opens_paragraph = at == 0 or passage.paragraph != passages[at - 1].paragraph
        if at > 0 and not (opens_paragraph and _GREETING.match(passage.text)):
            kept.append(passage)
        elif text := without_greeting(passage.text):
            kept.append(replace(passage, text=text))
    if len(kept) > 2 and is_sign_off(kept[-2].text) and is_name(kept[-1].text):
        kept.pop()
    while kept and kept[-1].kind is Kind.PROSE and is_sign_off(kept[-1].text):
        kept.pop()
    return kept
