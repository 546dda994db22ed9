"""``featwise compare``."""

from typing import Annotated

from cyclopts import Parameter

from featwise.cli import terminal
from featwise.cli.options import Jobs, Json, Scheduler, Seed
from featwise.cli.reading import File, Reading, read_all
from featwise.cli.roles import Roles, with_ignored
from featwise.errors import listed


def compare(
    file: File,
    /,
    *recipes: Annotated[str, Parameter(required=True)],
    metric: str = "balanced_accuracy",
    positive: str | None = None,
    floor: float | None = None,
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
    from featwise.advisor.advisor import Advisor
    from featwise.advisor.comparing import compare_recipes, parse_classifying
    from featwise.cli.advice_view import span

    parsed = parse_classifying(recipes)
    found = read_all(file, reading or Reading())
    related = (roles or Roles()).parameters(found)
    with terminal.progress() as progress:
        settings = Advisor(metric=metric, positive=positive, floor=floor, cv=folds, **related)
        settings.set_params(random_state=seed, n_jobs=jobs, scheduler=scheduler, progress=progress)
        result = compare_recipes(settings, parsed, found.table, found.y, found.weights)
    result["data"]["left_out"] = with_ignored(found, result["data"]["left_out"])
    reported = {row["recipe"] for row in result["candidates"]}
    if unfinished := [recipe for recipe in parsed if str(recipe) not in reported]:
        result["warnings"].append(f"Not scored, since too few of their trials had finished: {listed(unfinished)}.")
    if json:
        terminal.show_json(result)
        return
    if left_out := result["data"]["left_out"]:
        terminal.note("Left out: " + ", ".join(f"{name} ({why})" for name, why in left_out.items()))
    texts = [decision["text"] for decision in result["screening"]]
    for warning in dict.fromkeys([*texts, *result["warnings"]]):
        terminal.note(warning)
    scored = [row for row in result["candidates"] if not row["error"]]
    rows = [
        [row["recipe"], f"{row['score']:.3f}", span(row["interval"]), _behind(row), f"{row['n_features']:,.0f}"]
        for row in scored
    ]
    terminal.show_table(["Recipe", "Score", "90% interval", "Behind by", "Features"], rows)
    for row in result["candidates"]:
        if row["error"]:
            terminal.say(f"{row['recipe']} failed: {row['error']}", "yellow")
    best = result["best"]
    allowing = f"Allowing for the choice, expect {best['score']:.3f} ({span(best['interval'])}) from {best['recipe']}."
    terminal.say(f"\nScores are {result['metric'].replace('_', ' ')}. {allowing if len(scored) > 1 else ''}".rstrip())
    for key, lead in (("without_suspects", "Without"), ("if_independent", "For known values of")):
        if other := result[key]:
            terminal.say(f"{lead} {listed(other['columns'], 4)}: {other['score']:.3f} ({span(other['interval'])})")


def _behind(row: dict[str, float]) -> str:
    return f"{row['behind']:.3f} ± {row['behind_error']:.3f}" if row["behind_error"] or row["behind"] else ""
