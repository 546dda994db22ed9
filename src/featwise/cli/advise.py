"""``featwise advise``."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from featwise.cli import terminal
from featwise.cli.options import Jobs, Json, KnowledgeFile, Scheduler, Seed
from featwise.cli.reading import File, Reading, read_all
from featwise.cli.roles import Roles, features_named, with_ignored

_GOAL = Parameter(group=Group("What to aim for", sort_key=-2), negative="")
_OUTPUTS = ("model.featwise", "report.html", "advice.json")


def advise(
    file: File,
    *,
    out: Annotated[Path | None, Parameter(name=["--out", "-o"])] = None,
    metric: Annotated[str, _GOAL] = "balanced_accuracy",
    positive: Annotated[str | None, _GOAL] = None,
    floor: Annotated[float | None, _GOAL] = None,
    classifier: Annotated[str | None, _GOAL] = None,
    prefer: Annotated[Literal["accuracy", "small", "fast"], _GOAL] = "accuracy",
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
        balanced_accuracy, accuracy, auc, average_precision, f1, mcc, log_loss, sensitivity or specificity.
    positive
        The class of interest. The default is the rarest.
    floor
        With sensitivity, the least specificity, and the other way round. The default is 0.9.
    classifier
        Use only knn, bayes, tree, logistic, lda, svm, forest or boosting. Parameters, as in knn(k=5), are not tuned.
    prefer
        The best score, or the fewest columns or the quickest fit within one standard error of it.
    max_features
        The most input columns that the model may need.
    keep
        A column that is never left out or selected away. Repeat for more.
    budget
        Seconds for the search. The final fit comes on top.
    instant
        Recommend from past experiments alone, with no race. The score is then a prediction.
    """
    from dataclasses import replace

    from featwise.atomic import located, replacing
    from featwise.errors import InputError
    from featwise.files.write import check_output

    if out is not None and located(out).is_file():
        raise InputError(f"--out names a folder, and {out} is a file.")
    for name in _OUTPUTS if out else ():
        check_output(Path(out or "", name), file, knowledge)
    found = read_all(file, reading or Reading())

    from featwise.advisor.advisor import Advisor
    from featwise.cli.advice_view import show_advice

    related = (roles or Roles()).parameters(found)
    with terminal.progress() as progress:
        advisor = Advisor(
            metric=metric,
            positive=positive,
            floor=floor,
            classifier=classifier,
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
            **related,
        ).fit(found.table, found.y, found.weights)
        data = advisor.advice_.data
        advice = replace(advisor.advice_, data=replace(data, left_out=with_ignored(found, data.left_out)))
        if out is not None:
            from contextlib import ExitStack

            from featwise.report.page import report_html

            progress("Writing the model and the report", 0, 1)
            advisor.model_.about["file"] = found.remembered
            with ExitStack() as stack:  # None of the three is replaced until all are written.
                model, report, summary = (stack.enter_context(replacing(out / name)) for name in _OUTPUTS)
                advisor.save(model)
                report.write_text(report_html(advice, file, reading or Reading()), "utf-8")
                summary.write_text(terminal.to_json(advice.to_dict()) + "\n", "utf-8")
    if json:
        terminal.show_json(advice.to_dict())
    else:
        show_advice(advice)
    if out is not None:
        terminal.note(f"Wrote {', '.join(str(out / name) for name in _OUTPUTS)}.")
