"""Abbreviations of words, phrases, days and times."""

import re
from dataclasses import replace
from functools import cache, lru_cache

from mailpager.compose.preparation.alphabet import Alphabet, capitalized
from mailpager.compose.preparation.roles import Role
from mailpager.compose.preparation.words import Word
from mailpager.text.facts import FactKind
from mailpager.text.languages import vocabulary

_LETTERS = re.compile(r"[^\W\d_]+")
_SPACED_DASH = re.compile(r" ?- ?")
_YEAR = re.compile(r",? \d{4}$")
_HOUR_UNIT = re.compile(r"(?<=:\d\d) ?([^\W\d]+)")
_SPELLED_FACTS = {FactKind.WEEKDAY, FactKind.DAY, FactKind.DURATION}

Table = dict[str, list[tuple[list[str], str]]]  # by first word: the phrase and its short form, longest first


def abbreviated(words: list[Word], alphabet: Alphabet, own: tuple[tuple[str, str], ...]) -> list[Word]:
    """The words with their `short` forms. The user's own abbreviations come before the language's."""
    table = _table(alphabet, own)
    lowered = [word.text.lower() for word in words]
    shorts: list[str] = []
    while (place := len(shorts)) < len(words):
        word = words[place]
        is_verb = place and Role.COPULA in words[place - 1].roles and not (word.fact or word.roles)  # "are meeting"
        for phrase, short in () if is_verb else table.get(lowered[place], ()):
            inner = words[place : place + len(phrase) - 1]
            if lowered[place : place + len(phrase)] == phrase and not any(each.after for each in inner):
                shorts += [_cased_like(word.text, short)] + [""] * (len(phrase) - 1)
                break
        else:
            shorts.append(_shorten_fact(word, alphabet.language) if word.fact else word.text)
            if word.fact is FactKind.DATE and place and words[place - 1].fact is FactKind.WEEKDAY:
                shorts[-1] = _YEAR.sub("", shorts[-1])  # a date with its weekday needs no year
    return [w if short == w.short else replace(w, short=short) for w, short in zip(words, shorts, strict=True)]


def _shorten_fact(word: Word, language: str) -> str:
    wording = vocabulary(language, "wording")
    if word.fact is FactKind.TIME:
        text = _SPACED_DASH.sub("-", word.text) if word.text.count(":") < 2 or " - " in word.text else word.text
        text = _HOUR_UNIT.sub(lambda match: "" if match[1].lower() in wording["after_minutes"] else match[0], text)
        return _clock(language).sub(lambda match: wording["clock"][match[1].lower()], text)
    if word.fact is FactKind.DATE:
        text = _swap_words(word.text, wording["months"])
        return _ordinal(language).sub("", text) if " " in text else text  # "Oct 5", but "the 5th"
    return _swap_words(word.text, wording["abbreviations"]) if word.fact in _SPELLED_FACTS else word.text


def _swap_words(text: str, short_forms: dict[str, str]) -> str:
    return _LETTERS.sub(lambda match: short_forms.get(match[0].lower(), match[0]), text)


def _cased_like(long: str, short: str) -> str:
    return capitalized(short) if long[0].isupper() and short.islower() else short


@cache
def _clock(language: str) -> re.Pattern[str]:
    endings = "|".join(map(re.escape, vocabulary(language, "wording")["clock"])) or "(?!)"
    return re.compile(rf"(?:(?<=\d)(?<!:\d\d)(?<!-\d)(?<!-\d\d):00|(?<=\d)) ?({endings})(?!\w)", re.IGNORECASE)


@cache
def _ordinal(language: str) -> re.Pattern[str]:
    """The pattern for the "th" of "Oct 5th"."""
    endings = "|".join(filter(str.isalpha, vocabulary(language, "facts")["ordinals"])) or "(?!)"
    return re.compile(rf"(?<=\d)(?:{endings})\b(?! [^\W\d])")


@lru_cache(maxsize=256)
def _table(alphabet: Alphabet, own: tuple[tuple[str, str], ...]) -> Table:
    shipped = vocabulary(alphabet.language, "wording")["abbreviations"]
    pairs = {alphabet.fold(long).lower(): alphabet.fold(short).strip() for long, short in (*shipped.items(), *own)}
    table: Table = {}
    for long in sorted(pairs, key=len, reverse=True):
        if (phrase := long.split()) and pairs[long]:
            table.setdefault(phrase[0], []).append((phrase, pairs[long]))
    return table
