"""Advice and comparisons as the terminal shows them."""

from featwise.advisor.results import Advice, Candidate
from featwise.cli import terminal
from featwise.errors import listed
from featwise.workflows.compare import Compared, Comparison

_SHOWN_CANDIDATES = 6
_SHOWN_FEATURES = 20


def show_advice(advice: Advice) -> None:
    data, best = advice.data, advice.best
    classes = listed((f"{label} ({count:,})" for label, count in data.classes.items()), 6)
    terminal.say(f"{data.rows:,} rows, {data.features:,} feature{'s' * (data.features != 1)}; classes: {classes}")
    if data.left_out:
        terminal.say("Left out: " + listed(f"{name} ({why})" for name, why in data.left_out.items()))
    for decision in advice.screening:
        if decision.kind == "identifier":  # The others are among the warnings.
            terminal.say(decision.text)

    metric = advice.evidence.metric.title
    label = f"Predicted {metric}" if advice.estimate == "predicted" else metric[0].upper() + metric[1:]
    terminal.say()
    terminal.say(f"Best recipe: {advice.title_of(best.recipe)}", "bold")
    if advice.blend:
        members = [[f"{member.weight:.2f}", member.recipe, f"{member.score:z.3f}"] for member in advice.blend]
        terminal.show_table(["Weight", "Member", "CV score"], members, (1,))
        terminal.say(f"Best single recipe: {advice.best_single} (--prefer simple)")
        terminal.say()
    context = f"90% interval {span(best.interval)}; chance {advice.chance:z.3f}"
    lower = "; lower is better" * (advice.evidence.metric.sign < 0)
    terminal.say(f"{label}: {best.score:z.3f} ({context}{lower})", "bold")
    _show_alternatives(advice, "bold")
    if advice.threshold:
        terminal.say(f"{advice.threshold.statement(len(data.classes))} (predict --threshold).")
    for warning in advice.warnings:
        terminal.say(f"Warning: {warning}", "yellow")

    terminal.say()
    scored = [candidate for candidate in advice.candidates if candidate.status in ("finished", "predicted")]
    marked = {best.recipe, advice.best_single, advice.no_reduction and advice.no_reduction.recipe}
    shown = [c for i, c in enumerate(scored) if i < _SHOWN_CANDIDATES or c.recipe in marked]
    heading = "Predicted" if advice.estimate == "predicted" else "CV score"
    terminal.show_table(
        ["", "Recipe", heading, "Features"],
        [["*" * (c.recipe == best.recipe), advice.title_of(c.recipe), *_cells(c)] for c in shown],
        (1,),
    )
    if counts := advice.feature_counts:
        terminal.say()
        terminal.say("Score by number of features: " + ", ".join(f"{c.n_features:.0f}: {c.score:z.3f}" for c in counts))

    terminal.say()
    terminal.say("Why", "bold")
    terminal.bullets(advice.reasons)
    terminal.say()
    terminal.say(f"Features used ({len(best.features_used):,} of {data.features:,})", "bold")
    terminal.say(_features(advice))


def show_comparison(comparison: Comparison) -> None:
    if left_out := comparison.data.left_out:
        terminal.note("Left out: " + ", ".join(f"{name} ({why})" for name, why in left_out.items()))
    for text in dict.fromkeys([*(decision.text for decision in comparison.screening), *comparison.warnings]):
        terminal.note(text)
    scored = [candidate for candidate in comparison.candidates if isinstance(candidate, Compared)]
    rows = [[c.recipe, f"{c.score:z.3f}", span(c.interval), _behind(c), f"{c.n_features:,.0f}"] for c in scored]
    terminal.show_table(["Recipe", "Score", "90% interval", "Behind by", "Features"], rows)
    for candidate in comparison.candidates:
        if candidate.error:
            terminal.say(f"{candidate.recipe} failed: {candidate.error}", "yellow")
    best, summary = comparison.best, f"Scores are {comparison.metric.replace('_', ' ')}."
    if len(scored) > 1:
        summary += f" Allowing for the choice, expect {best.score:z.3f} ({span(best.interval)}) from {best.recipe}."
    terminal.say(f"\n{summary}")
    _show_alternatives(comparison)


def _show_alternatives(result: Advice | Comparison, style: str | None = None) -> None:
    for lead, other in (("Without", result.without_suspects), ("For known values of", result.if_independent)):
        if other:
            terminal.say(f"{lead} {listed(other.columns, 4)}: {other.score:z.3f} ({span(other.interval)})", style)


def _behind(candidate: Compared) -> str:
    if candidate.misses_floor:
        return "misses the floor"
    return (
        f"{candidate.behind:.3f} ± {candidate.behind_error:.3f}" if candidate.behind_error or candidate.behind else ""
    )


def span(interval: tuple[float, float] | None) -> str:
    return "" if interval is None else f"{interval[0]:z.3f} to {interval[1]:z.3f}"


def _cells(candidate: Candidate) -> list[str]:
    return [f"{candidate.score:z.3f}", f"{candidate.n_features:,.0f}"]


def _features(advice: Advice) -> str:
    """List the steadiest features first, with the share of the folds for those that not every fold chose."""
    shares = sorted(advice.stability.items(), key=lambda item: -item[1])
    return listed((name if share == 1 else f"{name} ({share:.0%} of folds)" for name, share in shares), _SHOWN_FEATURES)
