"""``featwise rules``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter

from featwise.cli import terminal
from featwise.cli.options import Json, KnowledgeFile
from featwise.errors import InputError, listed

if TYPE_CHECKING:
    from featwise.knowledge.rule import Rule

rules = App(name="rules", help="Read and edit the rules behind the advice.\n\nExample: featwise rules list")
Texts = Annotated[list[str] | None, Parameter(negative="")]


@rules.command(name="list")
def list_rules(*, knowledge: KnowledgeFile = None, json: Json = False) -> None:
    """List the shipped rules and your own.

    Example: featwise rules list
    """
    show_rules(list(_open(knowledge).rules), json)


@rules.command
def show(name: str, /, *, knowledge: KnowledgeFile = None, json: Json = False) -> None:
    """Explain a rule and its evidence.

    Example: featwise rules show categorical-data
    """
    from featwise.measures.vocabulary import MEASURES

    rule = _open(knowledge).rule(name)
    if json:
        terminal.show_json(_described(rule))
        return
    terminal.say(rule.statement, "bold")
    lines = [rule.why, *(f"{c.measure}: {MEASURES[c.measure].meaning}" for c in rule.when)]
    lines += [f"Provenance: {rule.provenance}. {rule.source}".strip()]
    lines += [f"Status: {rule.status}; confidence {rule.confidence:.2f}; weight {rule.weight:g}."]
    lines += [
        f"{what} {len(names)} real tables: {listed(names, 12)}"
        for what, names in (("Held on", rule.won), ("Failed on", rule.lost))
        if names
    ]
    terminal.bullets(filter(None, lines))


@rules.command
def add(
    name: str,
    /,
    *,
    when: Texts = None,
    prefer: Texts = None,
    over: Annotated[Texts, Parameter(name=["--over", "--avoid"])] = None,
    why: str = "",
    weight: float = 2.0,
    knowledge: KnowledgeFile = None,
) -> None:
    """Add a rule of your own.

    Example: featwise rules add genes --when "features > 1000" --prefer "mrmr(k=30) > svm"

    Parameters
    ----------
    name
        The rule's id: one word.
    when
        A condition on a measure of `featwise profile`. Repeat for more; all must hold.
    prefer
        A recipe, or steps without a classifier. It always joins the race.
    over
        What it is preferred to. Without --prefer, this is kept out of the race.
    why
        Your reason.
    weight
        How much it counts.
    """
    from featwise.knowledge.rule import Rule

    if name in {rule.id for rule in _open(knowledge).rules}:
        raise InputError(f"There is already a rule {name}. Choose another id, or remove that one first.")
    rule = Rule.from_dict(
        {"id": name, "when": when or [], "prefer": prefer or [], "over": over or [], "why": why, "weight": weight}
    )
    _store(knowledge).put_rules([rule])
    terminal.say(f"Added {name}. {rule.statement}.")


@rules.command
def weight(name: str, value: float, /, *, knowledge: KnowledgeFile = None) -> None:
    """Set how much a rule counts; 0 switches it off. Above 1, a shipped rule steers as yours do.

    Example: featwise rules weight categorical-data 3
    """
    from dataclasses import replace

    _store(knowledge).put_rules([replace(_open(knowledge).rule(name), weight=value)])
    terminal.say(f"{name} now weighs {value:g}.")


@rules.command
def remove(name: str, /, *, knowledge: KnowledgeFile = None) -> None:
    """Remove a rule. A shipped one is hidden from you only.

    Example: featwise rules remove genes
    """
    _store(knowledge).put_rules([], [_open(knowledge).rule(name).id])
    terminal.say(f"Removed {name}.")


@rules.command
def export(
    out: Annotated[Path | None, Parameter(name=["--out", "-o"])] = None, *, knowledge: KnowledgeFile = None
) -> None:
    """Write the rules as TOML, to a file or to standard output.

    Example: featwise rules export rules.toml
    """
    from featwise.atomic import replacing
    from featwise.files.write import check_output
    from featwise.knowledge.rule import rules_to_text

    check_output(out, _store(knowledge).path)
    text = rules_to_text(_open(knowledge).rules)
    if out is None or out == Path("-"):
        print(text, end="")
        return
    with replacing(out) as draft:
        draft.write_text(text, "utf-8")


@rules.command(name="import")
def import_rules(file: Path, /, *, knowledge: KnowledgeFile = None) -> None:
    """Read rules from TOML. Each replaces the rule of the same id; if one is wrong, none is taken.

    Example: featwise rules import rules.toml
    """
    from featwise.knowledge.rule import MAX_TEXT_BYTES, rules_from_text

    with file.open("rb") as stream:
        given = rules_from_text(stream.read(MAX_TEXT_BYTES + 1))
    known = _open(knowledge).rules
    changed = [rule for rule in given if rule not in known]
    _store(knowledge).put_rules(changed)
    terminal.say(f"Imported {len(changed)} new or changed rule(s) of {len(given)}.")


def show_rules(found: "list[Rule]", json: bool) -> None:
    if json:
        terminal.show_json([_described(rule) for rule in found])
        return
    for rule in found:
        record = f"held on {len(rule.won)}, failed on {len(rule.lost)}, confidence {rule.confidence:.2f}"
        terminal.say(f"{rule.id}: {rule.status} ({record}), weight {rule.weight:g}", "bold")
        terminal.bullets([rule.statement])


def _described(rule: "Rule") -> dict[str, Any]:
    derived = {"statement": rule.statement, "status": rule.status, "confidence": rule.confidence}
    return {**rule.as_dict(), **derived, "wins": len(rule.won), "losses": len(rule.lost)}


def _open(path: Path | None) -> Any:
    from featwise.knowledge.base import Knowledge

    return Knowledge.open(path)


def _store(path: Path | None) -> Any:
    from featwise.knowledge.store import Store

    return Store(path)
