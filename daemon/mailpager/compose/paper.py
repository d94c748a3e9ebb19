"""The published method: T. Euler, "Tailoring Text Using Topic Words: Selection and Compression" (NLIS 2002)."""

from mailpager.compose.grammar.tree import CLAUSE_LEVEL, LEVELS, WORD_LEVELS, Tree, trees_of
from mailpager.compose.preparation.alphabet import Alphabet
from mailpager.compose.preparation.lines import Line
from mailpager.compose.preparation.roles import Role
from mailpager.compose.preparation.words import Word
from mailpager.compose.render import Excerpt, Renderer, fill

GAP = "^"
LEVEL = 2  # the paper advises to compress lightly
_MOST_PASSAGES = 8  # for each 160 septets; no level makes room for more


def extract(
    body: list[Line], room: int, alphabet: Alphabet, gap: str, highest: int, may_parse: bool
) -> tuple[list[Excerpt], Renderer]:
    """The selected passages at the first level where all fit, or else as many as fit at the highest."""
    selected = [line for line in body if line.rating.topics] or body
    ranked = sorted(selected, key=lambda line: -line.rating.score)[: _MOST_PASSAGES * (room // 160 + 1)]
    renderer = Renderer(gap, short=False, gap_for_space=True)
    excerpts = list(map(Excerpt.whole, ranked))
    size = alphabet.size(renderer.join(excerpts))
    levels = [1, 2, *([CLAUSE_LEVEL] if size > 2 * room else []), 3, 4, 5, 6]
    trees: dict[int, Tree] = {}
    for level in levels:
        if level > highest or alphabet.size(renderer.join(excerpts)) <= room:
            break
        if level > 2 and may_parse and not trees:
            trees = trees_of(ranked, alphabet.language)
        renderer = Renderer(gap, gap_for_space=True)
        excerpts = [_compress(excerpt, trees.get(excerpt.line.number), level) for excerpt in excerpts]
    return sorted(fill(excerpts, room, alphabet, renderer), key=lambda excerpt: excerpt.line.number), renderer


def _compress(excerpt: Excerpt, tree: Tree | None, level: float) -> Excerpt:
    """Delete the level's phrases, except those with a listed word or a negation. Verbs go only with a whole clause."""
    words = excerpt.line.words
    listed = {word for word, _ in excerpt.line.rating.listed}
    if level <= 2:
        roles = {role for role, own in WORD_LEVELS.items() if own == level}
        spans = [range(place, place + 1) for place, word in enumerate(words) if word.roles & roles]
    else:
        phrases = tree.phrases() if tree else ()
        spans = [range(phrase.start, phrase.end) for phrase in phrases if LEVELS[phrase.kind] == level]

    def stays(place: int) -> bool:
        is_verb = tree is not None and level != CLAUSE_LEVEL and tree.is_verb(place)
        return is_verb or Role.NEGATION in words[place].roles or _is_listed(words[place], listed)

    deleted = {place for span in spans if not any(map(stays, span)) for place in span}
    return Excerpt(excerpt.line, [place for place in excerpt.shown if place not in deleted] or excerpt.shown)


def _is_listed(word: Word, listed: set[str]) -> bool:
    text = word.text.lower()
    return text in listed or not listed.isdisjoint(text.replace("-", " ").replace(".", " ").split())
