"""``featwise advise``."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from featwise.cli import terminal
from featwise.cli.options import Costs, Jobs, Json, KnowledgeFile, Scheduler, Seed, parse_costs
from featwise.cli.reading import File, Reading
from featwise.cli.roles import Roles
from featwise.workflows.reading import features_named, read_all

_GOAL = Parameter(group=Group("What to aim for", sort_key=-2), negative="")
_OUTPUTS = ("model.featwise", "report.html", "advice.json")


def advise(
    file: File,
    *,
    out: Annotated[Path | None, Parameter(name=["--out", "-o"])] = None,
    metric: Annotated[str, _GOAL] = "balanced_accuracy",
    positive: Annotated[str | None, _GOAL] = None,
    floor: Annotated[float | None, _GOAL] = None,
    cost: Annotated[Costs, _GOAL] = None,
    classifier: Annotated[str | None, _GOAL] = None,
    candidate: Annotated[list[str] | None, _GOAL] = None,
    prefer: Annotated[Literal["accuracy", "simple", "small", "fast"], _GOAL] = "accuracy",
    max_features: Annotated[int | None, _GOAL] = None,
    keep: Annotated[list[str] | None, _GOAL] = None,
    budget: Annotated[float | None, _GOAL] = None,
    instant: Annotated[bool, _GOAL] = False,
    roles: Roles | None = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    knowledge: KnowledgeFile = None,
    json: Json = False,
    reading: Reading | None = None,
) -> None:
    """Find the features and classifier that suit a table, with an honest score and a model.

    Example: featwise advise churn.csv --target Churn --out out

    Parameters
    ----------
    out
        Folder for model.featwise, report.html and advice.json. Without it nothing is written.
    metric
        balanced_accuracy, accuracy, auc, average_precision, f1, mcc, log_loss, sensitivity, specificity, or the name of
        a scikit-learn scorer.
    positive
        The class of interest. The default is the rarest.
    floor
        With sensitivity, the least specificity, and the other way round. The default is 0.9.
    classifier
        Use only knn, bayes, tree, logistic, lda, svm, kernel, forest or boosting. Parameters, as in knn(k=5), stay.
    candidate
        A recipe of your own, to race beside the shortlist. Repeat for more.
    prefer
        The best blend, the best single recipe, or the fewest columns or the quickest fit within one standard error.
    max_features
        The most input columns that the model may need.
    keep
        A column that is never left out or selected away. Repeat for more.
    budget
        Seconds for the search. The final fit comes on top.
    instant
        Fit what past experiments predict, with no race. The score is then mostly a prediction too.
    """
    from featwise.atomic import located
    from featwise.errors import InputError
    from featwise.files.write import check_output

    if out is not None and located(out).is_file():
        raise InputError(f"--out names a folder, and {out} is a file.")
    paths = [] if out is None else [out / name for name in _OUTPUTS]
    for path in paths:
        check_output(path, file, knowledge)
    found = read_all(file, reading or Reading())

    from featwise.advisor import run
    from featwise.advisor.settings import Settings
    from featwise.cli.advice_view import show_advice
    from featwise.workflows.advise import check_savable, training_set, write_advice

    with terminal.progress() as progress:
        settings = Settings(
            metric=metric,
            positive=positive,
            floor=floor,
            cost=parse_costs(cost),
            classifier=classifier,
            candidates=candidate,
            prefer=prefer,
            max_features=max_features,
            budget=budget,
            instant=instant,
            keep=features_named(found, keep or []),
            knowledge=knowledge,
            scheduler=scheduler,
            progress=progress,
            n_jobs=jobs,
            random_state=seed,
        )
        if paths:
            check_savable([*(candidate or ()), *filter(None, [classifier])])
        advice, fitted = run.advise((roles or Roles()).applied(settings, found), training_set(found))
        if paths:
            progress("Writing the model and the report", 0, 1)
            write_advice(paths, advice, fitted, file, reading or Reading())
    if json:
        terminal.show_json(advice.to_dict())
    else:
        show_advice(advice)
    if paths:
        terminal.note(f"Wrote {', '.join(map(str, paths))}.")
