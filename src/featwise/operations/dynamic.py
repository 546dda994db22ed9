"""Classifiers that vote by how well each did near the row in question."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require
from featwise.table import Schema, Table

RULES = ("ds", "dv", "dvs")
_TIE = 1e-12
_NUDGE = 1e-9
_BLOCK_CELLS = 1 << 22


class LocalErrors(Operation, kind="local_errors"):
    """Each classifier's mean error over a row's nearest training rows, weighted by 1 / distance.

    ``space`` maps a row to where ``reference`` holds the training rows. ``errors[i, m]`` says whether classifier m
    was wrong about training row i, and ``weights[i]`` how much that row counts.
    """

    space: Operation
    reference: Array
    errors: Array
    weights: Array
    n_neighbors: int

    def output(self, schema: Schema) -> Schema:
        space, n = self.space.output(schema), self.weights.size
        fits = n and self.reference.shape == (n, space.width) and not space.categories
        require(fits and np.isfinite(self.reference).all(), "the stored rows do not fit their space")
        require(self.weights.ndim == 1 and np.isfinite(self.weights).all(), "the stored rows' weights are not numbers")
        require((self.weights > 0).all(), "a stored row has no weight")
        require(self.errors.ndim == 2 and len(self.errors) == n, "the stored errors do not fit the stored rows")
        require(np.isin(self.errors, (0, 1)).all(), "a stored error is not 0 or 1")
        require(isinstance(self.n_neighbors, int) and 1 <= self.n_neighbors <= n, "the neighbours are too few or many")
        return Schema(self.errors.shape[1])

    def compute(self, table: Table, n_jobs: int | None = None) -> Matrix:
        from featwise.kernels.neighbours import nearest

        queries = self.space.apply(table).dense()
        out = np.empty((len(table), self.errors.shape[1]))
        block = max(1, _BLOCK_CELLS // (self.n_neighbors * out.shape[1]))
        for start in range(0, len(table), block):
            found, squared = nearest(queries[start : start + block], self.reference, self.n_neighbors, n_jobs)
            pull = self.weights[found] / (np.sqrt(squared) + 1e-9)
            pull /= pull.sum(axis=1, keepdims=True)
            out[start : start + block] = np.einsum("ik,ikm->im", pull, self.errors[found])
        return out

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return self.space.needs(schema, np.ones(self.reference.shape[1], bool))


class DynamicVote(Operation, kind="dynamic_vote"):
    """Class scores from ``members`` by :func:`integrate`."""

    members: tuple[Operation, ...]
    local_errors: LocalErrors
    rule: str

    def output(self, schema: Schema) -> Schema:
        require(self.rule in RULES, "a vote has an unknown rule")
        require(isinstance(self.local_errors, LocalErrors), "a vote has no stored errors")
        require(self.local_errors.output(schema).width == len(self.members), "a vote lacks errors for its members")
        outputs = [member.output(schema) for member in self.members]
        require(len({output.width for output in outputs}) == 1 and outputs[0].width, "members differ in their classes")
        return outputs[0]

    def compute(self, table: Table) -> Matrix:
        return integrate([member.apply(table).dense() for member in self.members], table, self.local_errors, self.rule)

    def needs(self, schema: Schema, wanted: Array) -> Array:
        masks = (member.needs(schema, np.ones_like(wanted)) for member in self.members)
        return reduce(np.logical_or, masks, self.local_errors.needs(schema, wanted))


def integrate(
    scores: Sequence[Array], table: Table, local_errors: LocalErrors, rule: str, n_jobs: int | None = None
) -> Array:
    """Return each class's share of the votes of the members with these ``scores``. Earlier members win ties."""
    votes = np.array([member.argmax(axis=1) for member in scores])
    shares = np.zeros(scores[0].shape)
    # Where all agree, no weights can change the result, so those rows need no neighbours.
    agreed = (votes == votes[0]).all(axis=0)
    shares[agreed, votes[0, agreed]] = 1
    if not agreed.all():
        disputed = np.flatnonzero(~agreed)
        errors = local_errors.compute(table.rows(disputed), n_jobs).T
        shares[disputed] = _tally(votes[:, disputed], _vote_weights(errors, rule), scores[0].shape[1])
    return shares


def _vote_weights(errors: Array, rule: str) -> Array:
    """Return a weight for each member (first axis) and row."""
    least, most = errors.min(axis=0), errors.max(axis=0)
    if rule == "ds":
        return np.asarray(np.arange(len(errors))[:, None] == (errors <= least + _TIE).argmax(axis=0), np.float64)
    weights = np.where(errors < 1 - _TIE, 1 - errors, 0)
    if rule == "dvs":
        weights[errors > (least + most) / 2 + _TIE] = 0
    weights[0, ~weights.any(axis=0)] = 1
    return weights


def _tally(votes: Array, weights: Array, n_classes: int) -> Array:
    rows = np.arange(votes.shape[1])
    shares = np.zeros((len(rows), n_classes))
    for vote, weight in zip(votes, weights / weights.sum(axis=0), strict=True):
        shares[rows, vote] += weight
    leading = (shares[rows, votes] >= shares.max(axis=1) - _TIE) & (weights > 0)
    winner = votes[leading.argmax(axis=0), rows]
    # The largest score decides, so a class that wins a tie must be given a little more.
    tied = shares.argmax(axis=1) != winner
    shares[tied] *= 1 - _NUDGE
    shares[tied, winner[tied]] += _NUDGE
    return shares
