"""Gathering the faults of a user's input, so that one message lists them all."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice
from typing import ParamSpec, TypeVar

from costbench.common.errors import InputError

MOST_LISTED = 50  # faults
MOST_EXAMPLES = 5  # of one fault's cells
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class SeveralFaultsError(InputError):
    """The faults of one source, as a list."""

    def __init__(self, source: str, faults: list[InputError]) -> None:
        super().__init__(source, faults)
        self.source = source
        self.faults = faults

    def __str__(self) -> str:
        lines = [
            str(fault).removeprefix(f"{self.source}, ").removeprefix(f"{self.source}: ")
            for fault in self.faults[:MOST_LISTED]
        ]
        if len(self.faults) > MOST_LISTED:
            lines.append(f"And {len(self.faults) - MOST_LISTED:,} more.")
        listed = "".join(f"\n- {line}" for line in lines)
        return f"{self.source}: there are {len(self.faults):,} things to settle first.{listed}"


class BadCellsError(InputError):
    """The cells of one column that have the same kind of fault.

    `subject` is that column and kind. `first` says where the first cell is, and what is wrong with it.
    `examples` has the first few cells in words, by their text. `is_partial` says that not all were counted.
    """

    def __init__(
        self,
        subject: Hashable,
        first: str,
        advice: str,
        count: int,
        examples: Mapping[str, str],
        is_partial: bool = False,
    ) -> None:
        super().__init__(subject, first, advice, count, examples, is_partial)
        self.subject = subject
        self.first = first
        self.advice = advice
        self.count = count
        self.examples = dict(islice(examples.items(), MOST_EXAMPLES))
        self.is_partial = is_partial

    def __str__(self) -> str:
        _, *others = self.examples.values()
        count = f"{'at least ' if self.is_partial else ''}{self.count:,}"
        among = f", with {', '.join(others)}" if others else ""
        how_many = f"The column has {count} such cells{among}." if self.count > 1 else ""
        return " ".join(filter(None, [f"{self.first}.", how_many, self.advice]))

    def followed_by(self, later: "BadCellsError") -> "BadCellsError":
        """The fault of these rows and of some later ones."""
        examples = self.examples | later.examples | self.examples
        is_partial = self.is_partial or later.is_partial
        count = self.count + later.count
        return BadCellsError(self.subject, self.first, self.advice, count, examples, is_partial)


class Faults:
    """The faults that have been found in a source so far. One that is found twice is listed once."""

    def __init__(self, source: object, found: Iterable[InputError] = ()) -> None:
        self._source = str(source)
        self._found: dict[Hashable, InputError] = {}
        for error in found:
            self.add(error)

    def __len__(self) -> int:
        return len(self._found)

    def add(self, error: InputError, in_later_rows: bool = False) -> None:
        """Note an error's faults. With `in_later_rows`, its bad cells add to those of the same kind."""
        for fault in error.faults if isinstance(error, SeveralFaultsError) else [error]:
            key = fault.subject if isinstance(fault, BadCellsError) else str(fault)
            known = self._found.get(key)
            if known is None:
                self._found[key] = fault
            elif in_later_rows and isinstance(known, BadCellsError) and isinstance(fault, BadCellsError):
                self._found[key] = known.followed_by(fault)

    def attempt(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result | None:
        """What `work` returns. If it raises an InputError, that is noted, and the result is None."""
        try:
            return work(*args, **kwargs)
        except InputError as error:
            self.add(error)
            return None

    def error(self) -> InputError:
        """One error for all of the faults, of which there must be at least one."""
        faults = list(self._found.values())
        return faults[0] if len(faults) == 1 else SeveralFaultsError(self._source, faults)

    def raise_any(self) -> None:
        if self._found:
            raise self.error() from None


def raise_questions(source: str, questions: Iterable[str]) -> None:
    """Raise one InputError with all the questions about a table, if there are any."""
    Faults(source, (InputError(f"{source}: {question}") for question in questions)).raise_any()
