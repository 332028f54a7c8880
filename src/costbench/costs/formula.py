"""A cost that is computed from a row's columns, such as ``max(0.02 * amount, 50)``.

A formula is parsed by the small grammar below, and never run as Python::

    sum     = product (("+" | "-") product)*
    product = signed (("*" | "/") signed)*
    signed  = ("+" | "-") signed | atom ("**" signed)?
    atom    = number | column | "(" sum ")" | ("min" | "max") "(" sum ("," sum)+ ")"
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from costbench.readers.numbers import values_by_mark

MAX_LENGTH = 2_000  # characters
MAX_DEPTH = 40  # of brackets and signs
OPERATORS: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "min": np.minimum,
    "max": np.maximum,
}
_NAME = r"[^\W\d]\w*"
_PLAIN_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_NUMBER_WITH_COMMAS = r"(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][+-]?\d+)?"
_TYPOGRAPHIC_SIGNS = {"\u2212": "-", "\u00d7": "*", "\u00f7": "/"}


@dataclass(frozen=True)
class Operation:
    """An inner node of a formula. A chain such as ``a - b + c`` is one node, applied from the left."""

    operators: tuple[str, ...]  # one between each two operands
    operands: tuple["Node", ...]


@dataclass(frozen=True)
class Negation:
    """A minus sign in front of a part of a formula."""

    operand: "Node"


Node = float | str | Operation | Negation  # A string is a column's name.


@dataclass(frozen=True)
class Formula:
    """A parsed formula. `str` writes it in a form that parses back to the same."""

    root: Node

    @classmethod
    def parse(
        cls, text: str, read_number: Callable[[str], float] = float, decimal_comma: bool = False
    ) -> "Formula":
        """Parse `text`, or raise ValueError with the cause.

        A comma between digits may belong to a number or separate two arguments. The reading that
        makes a formula is taken. If both do it is refused, unless a `decimal_comma` is expected and
        other commas show, by a space after them, that they are the separators.
        """
        if len(text) > MAX_LENGTH:
            raise ValueError(f"a formula may have at most {MAX_LENGTH:,} characters")
        versions = dict.fromkeys(_tokens(text, number) for number in (_NUMBER_WITH_COMMAS, _PLAIN_NUMBER))
        well_formed = [tokens for tokens in versions if _is_well_formed(tokens)]
        if len(well_formed) > 1 and not (decimal_comma and ", " in text):
            raise ValueError(
                f"in {text!r}, a comma between digits could belong to a number or separate two. "
                "Write numbers without commas, or put a space after a comma that separates"
            )
        try:
            return cls(_Parser(next(iter(well_formed or versions)), read_number).parse())
        except ValueError as cause:
            raise ValueError(f"{text!r} is neither a number nor a formula: {cause}") from None

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that it uses, each once."""
        return tuple(dict.fromkeys(_columns(self.root)))

    def evaluate(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """Its value for each row. Division by 0 and the like give infinity or NaN."""
        with np.errstate(all="ignore"):
            return _evaluate(self.root, columns)

    def __str__(self) -> str:
        return _as_text(self.root)


def precedence(node: Node) -> int:
    """How tightly a node binds: 0 for a sum, up to 4 for what never needs brackets."""
    if isinstance(node, Negation):
        return 2
    if isinstance(node, Operation):
        return {"+": 0, "-": 0, "*": 1, "/": 1, "**": 3}.get(node.operators[0], 4)
    return 4


def _columns(node: Node) -> list[str]:
    if isinstance(node, Operation):
        return [name for operand in node.operands for name in _columns(operand)]
    if isinstance(node, Negation):
        return _columns(node.operand)
    return [node] if isinstance(node, str) else []


def _evaluate(node: Node, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    if isinstance(node, Operation):
        first, *others = (_evaluate(operand, columns) for operand in node.operands)
        steps = zip(node.operators, others, strict=True)
        return reduce(lambda result, step: OPERATORS[step[0]](result, step[1]), steps, first)
    if isinstance(node, Negation):
        return -_evaluate(node.operand, columns)
    return columns[node] if isinstance(node, str) else np.array(node)


def _as_text(node: Node, least_precedence: int = 0) -> str:
    if precedence(node) < least_precedence:
        return f"({_as_text(node)})"
    if isinstance(node, float):
        return repr(node).removesuffix(".0")
    if isinstance(node, str):
        return node if re.fullmatch(_NAME, node) else f"`{node}`"
    if isinstance(node, Negation):
        return f"-{_as_text(node.operand, precedence(node))}"
    if node.operators[0] in ("min", "max"):
        return f"{node.operators[0]}({', '.join(map(_as_text, node.operands))})"
    first, *others = (_as_text(operand, precedence(node) + 1) for operand in node.operands)
    return first + "".join(f" {sign} {text}" for sign, text in zip(node.operators, others, strict=True))


def _tokens(text: str, number_pattern: str) -> tuple[str, ...]:
    tokens = re.findall(rf"`[^`]+`|{_NAME}|{number_pattern}|\*\*|\S", text.strip().removeprefix("="))
    return tuple(_TYPOGRAPHIC_SIGNS.get(token, token) for token in tokens)


def _is_well_formed(tokens: tuple[str, ...]) -> bool:
    """Whether they make a formula under either decimal mark."""

    def any_number(text: str) -> float:
        if not values_by_mark(text):
            raise ValueError(text)
        return 0.0

    try:
        _Parser(tokens, any_number).parse()
    except ValueError:
        return False
    return True


class _Parser:
    """Recursive descent, with one method for each line of the grammar."""

    def __init__(self, tokens: tuple[str, ...], read_number: Callable[[str], float]) -> None:
        self._tokens = list(reversed(tokens))
        # A spreadsheet that writes decimal commas separates arguments by semicolons.
        self._separator = ";" if ";" in tokens else ","
        self._read_number = read_number
        self._depth = 0

    def parse(self) -> Node:
        root = self._sum()
        if self._tokens:
            raise self._unexpected(self._tokens[-1])
        return root

    def _sum(self) -> Node:
        return self._chain(("+", "-"), self._product)

    def _product(self) -> Node:
        return self._chain(("*", "/"), self._signed)

    def _chain(self, allowed: tuple[str, ...], operand: Callable[[], Node]) -> Node:
        operators, operands = [], [operand()]
        while operator := self._accept(*allowed):
            operators.append(operator)
            operands.append(operand())
        return Operation(tuple(operators), tuple(operands)) if operators else operands[0]

    def _signed(self) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        node: Node
        if sign := self._accept("+", "-"):
            node = Negation(self._signed()) if sign == "-" else self._signed()
        else:
            node = self._atom()
            if self._accept("**"):
                node = Operation(("**",), (node, self._signed()))
        self._depth -= 1
        return node

    def _atom(self) -> Node:
        if not self._tokens:
            raise ValueError("it ends too early")
        token = self._tokens.pop()
        if token == "(":
            inner = self._sum()
            self._close()
            return inner
        if re.fullmatch(_NAME, token):
            return self._call(token) if self._accept("(") else token
        if re.fullmatch("`.+`", token, re.DOTALL):
            return token[1:-1]
        if re.match(r"\.?\d", token):
            return self._number(token)
        raise self._unexpected(token)

    def _number(self, token: str) -> float:
        value = self._read_number(token)
        if not np.isfinite(value):
            raise ValueError(f"{token} is infinite")
        return value

    def _call(self, name: str) -> Node:
        if name.lower() not in ("min", "max"):
            raise ValueError(f"the only functions are min and max, not {name!r}")
        arguments = [self._sum()]
        while self._accept(self._separator):
            arguments.append(self._sum())
        self._close()
        if len(arguments) < 2:
            raise ValueError(f"{name} needs two or more values")
        return Operation((name.lower(),) * (len(arguments) - 1), tuple(arguments))

    def _close(self) -> None:
        if not self._accept(")"):
            raise (
                self._unexpected(self._tokens[-1]) if self._tokens else ValueError("a bracket is not closed")
            )

    def _accept(self, *allowed: str) -> str | None:
        return self._tokens.pop() if self._tokens and self._tokens[-1] in allowed else None

    @staticmethod
    def _unexpected(token: str) -> ValueError:
        hints = {"^": "Write a power as **", "%": "Write 5% as 0.05"}
        hint = hints.get(token, "Multiply with *, and put a column name with spaces or signs in `backticks`")
        return ValueError(f"{token!r} is out of place. {hint}")
