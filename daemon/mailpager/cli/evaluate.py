"""`mailpager evaluate`"""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from mailpager.cli.learning_options import Irrelevant, MarksFiles, Relevant, Rule, Weights, read_marks, recipe_of
from mailpager.cli.options import AsJson
from mailpager.cli.progress import shown_progress

if TYPE_CHECKING:
    from mailpager.learning.training import Evaluation

commands = typer.Typer()


@commands.command()
def evaluate(
    marks_files: MarksFiles = None,
    relevant: Relevant = None,
    irrelevant: Irrelevant = None,
    weights: Weights = None,
    threshold_rule: Rule = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate how well a topic can be learned from marks."""
    with shown_progress("Evaluating") as progress:
        from mailpager.config.root import every_language
        from mailpager.learning.training import Trainer

        recipe, languages = recipe_of(weights, threshold_rule), every_language()
        marks = read_marks(marks_files, relevant, irrelevant, languages, progress)
        evaluation = Trainer(marks, recipe, languages, progress).evaluate(progress)
    if as_json:
        details = {"folds": evaluation.folds, "marks": len(marks), "weights": recipe.weights}
        print(json.dumps({**asdict(evaluation.overall), "spread": asdict(evaluation.spread), **details}))
    else:
        show_evaluation(evaluation)


def show_evaluation(evaluation: "Evaluation") -> None:
    typer.echo(f"Cross-validated in {evaluation.folds} folds, in percent, with the standard deviation among them:")
    for (name, value), spread in zip(
        asdict(evaluation.overall).items(), asdict(evaluation.spread).values(), strict=True
    ):
        typer.echo(f"  {name.replace('f1', 'F1'):<10}{value:5.1f} ± {spread:.1f}")
