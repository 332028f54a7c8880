"""The sum of the leaves that a row reaches: as CASE expressions, or in DuckDB as a walk through a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from costbench.analyst.sql.dialects import DuckDB
from costbench.analyst.sql.expressions import case, total
from costbench.analyst.sql.forests import Forest
from costbench.analyst.sql.query import Query

_MOST_SPLITS_IN_DUCKDB = 100  # It takes seconds to plan a CASE of a few thousand.
_MOST_NESTED = 7  # SQLite's parser fails at about 14, and the user may wrap the query in others.
_TREES_AT_ONCE = 25


def leaf_sums(query: Query, forest: Forest, outputs: Sequence[int]) -> list[str]:
    """For each of some outputs, the sum over the trees."""
    if isinstance(query.dialect, DuckDB) and np.count_nonzero(forest.n_children) > _MOST_SPLITS_IN_DUCKDB:
        return _walked(query, forest, outputs)
    sums = []
    for output in outputs:
        writer = _Writer(query, forest, output)
        parts = []
        for first in range(0, len(forest.roots), _TREES_AT_ONCE):
            trees = [f"\n    {writer.tree(root)}" for root in forest.roots[first : first + _TREES_AT_ONCE]]
            parts.append(query.let(total(trees), "trees"))
        sums.append(query.let(total(parts), "trees"))
    return sums


class _Subtree(NamedTuple):
    """A subtree's answer. A parent may put its own WHEN before the others, which saves a level of nesting."""

    whens: str
    otherwise: str
    depth: int = 0

    def __str__(self) -> str:
        return f"CASE {self.whens} ELSE {self.otherwise} END" if self.whens else self.otherwise


class _Writer:
    """Writes each tree as an expression for one output."""

    def __init__(self, query: Query, forest: Forest, output: int) -> None:
        self._query = query
        self._number = query.dialect.number
        self._forest = forest
        self._answers = forest.answers[:, output]

    def tree(self, root: int) -> str:
        nodes = [int(root)]
        for node in nodes:  # The list grows as it is read. A tree may be too deep for recursion.
            nodes += self._children(node)
        join = self._one_way if self._forest.shares is None else self._every_way
        written: dict[int, _Subtree] = {}
        for node in reversed(nodes):
            if children := {child: written.pop(child) for child in self._children(node)}:
                written[node] = join(self._forest.tested[self._forest.column[node]], children)
            else:
                written[node] = _Subtree("", self._number(self._answers[node]))
            if written[node].depth >= _MOST_NESTED:
                written[node] = _Subtree("", self._query.let(str(written[node]), "subtree"), 1)
        return str(written[root])

    def _children(self, node: int) -> range:
        first = self._forest.first_child[node]
        return range(first, first + self._forest.n_children[node])

    def _one_way(self, value: str, children: dict[int, _Subtree]) -> _Subtree:
        """A split in two, of a value that is never NULL."""
        (child, nested), (_, rest) = sorted(children.items(), key=lambda item: item[1].depth)
        if nested == rest:
            return rest
        whens = f"WHEN {self._test(value, child)} THEN {nested} {rest.whens}".rstrip()
        return _Subtree(whens, rest.otherwise, max(rest.depth, nested.depth + 1))

    def _every_way(self, value: str, children: dict[int, _Subtree]) -> _Subtree:
        """A split that sends NULL down every branch. Each is written once, and skipped if not taken."""
        shares, zero = self._forest.shares, self._number(0)
        assert shares is not None
        leaves = [child for child in children if not self._forest.n_children[child] and self._answers[child]]
        terms = []
        for child, subtree in children.items():
            if self._forest.n_children[child] and str(subtree) != zero:
                share = case([(f"{value} IS NULL", self._number(shares[child]))], 1)
                terms.append(case([(self._test(value, child, passes=False), zero)], f"{subtree} * {share}"))
        if leaves:
            mixed = (f"{value} IS NULL", self._number(shares[leaves] @ self._answers[leaves]))
            terms.append(case([*((self._test(value, leaf), children[leaf]) for leaf in leaves), mixed], zero))
        depth = 1 + max(subtree.depth for subtree in children.values())
        return _Subtree("", total(terms), depth) if terms else _Subtree("", zero)

    def _test(self, value: str, child: int, passes: bool = True) -> str:
        """Whether a row goes to a child, or does not. Neither holds for NULL."""
        low, high = self._forest.low[child], self._forest.high[child]
        is_inside = self._forest.is_inside[child] == passes
        if low == high:
            return f"{value}{'=' if is_inside else '<>'}{low}"
        if low == 0:
            return f"{value}{'<=' if is_inside else '>'}{high}"
        return f"{value} {'' if is_inside else 'NOT '}BETWEEN {low} AND {high}"


