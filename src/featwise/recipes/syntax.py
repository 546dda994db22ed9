"""The grammar of recipes.

recipe = step {">" step}
step   = word ["(" [argument {"," argument}] ")"]
argument = word "=" value | recipe
value  = number | word | quoted text | "[" values "]" | "{" value ":" value, ... "}"
"""

import json
import math
import re
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from featwise.errors import InputError

MAX_LENGTH = 100_000
MAX_DEPTH = 16

_WORD = r"[^\W\d][\w.\-]*"
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_TOKEN = re.compile(rf"""\s*({_NUMBER}|{_WORD}|"(?:[^"\\]|\\.)*"|'[^']*'|\S)""")
_CONSTANTS = {"true": True, "false": False, "none": None}


class Call(NamedTuple):
    key: str
    nested: list[list["Call"]]
    named: dict[str, Any]


def parse(text: str) -> list[Call]:
    parser = _Parser(text)
    calls = parser.recipe(0)
    parser.expect("")
    return calls


def parse_value(text: str) -> Any:
    return _Parser(text).value(0)


def spell_value(value: Any) -> str:
    """Return the one spelling of a parameter's value."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, str):
        bare = re.fullmatch(_WORD, value) and value.lower() not in _CONSTANTS
        return value if bare else json.dumps(value, ensure_ascii=False)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{spell_value(key)}: {spell_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(spell_value, value)) + "]"
    raise InputError(f"A recipe cannot hold the value {value!r}.")


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"A recipe may have {MAX_LENGTH:,} characters, and this one has {len(text):,}.")
        self.text = text.rstrip()
        self.tokens = list(_TOKEN.finditer(self.text))
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead][1] if self.at + ahead < len(self.tokens) else ""

    def take(self, token: str) -> bool:
        found = self.peek() == token
        self.at += found
        return found

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.error(repr(token) if token else "'>' or the end")

    def error(self, expected: str) -> InputError:
        where = self.tokens[self.at].start(1) if self.peek() else len(self.text)
        found = repr(self.peek()[:20]) if self.peek() else "the end"
        return InputError(
            f"Cannot read the recipe {self.text[:200]!r}: expected {expected} at character {where + 1}, found {found}. "
            "A recipe looks like 'relieff(k=20) > knn'."
        )

    def word(self, what: str) -> str:
        word = self.peek()
        if not re.fullmatch(_WORD, word):
            raise self.error(what)
        self.at += 1
        return word

    def items(self, close: str, item: Callable[[], Any], depth: int) -> list[Any]:
        if depth >= MAX_DEPTH:
            raise InputError(f"A recipe may nest {MAX_DEPTH} deep, and this one goes deeper.")
        found = []
        while not self.take(close):
            found.append(item())
            if self.peek() != close and not self.take(","):
                raise self.error(f"',' or {close!r}")
        return found

    def recipe(self, depth: int) -> list[Call]:
        calls = [self.step(depth)]
        while self.take(">"):
            calls.append(self.step(depth))
        return calls

    def step(self, depth: int) -> Call:
        call = Call(self.word("a method").lower(), [], {})
        if self.take("("):
            self.items(")", lambda: self.argument(call, depth + 1), depth)
        return call

    def argument(self, call: Call, depth: int) -> None:
        if self.peek(1) != "=":
            if not re.fullmatch(_WORD, self.peek()):
                raise self.error("a parameter's name, as in k=20,")
            call.nested.append(self.recipe(depth))
            return
        name = self.word("a parameter's name")
        if name in call.named:
            raise InputError(f"{call.key} is given {name} twice.")
        self.expect("=")
        call.named[name] = self.value(depth)

    def value(self, depth: int) -> Any:
        if self.take("["):
            return self.items("]", lambda: self.value(depth + 1), depth)
        if self.take("{"):
            return dict(self.items("}", lambda: self.pair(depth + 1), depth))
        return self.scalar()

    def pair(self, depth: int) -> tuple[Any, Any]:
        key = self.scalar()
        self.expect(":")
        return key, self.value(depth)

    def scalar(self) -> Any:
        token = self.peek()
        value: Any
        if re.fullmatch(_WORD, token):
            value = _CONSTANTS.get(token.lower(), token)
        elif re.fullmatch(_NUMBER, token) and len(token) < 100 and math.isfinite(float(token)):
            value = int(token) if token.lstrip("+-").isdigit() else float(token)
        elif len(token) > 1 and token[0] == "'":
            value = token[1:-1]
        else:
            try:
                value = json.loads(token if token.startswith('"') else "")
            except ValueError:
                raise self.error("a value") from None
        self.at += 1
        return value
