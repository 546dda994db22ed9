"""From a recipe to scikit-learn estimators."""

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from featwise.methods.base import TableEstimator
from featwise.methods.external import seeded, unfitted_copy
from featwise.methods.learn.encoded import DistanceClassifier
from featwise.methods.prepare.identity import NoReduction
from featwise.methods.training import Staged
from featwise.recipes.catalog import NO_STEP
from featwise.recipes.recipe import Recipe, Step
from featwise.table.schema import distinct


def build(recipe: Recipe | str, seed: int = 0, n_jobs: int | None = None) -> Pipeline:
    """Return a recipe as an unfitted pipeline.

    Where a step drops or merges training rows, it and the steps after it become one ``Staged`` classifier.

    >>> from featwise import build
    >>> build("anova(k=2) > knn(k=5)")
    Pipeline(steps=[('anova', ANOVA(n_features_to_select=2)),
                    ('knn', KNN(n_neighbors=5))])
    """
    recipe = Recipe.parse(recipe)
    names = distinct([step.key for step in recipe.steps])
    steps = list(zip(names, estimators(recipe, seed, n_jobs), strict=True))
    for i in reversed(range(len(steps) - 1)):
        if recipe.classifies and steps[i][1].changes_rows:
            steps[i:] = [(names[i], Staged(steps[i][1], _unwrapped(Pipeline(steps[i + 1 :]))))]
    return Pipeline(steps or [(NO_STEP, NoReduction())])


def estimators(recipe: Recipe, seed: int = 0, n_jobs: int | None = None) -> list[BaseEstimator]:
    """Return one unfitted estimator for each of a recipe's steps."""
    built = [_estimator(step, seed, n_jobs) for step in recipe.steps]
    if built and isinstance(built[-1], DistanceClassifier) and _sets_scale(recipe.reducer):
        built[-1].scale = False
    return built


def _estimator(step: Step, seed: int, n_jobs: int | None) -> TableEstimator:
    entry = step.entry
    parameters = {entry.aliases.get(name, name): value for name, value in step.parameters.items()}
    if entry.prototype is not None:  # A seed or a number of threads that the user gave it stands.
        model = seeded(unfitted_copy(entry.prototype).set_params(**parameters), seed)
        return model if isinstance(model, TableEstimator) else entry.method(model)
    if entry.nested and step.nested:
        nested = [_unwrapped(build(recipe, seed, n_jobs)) for recipe in step.nested]
        parameters[entry.nested] = nested if entry.nested == "estimators" else nested[0]
    method = entry.method(**parameters)
    for name, value in (("random_state", seed), ("n_jobs", n_jobs)):
        if hasattr(method, name):
            setattr(method, name, value)
    return method


def _sets_scale(reducer: Recipe) -> bool:
    """Tell whether the last step that makes columns, as opposed to picking some, means their scale."""
    makers = [step for step in reducer.steps if step.entry.role not in ("rank", "select")]
    return bool(makers) and makers[-1].entry.method.sets_scale


def _unwrapped(pipeline: Pipeline) -> BaseEstimator:
    return pipeline[0] if len(pipeline) == 1 else pipeline
