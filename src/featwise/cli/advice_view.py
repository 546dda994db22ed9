"""Advice as the terminal shows it."""

from featwise.advisor.advice import Advice, Candidate
from featwise.cli import terminal
from featwise.errors import listed

_SHOWN_CANDIDATES = 6
_SHOWN_FEATURES = 20


def show_advice(advice: Advice) -> None:
    data, best = advice.data, advice.best
    classes = listed((f"{label} ({count:,})" for label, count in data.classes.items()), 6)
    terminal.say(f"{data.rows:,} rows, {data.features:,} features; classes: {classes}")
    if data.left_out:
        terminal.say("Left out: " + listed(f"{name} ({why})" for name, why in data.left_out.items()))
    for decision in advice.screening:
        if decision.kind == "identifier":  # The others are among the warnings.
            terminal.say(decision.text)

    metric = advice.metric.replace("_", " ")
    terminal.say()
    terminal.say(f"Best recipe: {best.recipe}", "bold")
    label = (
        f"Predicted {metric}"
        if advice.estimate == "predicted"
        else metric.upper()
        if len(metric) < 4
        else metric.capitalize()
    )
    terminal.say(f"{label}: {best.score:.3f} (90% interval {span(best.interval)}; chance {advice.chance:.3f})", "bold")
    if without := advice.without_suspects:
        terminal.say(f"Without {listed(without.columns, 4)}: {without.score:.3f} ({span(without.interval)})", "bold")
    if other := advice.if_independent:
        terminal.say(f"For known values of {listed(other.columns)}: {other.score:.3f} ({span(other.interval)})", "bold")
    for warning in advice.warnings:
        terminal.say(f"Warning: {warning}", "yellow")

    terminal.say()
    scored = [candidate for candidate in advice.candidates if candidate.status in ("finished", "predicted")]
    marked = {best.recipe, advice.best_single, advice.no_reduction and advice.no_reduction.recipe}
    shown = [c for i, c in enumerate(scored) if i < _SHOWN_CANDIDATES or c.recipe in marked]
    heading = "Predicted" if advice.estimate == "predicted" else "CV score"
    terminal.show_table(
        ["", "Recipe", heading, "Features"], [["*" * (c.recipe == best.recipe), *_cells(c)] for c in shown], (1,)
    )
    if counts := advice.feature_counts:
        terminal.say()
        terminal.say("Score by number of features: " + ", ".join(f"{c.n_features:.0f}: {c.score:.3f}" for c in counts))

    terminal.say()
    terminal.say("Why", "bold")
    terminal.bullets(advice.reasons)
    terminal.say()
    terminal.say(f"Features used ({len(best.features_used):,} of {data.features:,})", "bold")
    terminal.say(_features(advice))


def span(interval: tuple[float, float] | None) -> str:
    return "" if interval is None else f"{interval[0]:.3f} to {interval[1]:.3f}"


def _cells(candidate: Candidate) -> list[str]:
    return [candidate.recipe, f"{candidate.score:.3f}", f"{candidate.n_features:,.0f}"]


def _features(advice: Advice) -> str:
    """List the steadiest features first, with the share of the folds for those that not every fold chose."""
    shares = sorted(advice.stability.items(), key=lambda item: -item[1])
    return listed((name if share == 1 else f"{name} ({share:.0%} of folds)" for name, share in shares), _SHOWN_FEATURES)
