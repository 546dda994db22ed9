"""What ``featwise advise`` does before and after ``advisor.run.advise``: a file goes in, and a folder comes out."""

from contextlib import ExitStack
from pathlib import Path

from featwise.advisor.fitting import Fitted
from featwise.advisor.problem import TrainingSet
from featwise.advisor.results import Advice
from featwise.atomic import replacing
from featwise.errors import InputError
from featwise.files.options import Options
from featwise.files.read import Dataset
from featwise.recipes.recipe import Recipe
from featwise.strict_json import to_json


def training_set(dataset: Dataset) -> TrainingSet:
    return TrainingSet(dataset.table, dataset.y, dataset.weights, None, dataset.ignored, dataset.remembered)


def check_savable(recipes: list[str]) -> None:
    """Refuse, before the race, a recipe that could not be written if it won."""
    if unsavable := [key for text in recipes for key in Recipe.parse(text).unsavable]:
        raise InputError(f"{unsavable[0]} cannot be saved in a model file. Leave it out, or run without --out.")


def write_advice(paths: list[Path], advice: Advice, fitted: Fitted, file: str, options: Options) -> None:
    """Write the model, the report and the JSON. None of the three is replaced until all are written."""
    from featwise.report.page import report_html

    with ExitStack() as stack:
        model, report, summary = (stack.enter_context(replacing(path)) for path in paths)
        fitted.save(model)
        report.write_text(report_html(advice, file, options), "utf-8")
        summary.write_text(to_json(advice.to_dict()) + "\n", "utf-8")
