"""The parse tree of a passage, which finds its phrases in the same way for every language."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache

from mailpager.compose.grammar.parser import Node, parse
from mailpager.compose.preparation.lines import Line
from mailpager.compose.preparation.roles import Role
from mailpager.compose.spacy_models import model_name
from mailpager.mail.model import Kind
from mailpager.text.languages import vocabulary

LONGEST_PARSED = 60  # words; the parse of a longer passage is slow and seldom right


class PhraseKind(StrEnum):
    CLAUSE = auto()  # a subordinate one
    ADJECTIVE = auto()
    ADVERBIAL = auto()
    PREPOSITIONAL = auto()
    ADDITION = auto()  # an apposition, or a further item of a list
    NOUN = auto()  # a subject or an object


# The level of the published method that deletes each kind. Its level X, for clauses, comes between 2 and 3.
CLAUSE_LEVEL = 2.5
LEVELS = dict(zip(PhraseKind, (CLAUSE_LEVEL, 3, 4, 5, 6, 6), strict=True))
WORD_LEVELS = {Role.FILLER: 1, Role.INTERJECTION: 1, Role.ARTICLE: 2}  # the lower levels need no parse


@dataclass(frozen=True, slots=True)
class Phrase:
    kind: PhraseKind
    start: int
    end: int


class Tree:
    def __init__(self, nodes: list[Node], language: str) -> None:
        self.nodes = nodes
        self._language = language
        self._below: list[list[int]] = [[] for _ in nodes]
        for word in range(len(nodes)):
            for above in (word, *self.ancestors(word)):
                self._below[above].append(word)

    def is_verb(self, word: int) -> bool:
        return self.nodes[word].tag in vocabulary(self._language, "grammar")["verbs"]

    def ancestors(self, word: int) -> Iterator[int]:
        for _ in self.nodes:  # merging tokens into words can close a loop
            if self.nodes[word].head == word:
                return
            word = self.nodes[word].head
            yield word

    def kind(self, word: int) -> PhraseKind | None:
        """The kind of phrase that the word heads."""
        node = self.nodes[word]
        rules = _phrase_rules(self._language) if node.head != word else ()
        return next(
            (kind for kind, links, tags in rules if node.link in links and (not tags or node.tag in tags)), None
        )

    def phrases(self) -> Iterator[Phrase]:
        """The phrases that a level may delete. One that other words interrupt doesn't count."""
        for word in range(len(self.nodes)):
            start, end = self._below[word][0], self._below[word][-1] + 1
            if end - start == len(self._below[word]) and (kind := self.kind(word)):
                yield Phrase(kind, start, end)


def trees_of(lines: list[Line], language: str) -> dict[int, Tree]:
    """The parse trees of the sentences among the lines, by line number. A language without a parser has none."""
    if not model_name(language):
        return {}
    lines = [line for line in lines if line.kind is Kind.PROSE and len(line.words) <= LONGEST_PARSED]
    parses = parse([line.words for line in lines], language)
    return {line.number: Tree(nodes, language) for line, nodes in zip(lines, parses, strict=True)}


@cache
def _phrase_rules(language: str) -> list[tuple[PhraseKind, list[str], list[str]]]:
    rules = vocabulary(language, "grammar")["phrases"]
    return [(PhraseKind(rule["kind"]), rule["links"].split(), rule.get("tags", "").split()) for rule in rules]
