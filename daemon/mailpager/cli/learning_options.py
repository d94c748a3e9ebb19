"""The options that `train` and `evaluate` share, and the marks and the recipe that they name."""

import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mailpager.errors import UserError
from mailpager.learning.progress import Progress

if TYPE_CHECKING:
    from mailpager.learning.marks import Mark
    from mailpager.learning.training import Recipe

ENOUGH_MARKS = 20
_ALIASES = {
    "g²": "g2", "gsquared": "g2", "informationgain": "ig", "infogain": "ig", "naivebayes": "bayes", "nb": "bayes",
    "logistic": "linear", "paper": "ratio",
}  # fmt: skip

MarksFiles = Annotated[
    list[Path] | None, typer.Option("--marks", metavar="FILE", help='One {"text": "...", "relevant": true} a line.')
]
Relevant = Annotated[
    list[str] | None, typer.Option(metavar="PATH", help="A folder, mbox file or Maildir of relevant mail.")
]
Irrelevant = Annotated[list[str] | None, typer.Option(metavar="PATH", help="The same, of irrelevant mail.")]
Weights = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="linear (the default), bayes, ratio (published), g2 or ig (information gain)."),
]
Rule = Annotated[
    Literal["f1", "difference"] | None,
    typer.Option(
        case_sensitive=False, help="f1 (the default), or difference: most relevant less irrelevant sentences."
    ),
]


def recipe_of(typed: str | None, rule: Rule) -> "Recipe":
    from mailpager.learning.learners import LEARNERS
    from mailpager.learning.training import Recipe

    name = "".join(filter(str.isalnum, (typed or "linear").lower()))
    if (name := _ALIASES.get(name, name)) not in LEARNERS:
        raise UserError(f"--weights: there are no weights named {typed!r}. Choose from {', '.join(LEARNERS)}.")
    return Recipe(name, rule or "f1")


def read_marks(
    files: MarksFiles, relevant: Relevant, irrelevant: Irrelevant, languages: Sequence[str], progress: Progress
) -> list["Mark"]:
    from mailpager.learning.marks import marks_in_file, marks_in_mailbox

    sources = [marks_in_file(path, languages) for path in files or ()]
    sources += [marks_in_mailbox(path, True, languages) for path in relevant or ()]
    sources += [marks_in_mailbox(path, False, languages) for path in irrelevant or ()]
    marks = list(progress(chain.from_iterable(sources), "Loading marks"))
    if not marks:
        raise UserError("there are no marks. Give --marks FILE, or mail with --relevant PATH and --irrelevant PATH.")
    wanted = sum(mark.relevant for mark in marks)
    print(f"{len(marks)} marks: {wanted} relevant, {len(marks) - wanted} irrelevant.", file=sys.stderr)
    if min(wanted, len(marks) - wanted) < ENOUGH_MARKS:
        print(f"That is too few marks to trust the result. Aim for {ENOUGH_MARKS} of each kind.", file=sys.stderr)
    return marks
