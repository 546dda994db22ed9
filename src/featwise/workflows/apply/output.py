"""The table that ``apply`` writes."""

import pandas as pd

from featwise.cells.arrow import TEXT
from featwise.errors import listed, warn
from featwise.files.read import Dataset
from featwise.files.verbatim import copies
from featwise.methods.base import Method
from featwise.methods.prepare.codes import CodeCleaner
from featwise.table.frames import to_pandas
from featwise.table.schema import distinct
from featwise.workflows.apply.roles import Roles
from featwise.workflows.apply.steps import FittedSteps


def output_frame(
    data: Dataset, roles: Roles, fitted: FittedSteps, methods: list[Method], *, as_text: bool
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Return the pandas frame to write, and by column how many cells ``codes`` found already cleaned by the reader.

    The file's columns keep their order and new ones follow, but a target that was last stays last.
    """
    rows = fitted.rows
    targets = [] if roles.target is None else [roles.target]
    carried = roles.carried if rows.origins is not None else []
    if carried != roles.carried:
        warn(f"Left out, since rows are merged: {listed(roles.carried)}.")
    untouched = [name for name in rows.table.schema.names if name in fitted.untouched]
    copied = copies(data, [*carried, *untouched, *targets], as_text=as_text)
    respelled = _respell(copied, roles, methods)

    made = to_pandas(rows.table).drop(columns=untouched)
    if rows.weights is not None:
        made = pd.concat([made, pd.Series(rows.weights, name="weight")], axis=1)
    parts = [copied[[*carried, *untouched]].iloc[rows.origins]] if rows.origins is not None else []
    if targets:
        parts.append(rows.labels if rows.label_origins is None else copied[roles.target].iloc[rows.label_origins])
    frame = pd.concat([part.reset_index(drop=True) for part in (*parts, made)], axis=1)
    frame.columns = list(distinct(frame.columns.tolist()))  # A new column gives way to one of the file's.
    if rows.weights is not None:
        warn(f"The column {frame.columns[-1]} counts the rows that each centre stands for. Give it to --weights.")
    places = {name: j for j, name in enumerate(data.columns)}
    if roles.target == data.columns[-1]:
        places[roles.target] = len(data.columns) + 1
    return frame[sorted(frame.columns, key=lambda name: places.get(name, len(data.columns)))], respelled


def _respell(copied: pd.DataFrame, roles: Roles, methods: list[Method]) -> dict[str, int]:
    """Write the columns that ``codes`` covers as they were read, and count the cells in which that differs.

    The reader trims labels and knows the usual spellings of a gap. The step finds nothing left to do there, and a
    copy of the cells as written would bring the mess back.
    """
    cleaners = [method for method in methods if isinstance(method, CodeCleaner)]
    covered = {cleaner.schema_.names[j] for cleaner in cleaners for j in cleaner.columns_}
    table, counts = roles.table, {}
    for j, name in enumerate(table.schema.names):
        if name in covered and name in copied and (table.schema.nominal[j] or copied[name].dtype in (TEXT, object)):
            written = copied[name].astype(TEXT)
            if table.schema.nominal[j]:
                read = pd.Series(table.strings(j), written.index, TEXT)
            else:
                read = written.mask(pd.isna(table.take([j]).dense()[:, 0]))
            if count := int((read.fillna("") != written.fillna("")).sum()):
                copied[name], counts[name] = read, count
    return counts