def _walked(query: Query, forest: Forest, outputs: Sequence[int]) -> list[str]:
    """All rows go down all trees together, a level at a time, by joins with a table of the nodes."""
    used, columns = np.unique(forest.column[forest.n_children > 0], return_inverse=True)
    row = query.let(f"CAST([{', '.join(forest.tested[column] for column in used)}] AS INTEGER[])")
    answers = [f"answer_{output}" for output in outputs]
    nodes = query.table(_node_table(forest, columns, dict(zip(answers, outputs, strict=True))))
    value = f"{row}[nodes.tested]"
    sums = query.let(
        f"""(WITH RECURSIVE walk(node, part, {", ".join(answers)}) AS (
      SELECT -1, 1e0{", 0e0" * len(answers)}
      UNION ALL
      SELECT nodes.node, walk.part * CASE WHEN {value} IS NULL THEN nodes.part ELSE 1 END,
        {", ".join(f"nodes.{answer}" for answer in answers)}
      FROM walk JOIN {nodes} AS nodes ON nodes.parent = walk.node
      WHERE coalesce(({value} BETWEEN nodes.low AND nodes.high) = nodes.is_inside, nodes.part > 0))
    SELECT [{", ".join(f"sum(part * {answer})" for answer in answers)}] FROM walk)""",
        "trees",
    )
    return [query.let(f"{sums}[{at}]", "trees") for at in range(1, len(answers) + 1)]


def _node_table(forest: Forest, columns: np.ndarray, answers: dict[str, int]) -> str:
    """A SELECT of the nodes, from one long text. Every row takes the branch from -1 to each root."""
    nodes = np.arange(len(forest.column))
    inner = np.flatnonzero(forest.n_children)
    is_child = np.isin(nodes, forest.roots, invert=True)
    parents, tested = np.full(len(nodes), -1), np.ones(len(nodes), int)
    parents[is_child] = inner.repeat(forest.n_children[inner])
    tested[is_child] += columns.repeat(forest.n_children[inner])
    fields = {
        "node": ("INTEGER", nodes),
        "parent": ("INTEGER", parents),
        "tested": ("INTEGER", tested),
        "low": ("INTEGER", np.where(is_child, forest.low, 1)),
        "high": ("INTEGER", np.where(is_child, forest.high, 0)),
        "is_inside": ("BOOLEAN", (forest.is_inside & is_child).astype(int)),
        "part": ("DOUBLE", np.ones(len(nodes)) if forest.shares is None else forest.shares),
    } | {name: ("DOUBLE", forest.answers[:, output]) for name, output in answers.items()}
    texts = ([repr(own).removesuffix(".0") for own in values.tolist()] for _, values in fields.values())
    lines = ";".join(map(",".join, zip(*texts, strict=True)))
    casts = (
        f"CAST(cells[{at}] AS {kind}) AS {name}" for at, (name, (kind, _)) in enumerate(fields.items(), 1)
    )
    cells = f"string_split(unnest(string_split('{lines}', ';')), ',')"
    return f"SELECT {', '.join(casts)}\n  FROM (SELECT {cells} AS cells)"
