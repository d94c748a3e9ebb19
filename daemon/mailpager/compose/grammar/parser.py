"""The parser loads spaCy's model, and returns its dependency parse as one node for each word."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from mailpager.compose import spacy_models
from mailpager.compose.preparation.words import Word
from mailpager.text.languages import vocabulary

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_UNUSED = ["ner", "lemmatizer", "senter", "attribute_ruler", "morphologizer"]
_PLAIN = re.compile(r"[^\W_]{1,30}(?:'\w{1,2})?|&")
_POSSESSIVE = re.compile(r"'s$")
_PIECE = re.compile(r"[^\W_]{1,30}")
_PUNCTUATION = re.compile(r"[,;:.!?()-]")


@dataclass(frozen=True, slots=True)
class Node:
    """A node is one word's place in the parse tree."""

    tag: str
    link: str  # its dependency label
    head: int  # the word that it depends on; itself for a root


def parse(passages: list[list[Word]], language: str) -> list[list[Node]]:
    if not passages:
        return []
    nlp = load(language)
    lines = [_line(words, language) for words in passages]
    # Without the zone, spaCy's vocabulary grows with each new word for good.
    with nlp.memory_zone():
        docs = nlp.pipe([text for text, _ in lines])
        return [_nodes(doc, starts) for doc, (_, starts) in zip(docs, lines, strict=True)]


@cache
def load(language: str) -> "Language":
    import spacy
    from thinc.api import NumpyOps, set_current_ops
    from threadpoolctl import threadpool_limits

    # For matrices this small, NumPy's BLAS on one thread is quicker than spaCy's own, and than several threads.
    set_current_ops(NumpyOps(use_blis=False))
    threadpool_limits(1, "blas")
    folder = spacy_models.locate(language)
    # The vocabulary file lists every string seen in training, which takes up to 110 MB. Only the labels are needed.
    nlp: Any = spacy.load(folder, exclude=[*_UNUSED, "vocab"])
    nlp.vocab.lookups.from_disk(folder / "vocab")
    for labels in nlp.pipe_labels.values():
        for label in labels:
            nlp.vocab.strings.add(label)
    # The punctuation is apart already, so only contractions are left to split.
    contractions = {text: split for text, split in nlp.tokenizer.rules.items() if "'" in text}
    nlp.tokenizer = type(nlp.tokenizer)(nlp.vocab, contractions, suffix_search=_POSSESSIVE.search)
    return cast("Language", nlp)


def _line(words: list[Word], language: str) -> tuple[str, list[int]]:
    """The text for the parser, and where each word starts in it."""
    stand_ins = vocabulary(language, "grammar")["stand_ins"]
    shouted = sum(word.text.isupper() for word in words) > len(words) / 2
    line, starts = "", []
    for word in words:
        text = stand_ins.get(word.fact) or (word.text.lower() if shouted else word.text)
        if not _PLAIN.fullmatch(text) and " " not in text:
            text = "".join(_PIECE.findall(text))[:30] or "-"
        line += "( " * ("(" in word.before)
        starts.append(len(line))
        after = "" if word.is_short_form and word is not words[-1] else word.after
        line += " ".join([text[:40].strip(), *_PUNCTUATION.findall(after)[:2], ""])
    return line, starts


def _nodes(doc: "Doc", starts: list[int]) -> list[Node]:
    """The node of each word. A word of several tokens, such as `can't`, gets that of the token nearest the root."""
    owners = [max(bisect_right(starts, token.idx) - 1, 0) for token in doc]
    tops: dict[int, tuple[tuple[bool, int], Node]] = {}
    for token, owner in zip(doc, owners, strict=True):
        rank = (token.is_punct, sum(1 for _ in token.ancestors))
        if owner not in tops or rank < tops[owner][0]:
            head = next((owners[above.i] for above in token.ancestors if not above.is_punct), owner)
            tops[owner] = rank, Node(token.tag_, token.dep_, head)
    return [tops[owner][1] for owner in range(len(starts))]
