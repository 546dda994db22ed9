"""``featwise compare``."""

from typing import Annotated

from cyclopts import Parameter

from featwise.cli import terminal
from featwise.cli.options import Costs, Jobs, Json, Scheduler, Seed, parse_costs
from featwise.cli.reading import File, Reading
from featwise.cli.roles import Roles
from featwise.workflows.reading import read_all


def compare(
    file: File,
    /,
    *recipes: Annotated[str, Parameter(required=True)],
    metric: str = "balanced_accuracy",
    positive: str | None = None,
    floor: float | None = None,
    cost: Costs = None,
    folds: int | None = None,
    roles: Roles | None = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    reading: Reading | None = None,
) -> None:
    """Cross-validate recipes on the same folds, with every step fitted inside each fold.

    Example: featwise compare wine.csv "knn" "par > knn" "relieff(k=5) > knn"

    Parameters
    ----------
    recipes
        Recipes that end in a classifier. `featwise methods` lists the steps.
    metric
        One of those that `featwise advise` takes.
    positive
        The class of interest. The default is the rarest.
    floor
        With sensitivity, the least specificity, and the other way round.
    folds
        Number of folds. The default is 5, twice over on a small table.
    """
    from featwise.advisor.settings import Settings
    from featwise.cli.advice_view import show_comparison
    from featwise.recipes.recipe import parse_classifying
    from featwise.workflows.advise import training_set
    from featwise.workflows.compare import compare_recipes

    parsed = [parse_classifying(text) for text in recipes]
    found = read_all(file, reading or Reading())
    with terminal.progress() as progress:
        settings = Settings(
            metric=metric,
            positive=positive,
            floor=floor,
            cost=parse_costs(cost),
            cv=folds,
            random_state=seed,
            n_jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
        comparison = compare_recipes(parsed, (roles or Roles()).applied(settings, found), training_set(found))
    if json:
        terminal.show_json(comparison.to_dict())
    else:
        show_comparison(comparison)
