"""From a recipe to scikit-learn estimators."""

from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from featwise.methods.classify.encoded import DistanceClassifier
from featwise.methods.prepare.identity import NoReduction
from featwise.methods.training import Staged, as_classifier
from featwise.recipes.catalog import OWN
from featwise.recipes.recipe import NO_STEP, Recipe, Step
from featwise.table.schema import distinct


def build(recipe: Recipe | str, seed: int = 0, n_jobs: int | None = None, own: Any = None) -> Pipeline:
    """Return a recipe as an unfitted pipeline.

    Where a step drops or merges training rows, it and the steps after it become one ``Staged`` classifier.
    ``own`` is the estimator for which the step ``own`` stands.

    >>> from featwise import build
    >>> build("anova(k=2) > knn(k=5)")
    Pipeline(steps=[('anova', ANOVA(n_features_to_select=2)),
                    ('knn', KNN(n_neighbors=5))])
    """
    recipe = Recipe.parse(recipe)
    names = distinct([step.key for step in recipe.steps])
    steps = list(zip(names, estimators(recipe, seed, n_jobs, own), strict=True))
    for i in reversed(range(len(steps) - 1)):
        if recipe.classifies and recipe.steps[i].entry.changes_rows:
            steps[i:] = [(names[i], Staged(steps[i][1], _unwrapped(Pipeline(steps[i + 1 :]))))]
    return Pipeline(steps or [(NO_STEP, NoReduction())])


def estimators(recipe: Recipe, seed: int = 0, n_jobs: int | None = None, own: Any = None) -> list[Any]:
    """Return one unfitted estimator for each of a recipe's steps."""
    built = [_estimator(step, seed, n_jobs, own) for step in recipe.steps]
    if built and isinstance(built[-1], DistanceClassifier) and _sets_scale(recipe.reducer):
        built[-1].scale = False
    return built


def _estimator(step: Step, seed: int, n_jobs: int | None, own: Any) -> Any:
    entry = step.entry
    if entry is OWN:
        return clone(as_classifier(own))
    parameters = {**entry.fixed, **{entry.aliases.get(name, name): value for name, value in step.parameters.items()}}
    if entry.nested and step.nested:
        nested = [_unwrapped(build(recipe, seed, n_jobs, own)) for recipe in step.nested]
        parameters[entry.nested] = nested if entry.nested == "estimators" else nested[0]
    model = entry.estimator_class(**parameters)
    for name, value in (("random_state", seed), ("n_jobs", n_jobs)):
        if hasattr(model, name):
            setattr(model, name, value)
    return model


def _sets_scale(reducer: Recipe) -> bool:
    """Tell whether the last step that makes columns, as opposed to picking some, means their scale."""
    makers = [step for step in reducer.steps if step.entry.role not in ("rank", "select")]
    return bool(makers) and makers[-1].entry.sets_scale


def _unwrapped(pipeline: Pipeline) -> Any:
    return pipeline[0] if len(pipeline) == 1 else pipeline
