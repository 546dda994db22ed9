"""Catalog lines: filters that weigh columns against each other."""

from featwise.recipes.catalog.entry import COUNT, Entry


def _filter(key: str, path: str, summary: str, citation: str, **grid: tuple[object, ...]) -> Entry:
    return Entry(key, f"select.{path}", "select", summary, citation=citation, aliases=COUNT)


ENTRIES: list[Entry] = [
    _filter("cfs", "cfs:CFS", "The subset that relates most to the class and least to itself.", "Hall 1998"),
    _filter("mrmr", "mrmr:MRMR", "Add the most relevant, least redundant feature in turn.", "Peng, Long and Ding 2005"),
    _filter(
        "jmi",
        "conditional:JMI",
        "Add the feature that tells most when paired with each chosen one.",
        "Yang and Moody 1999",
    ),
    _filter("cmim", "conditional:CMIM", "Add the feature that no chosen one makes useless.", "Fleuret 2004"),
    _filter("fcbf", "fcbf:FCBF", "Drop each feature that a better one covers.", "Yu and Liu 2003"),
]
