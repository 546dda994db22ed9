"""Trying recipes on tables, and recording each result as a fact."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from warnings import catch_warnings

from featwise.errors import InputError, warn
from featwise.evaluation.sampling import sample_rows
from featwise.evaluation.task import make_folds
from featwise.knowledge.facts import Fact, Profiled, fingerprint, signature
from featwise.knowledge.store import Store
from featwise.lab.outcomes import outcomes
from featwise.measures.profile import REVISION, measure
from featwise.recipes.recipe import Recipe
from featwise.screening import screen
from featwise.table import Labelled
from featwise.trials.cluster import ClusterLost
from featwise.trials.cross_validation import CrossValidator, Trial
from featwise.trials.race import Progress
from featwise.trials.workers import Workers

MAX_ROWS = 1500
N_FOLDS = 3


@dataclass(frozen=True)
class LabTable:
    """A table for the lab, with what is stored about where it came from."""

    name: str
    data: Labelled
    family: str
    synthetic: bool = False
    credit: str = ""


@dataclass
class Tally:
    """How many facts were recorded, how many of these are failures, and how many were there already."""

    recorded: int = 0
    failed: int = 0
    known: int = 0


@dataclass(frozen=True)
class Lab:
    """Cross-validates recipes on at most ``max_rows`` rows of each table, skipping what ``store`` already holds."""

    store: Store
    recipes: Sequence[Recipe]
    workers: Workers
    max_rows: int = MAX_ROWS
    n_folds: int = N_FOLDS
    seed: int = 0
    progress: Progress | None = None

    def run(self, tables: Iterable[LabTable]) -> Tally:
        tally, profiled = Tally(), {table.fingerprint for table in self.store.tables() if table.revision == REVISION}
        lacking: set[str] = set()
        for table in tables:
            try:
                data = self._sample(table.data)
            except InputError as error:
                warn(f"Skipped {table.name}: {str(error).split('. ')[0]}.")
                continue
            key = fingerprint(data)
            with catch_warnings(action="ignore"):
                if key not in profiled:
                    measures = measure(data, self.seed, local=True).measures
                    about = table.name, table.family, table.synthetic, signature(data), table.credit
                    self.store.add_table(Profiled(key, *about, measures, REVISION))
                try:
                    errors = self._try_recipes(table.name, key, data, tally)
                except ClusterLost as error:
                    kept = f" The {tally.recorded:,} results so far are recorded, and a rerun does only the rest."
                    raise ClusterLost(f"{error}{kept if tally.recorded else ''}") from error
            for message in sorted(errors - lacking):
                warn(f"Some recipes were skipped. {message}")
            lacking |= errors
        return tally

    def _sample(self, data: Labelled) -> Labelled:
        data = data.rows(sample_rows(data.y, self.max_rows, self.seed)[0])
        return screen(Labelled(data.table, data.y, data.classes)).grouped()

    def _try_recipes(self, name: str, key: str, data: Labelled, tally: Tally) -> set[str]:
        """Record the facts that are missing. Return the errors about missing libraries, which are no facts."""
        protocol = f"{self.n_folds}-fold"
        known = {
            (f.recipe, f.revisions) for f in self.store.facts(key) if (f.protocol, f.seed) == (protocol, self.seed)
        }
        recipes = [recipe for recipe in dict.fromkeys(self.recipes) if (str(recipe), recipe.revisions) not in known]
        tally.known += len(set(self.recipes)) - len(recipes)
        validator = CrossValidator(data, make_folds(data, self.n_folds, self.seed), self.seed)
        folds = range(len(validator.folds))
        finished: dict[Recipe, list[Trial]] = {}
        try:
            with closing(self.workers.run(validator, [(f, recipe) for recipe in recipes for f in folds])) as results:
                for done, recipe in enumerate(recipes, 1):
                    finished[recipe] = list(islice(results, len(folds)))
                    if self.progress:
                        self.progress(name, done, len(recipes))
        finally:  # What finished before an interrupt or the loss of a cluster is kept.
            lacking = {recipe: t.error for recipe, trials in finished.items() for t in trials if t.lacks_library}
            errors = {recipe: t.error for recipe, trials in finished.items() for t in trials[::-1] if t.error}
            found = outcomes(validator, {recipe: trials for recipe, trials in finished.items() if recipe not in errors})
            facts = [
                Fact(key, str(r), protocol, self.seed, r.revisions, *found.get(r, ({}, ())), errors.get(r))
                for r in finished
                if r not in lacking
            ]
            self.store.add_facts(facts)
            tally.recorded += len(facts)
            tally.failed += len(errors) - len(lacking)
        return set(map(str, lacking.values()))
