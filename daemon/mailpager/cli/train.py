"""`mailpager train`"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from mailpager.cli.evaluate import show_evaluation
from mailpager.cli.learning_options import Irrelevant, MarksFiles, Relevant, Rule, Weights, read_marks, recipe_of
from mailpager.cli.options import OptionalConfig, config_or_default
from mailpager.cli.progress import shown_progress
from mailpager.errors import UserError

if TYPE_CHECKING:
    from mailpager.config.root import Config
    from mailpager.learning.folds import Figures
    from mailpager.learning.marks import Mark
    from mailpager.learning.training import Recipe
    from mailpager.topics.topic import Topic
    from mailpager.topics.wordlist import WordList

commands = typer.Typer()

ENTRIES_SHOWN = 15


@commands.command()
def train(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="A new topic, or one to adapt.")],
    marks_files: MarksFiles = None,
    relevant: Relevant = None,
    irrelevant: Irrelevant = None,
    weights: Weights = None,
    threshold_rule: Rule = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Forget what your own topic of this name knows.")] = False,
    config: OptionalConfig = None,
) -> None:
    """Learn a new topic from marks, or adapt one that exists."""
    from mailpager.topics.library import Library, checked_name, is_shipped

    settings, name = config_or_default(config), checked_name(topic)
    if is_shipped(name) and (fresh or threshold_rule):
        raise UserError(f"{name} is a shipped topic, which is only adapted. Choose another name to start anew.")
    with shown_progress("Loading") as progress:
        recipe = recipe_of(weights, threshold_rule)
        library = Library(settings.languages, settings.topics_folder, settings.topics)
        anew = not is_shipped(name) and (fresh or weights or threshold_rule)
        known = library.topic(name) if name in library.names() and not anew else None
        marks = read_marks(marks_files, relevant, irrelevant, settings.languages, progress)
    if known:
        _adapt(settings, known, marks, recipe)
    else:
        _learn(settings, name, marks, recipe)
    if any(name in recipient.topics for recipient in settings.recipients):
        typer.echo("A running daemon takes it up by itself.")
    elif settings.recipients:
        typer.echo(f"To be paged for it, add {name!r} to a recipient's topics and reload the daemon.")
    else:
        typer.echo("A daemon reads its topics from STATE_DIR/topics. With --config they are saved there.")


def _adapt(config: "Config", known: "Topic", marks: Sequence["Mark"], recipe: "Recipe") -> None:
    from mailpager.learning.adapting import adapt

    with shown_progress(f"Adapting {known.name}") as progress:
        adapted = adapt(known, marks, recipe.weights, progress)
    _save(config, known.name, adapted.changed, alone=False)
    typer.echo(f"Adapted {known.name}.")
    for words in adapted.changed:
        old = next(old.weights for old in known.lists if old.language == words.language)
        moves = {entry: weight - old.get(entry, 0.0) for entry, weight in words.weights.items()}
        _show_entries(f"Top entries, by how far they moved ({words.language})", replace(words, weights=moves))
    typer.echo(f"On these marks before:  {_line(adapted.before)}\nCross-validated after:  {_line(adapted.after)}")
    if not adapted.no_worse:
        typer.echo(f"That is worse than before. `mailpager topics --undo {known.name}` takes it back.")


def _learn(config: "Config", name: str, marks: Sequence["Mark"], recipe: "Recipe") -> None:
    from mailpager.learning.training import Trainer

    with shown_progress(f"Learning {name}") as progress:
        trainer = Trainer(marks, recipe, config.languages, progress)
        words = trainer.train(progress)
    words = replace(words, notes=(f"Learned from {len(marks)} marks, with {recipe.weights} weights.",))
    _save(config, name, [words], alone=True)
    typer.echo(f"Learned {name}: {len(words.weights)} entries, threshold {words.threshold:.2f}.")
    _show_entries("Top entries", words)
    with shown_progress("Measuring it; Ctrl-C skips this and keeps the list") as progress:
        evaluation = trainer.evaluate(progress)
    show_evaluation(evaluation)


def _save(config: "Config", name: str, lists: Sequence["WordList"], alone: bool) -> None:
    from mailpager.learning.shelf import Shelf
    from mailpager.store import doorbell

    shelf = Shelf(config.topics_folder, name)
    shelf.save(lists, alone)
    doorbell.ring(config.state_dir, doorbell.TOPICS_CHANGED)
    for words in lists:
        typer.echo(f"Saved {shelf.path(words.language)}")


def _show_entries(title: str, words: "WordList") -> None:
    typer.echo(f"{title}:")
    for entry in sorted(words.weights, key=lambda entry: -abs(words.weights[entry]))[:ENTRIES_SHOWN]:
        if words.weights[entry]:
            typer.echo(f"  {words.weights[entry]:+8.2f}  {words.spelled(entry)}")


def _line(figures: "Figures") -> str:
    return ", ".join(f"{name.replace('f1', 'F1')} {value:.1f}" for name, value in asdict(figures).items())
