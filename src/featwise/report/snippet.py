"""The lines of Python that rebuild the advised pipeline."""

import textwrap
from dataclasses import fields

import numpy as np

from featwise.advisor.results import Advice, Evidence
from featwise.files.options import Options

STANDARD_INPUT = "-"
_WIDTH = 88
_LONGEST_NAMES = 1_000


def snippet(advice: Advice, name: str | None, reading: Options | None) -> str:
    """Return code that leaves the fitted ``pipeline``. Without a file's ``name`` it starts from ``X`` and ``y``."""
    evidence, recipe = advice.evidence, advice.best.recipe
    entries = {step.key: step.entry for step in evidence.recipe.all_steps()}
    drop, kinds = _dropped(evidence), _kinds(evidence)
    lines = ["import featwise as fw", *["import numpy as np"] * drop.startswith("np.")]
    lines += ["from sklearn.pipeline import Pipeline", "", *_reading(name, reading or Options())]
    external = [key for key, entry in entries.items() if entry.prototype is not None]
    for key in external:
        variable = "classifier" if len(external) == 1 else key.lower()
        lines += [f"# {variable} is the estimator that you gave to featwise.", f"fw.register({key!r}, {variable})"]
    if evidence.data.groups is not None and any(
        step.entry.method.cross_validates and "weights" not in step.parameters for step in evidence.recipe.all_steps()
    ):
        lines.append("# Here the inner folds may part rows that belong together, so the choices may differ a little.")
    if evidence.thinned:
        lines.append("# The advice was fitted without the copied or made rows, which X and y still hold.")
    lines += [
        _call("columns = fw.Columns", [*[f"drop={drop}"] * bool(drop), *kinds]),
        _call("recipe = fw.build", [repr(recipe), f"seed={evidence.seed}"]),
    ]
    lines.append("pipeline = Pipeline([('input', columns), *recipe.steps]).fit(X, y)")
    if evidence.data.weights is not None:
        lines.remove("from sklearn.pipeline import Pipeline")
        lines[-1:] = _weighted_fit(advice, name, kinds)
    return "\n".join([*lines, *_decision(evidence)])


def _decision(evidence: Evidence) -> list[str]:
    """Spell the calibration and the decision, which come from the out-of-fold predictions and not from the recipe."""
    rule, classifier = evidence.rule, "pipeline[-1]" if evidence.data.weights is None else "pipeline"
    figures = {"shares": rule.calibration.shares, "shifts": rule.calibration.shifts, "factors": rule.factors}
    arguments = [f"exponent={rule.calibration.exponent:.9g}"]
    for name, values in figures.items():
        spelled = textwrap.wrap(", ".join(f"{value:.9g}" for value in values), _WIDTH - 16)
        arguments.append(f"{name}=[" + "\n        ".join(spelled) + "]")
    comment = "# The calibration and the decision, as they were fitted out of fold."
    return [
        comment,
        _call("rule = fw.DecisionRule.of", arguments + ["is_own=True"] * rule.is_own),
        f"{classifier}.decide_by(rule)",
    ]


def _reading(name: str | None, reading: Options) -> list[str]:
    if name is None:
        return ["# X and y are the table and the labels that were given to Advisor."]
    values, usual = {field.name: getattr(reading, field.name) for field in fields(Options)}, Options()
    values = {option: list(value) if isinstance(value, tuple) else value for option, value in values.items()}
    given = [f"{option}={value!r}" for option, value in values.items() if value != getattr(usual, option)]
    piped = name == STANDARD_INPUT
    note = ["# The table came from standard input. Save it under this name."] * piped
    return [*note, _call("X, y = fw.read_table", [repr("table.csv" if piped else name), *given])]


def _dropped(evidence: Evidence) -> str:
    """Spell the columns to drop by name or, where that would fill the page, by ranges of positions."""
    first = evidence.pipeline[0]
    if not first.drop:
        return ""
    if len(names := repr(list(first.drop))) <= _LONGEST_NAMES:
        return names
    positions = np.sort(first.schema_.find(first.drop))
    runs = np.split(positions, np.flatnonzero(np.diff(positions) > 1) + 1)
    spelled = ", ".join(f"{run[0]}:{run[-1] + 1}" if len(run) > 1 else str(run[0]) for run in runs)
    return "np.r_[" + "\n        ".join(textwrap.wrap(spelled, _WIDTH - 16)) + "]"


def _kinds(evidence: Evidence) -> list[str]:
    first = evidence.pipeline[0]
    given = first.categorical_features
    if isinstance(given, str):
        return [f"categorical_features={given!r}"] * (given != "from_dtype")
    return [f"categorical_features={None if given is None else first.schema_.find(given).tolist()!r}"]


def _weighted_fit(advice: Advice, name: str | None, kinds: list[str]) -> list[str]:
    """A scikit-learn pipeline cannot hand weights to every step, while ``Staged`` does."""
    column = next((column for column, why in advice.data.left_out.items() if why == "gives the weights"), None)
    if name is None:
        source = "# weights are the row weights that Advisor used."
    else:
        source = "weights = X.attrs['weights']" if column is None else f"weights = X[{column!r}]"
    return [
        source,
        _call("pipeline = fw.Staged", ["columns", "recipe", *kinds]),
        "pipeline.fit(X, y, sample_weight=weights)",
    ]


def _call(head: str, arguments: list[str]) -> str:
    line = f"{head}({', '.join(arguments)})"
    return line if len(line) <= _WIDTH else "\n".join([f"{head}(", *(f"    {text}," for text in arguments), ")"])
