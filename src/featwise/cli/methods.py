"""``featwise methods``."""

from typing import Any

from featwise.cli import terminal
from featwise.cli.options import Json


def methods(name: str | None = None, /, *, json: Json = False) -> None:
    """List the methods that a recipe can name, or describe one.

    Example: featwise methods relieff

    Parameters
    ----------
    name
        A method's key, to see its definition and parameters.
    """
    from featwise.recipes.catalog import CATALOG, lookup
    from featwise.recipes.catalog.plugins import registered_entries

    keys = [] if name else [*CATALOG, *(entry.key for entry in registered_entries())]
    if json:
        terminal.show_json([_line(key) for key in keys] if name is None else _line(name.lower()))
    elif name is None:
        terminal.show_table(
            ["Key", "Role", "What it does"], [[e.key, e.role, e.summary] for e in map(lookup, keys)], (0, 1, 2)
        )
        terminal.note("Chain them with >, as in 'relieff(k=20) > knn'. `featwise methods KEY` tells more.")
    else:
        import inspect

        from featwise.recipes.syntax import spell_value

        entry, line = lookup(name.lower()), _line(name.lower())
        parameters = ", ".join(f"{key}={spell_value(value)}" for key, value in line["parameters"].items())
        terminal.say(f"{entry.key}({parameters})", "bold")
        terminal.say(f"\n{inspect.getdoc(entry.estimator_class)}\n")
        package = "featwise" if entry.prototype is None else entry.estimator_class.__module__
        terminal.say(f"In Python: {package}.{line['estimator']}. It {'can' if line['savable'] else 'cannot'} be saved.")
        for short, long in entry.aliases.items():
            terminal.say(f"In a recipe, {short} stands for {long}.")


def _line(key: str) -> dict[str, Any]:
    from featwise.recipes.catalog import lookup

    entry = lookup(key)
    return {
        "key": entry.key,
        "role": entry.role,
        "summary": entry.summary,
        "citation": entry.citation,
        "sparse": entry.method.keeps_sparse,
        "savable": entry.method.savable,
        "revision": entry.revision,
        "estimator": entry.estimator_class.__name__,
        "parameters": entry.defaults if entry.prototype is None else dict(filter(_is_plain, entry.defaults.items())),
    }


def _is_plain(parameter: tuple[str, object]) -> bool:
    return parameter[1] is None or isinstance(parameter[1], bool | int | float | str)
