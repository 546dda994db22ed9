"""Reading arithmetic on named columns. The text is parsed into a tree, and only listed kinds of node are accepted."""

import ast
import re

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
    names: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:  # Python would refuse columns called, say, class or Sepal.Length.
        names[f"_{len(names)}"] = match[2] or match[1]
        return f" _{len(names) - 1} "

    source = " ".join(_NAME.sub(stand_in, text).replace("^", "**").replace("#", "?").split())
    try:
        program = _postfix(ast.parse(source, mode="eval").body, names)
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
        raise InputError(f"Cannot read the formula {text[:80]!r}. {_ADVICE}") from error
    columns = schema.find([value for word, value in program if word == "column"])
    check_numeric(schema, columns, f"The formula {text[:80]!r}")
    numbers = np.array([value for word, value in program if word == "number"])
    return Formula(name, tuple(word for word, _ in program), columns, numbers)


def _postfix(node: ast.expr, names: dict[str, str], depth: int = 0) -> list[tuple[str, str | float | None]]:
    """Return the words of a ``Formula``'s program, each with the column or the number that it stands for, if any."""
    if depth > MAX_DEPTH:
        raise InputError(f"A formula may nest {MAX_DEPTH} operations at most. Split it into several.")
    match node:
        case ast.Name(id=name) if name in names:
            return [("column", names[name])]
        case ast.Constant(value=int() | float() as number):
            return [("number", float(number))]
        case ast.UnaryOp(op=ast.UAdd()):
            return _postfix(node.operand, names, depth + 1)
        case ast.UnaryOp(op=ast.USub()):
            word, arguments = "negative", [node.operand]
        case ast.BinOp() if type(node.op) in _OPERATORS:
            word, arguments = _OPERATORS[type(node.op)], [node.left, node.right]
        case ast.Call(func=ast.Name(id=word), args=arguments, keywords=[]):
            if word not in FUNCTIONS:
                raise unknown("function", names.get(word, word), FUNCTIONS)
            if len(arguments) != FUNCTIONS[word].nin:
                raise InputError(f"{word} takes {FUNCTIONS[word].nin} argument(s), not {len(arguments)}.")
        case _:
            raise SyntaxError
    return [*(item for argument in arguments for item in _postfix(argument, names, depth + 1)), (word, None)]
