"""The user's own knowledge: one SQLite file."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from featwise.errors import InputError, warn
from featwise.knowledge.facts import Fact, Profiled
from featwise.knowledge.rule import Rule

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"fwis")
_WAIT_SECONDS = 60
_SCHEMA = (
    """CREATE TABLE tables (fingerprint TEXT PRIMARY KEY, name TEXT NOT NULL, family TEXT NOT NULL,
    synthetic INTEGER NOT NULL, signature TEXT NOT NULL, credit TEXT NOT NULL, measures TEXT NOT NULL,
    revision INTEGER NOT NULL)""",
    """CREATE TABLE facts (fingerprint TEXT NOT NULL, recipe TEXT NOT NULL, protocol TEXT NOT NULL,
    seed INTEGER NOT NULL, revisions TEXT NOT NULL, outcomes TEXT NOT NULL, folds TEXT NOT NULL, error TEXT,
    PRIMARY KEY (fingerprint, recipe, protocol, seed, revisions))""",
    # A row without a body hides the shipped rule of that id.
    "CREATE TABLE rules (id TEXT PRIMARY KEY, body TEXT)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)


class Store:
    """The file at ``path``, or else at ``FEATWISE_KNOWLEDGE``, or else in the user's data folder.

    It is made by the first write. Each write is one transaction, so it survives a kill and other writers.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(
            path or os.environ.get("FEATWISE_KNOWLEDGE") or user_data_path("featwise") / "knowledge.sqlite"
        )

    def tables(self) -> list[Profiled]:
        rows = self._read("SELECT * FROM tables ORDER BY name, fingerprint")
        return [Profiled(a, b, c, bool(d), e, f, json.loads(g), h) for a, b, c, d, e, f, g, h in rows]

    def facts(self, fingerprint: str | None = None) -> list[Fact]:
        """Return the facts about one table, or about all."""
        rows = self._read(
            f"SELECT * FROM facts {'WHERE fingerprint = ?' if fingerprint else ''}", *filter(None, [fingerprint])
        )
        return [Fact(a, b, c, d, e, json.loads(f), tuple(json.loads(g)), error) for a, b, c, d, e, f, g, error in rows]

    def rules(self) -> dict[str, Rule | None]:
        """Return the user's rules by id, with ``None`` for a shipped rule that they removed."""
        rows = self._read("SELECT id, body FROM rules ORDER BY rowid")
        rules = {}
        for name, body in rows:
            try:
                rules[name] = None if body is None else Rule.from_dict(json.loads(body))
            except InputError as error:  # It may name a method that only another program registers.
                warn(f"The rule {name} is set aside. {error}")
        return rules

    def add_table(self, table: Profiled) -> None:
        self._write("REPLACE INTO tables VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [_row(table)])

    def add_facts(self, facts: Iterable[Fact]) -> None:
        self._write("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(_row, facts))

    def put_rules(self, rules: Iterable[Rule], removed: Iterable[str] = ()) -> None:
        rows = [*((name, None) for name in removed), *((rule.id, json.dumps(rule.as_dict())) for rule in rules)]
        self._write("INSERT INTO rules VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body", rows)

    def _read(self, query: str, *parameters: Any) -> list[Any]:
        if not self.path.exists():
            return []
        with self._transaction("BEGIN") as connection:
            return connection.execute(query, parameters).fetchall() if self._is_set_up(connection) else []

    def _write(self, statement: str, rows: Iterable[Any]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction("BEGIN IMMEDIATE") as connection:
            for definition in () if self._is_set_up(connection) else _SCHEMA:
                connection.execute(definition)
            connection.executemany(statement, rows)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
            with closing(connection), connection:
                connection.execute(begin)
                yield connection
        except sqlite3.Error as error:
            raise InputError(f"Cannot use {self.path} as a knowledge base: {error}. Name another file.") from error

    def _is_set_up(self, connection: sqlite3.Connection) -> bool:
        queries = "SELECT count(*) FROM sqlite_master", "PRAGMA application_id", "PRAGMA user_version"
        objects, application, version = (connection.execute(query).fetchone()[0] for query in queries)
        if objects and application != _APPLICATION_ID:
            raise InputError(f"{self.path} is some other program's database. Name another file.")
        if version > VERSION:
            raise InputError(
                f"{self.path} has the newer format {version}; this featwise reads {VERSION}. Upgrade featwise."
            )
        return bool(objects)


def _row(record: Profiled | Fact) -> list[Any]:
    return [json.dumps(value) if isinstance(value, dict | tuple) else value for value in astuple(record)]
