"""Reading arithmetic on named columns. The text is parsed into a tree, and only listed kinds of node are accepted."""

import ast
import re
from dataclasses import dataclass, field

import numpy as np

from featwise.errors import InputError, unknown
from featwise.methods.prepare.columns import check_numeric
from featwise.operations.arithmetic import FUNCTIONS, MAX_DEPTH, Formula
from featwise.table import Schema

MAX_LENGTH = 2000

# A name in backticks, or a word that is not the tail of a number such as 1e3 and does not call a function.
_NAME = re.compile(r"`([^`]*)`|(?<![\w.])([^\W\d][\w.]*+)(?!\s*\()")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "^"}
_ADVICE = "Use columns, numbers, + - * / // % ^, brackets and functions, and put a name with spaces in `backticks`."


def parse_formula(name: str, text: str, schema: Schema) -> Formula:
    """Return the operation that computes ``text`` as the column ``name``."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"A formula may have {MAX_LENGTH:,} characters, not {len(text):,}. Split it into several.")
    names: list[str] = []

    def stand_in(match: re.Match[str]) -> str:  # Python would refuse columns called, say, class or Sepal.Length.
        names.append(match[2] or match[1])
        return f" _{len(names) - 1} "

    source = " ".join(_NAME.sub(stand_in, text).replace("^", "**").replace("#", "?").split())
    program = _Program({f"_{i}": column for i, column in enumerate(names)})
    try:
        program.add(ast.parse(source, mode="eval").body, 0)
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
        raise InputError(f"Cannot read the formula {text[:80]!r}. {_ADVICE}") from error
    columns = schema.find(program.columns)
    check_numeric(schema, columns, f"The formula {text[:80]!r}")
    return Formula(name, tuple(program.words), columns, np.array(program.numbers))


@dataclass
class _Program:
    stand_ins: dict[str, str]
    words: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    numbers: list[float] = field(default_factory=list)

    def add(self, node: ast.expr, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InputError(f"A formula may nest {MAX_DEPTH} operations at most. Split it into several.")
        match node:
            case ast.Name(id=name) if name in self.stand_ins:
                self.columns.append(self.stand_ins[name])
                self.words.append("column")
            case ast.Constant(value=int() | float() as number):
                self.numbers.append(float(number))
                self.words.append("number")
            case ast.UnaryOp(op=ast.UAdd()):
                self.add(node.operand, depth + 1)
            case ast.UnaryOp(op=ast.USub()):
                self._call("negative", [node.operand], depth)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                self._call(_OPERATORS[type(node.op)], [node.left, node.right], depth)
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                if name not in FUNCTIONS:
                    raise unknown("function", self.stand_ins.get(name, name), FUNCTIONS)
                if len(node.args) != FUNCTIONS[name].nin:
                    raise InputError(f"{name} takes {FUNCTIONS[name].nin} argument(s), not {len(node.args)}.")
                self._call(name, node.args, depth)
            case _:
                raise SyntaxError

    def _call(self, word: str, arguments: list[ast.expr], depth: int) -> None:
        for argument in arguments:
            self.add(argument, depth + 1)
        self.words.append(word)
