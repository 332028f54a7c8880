"""Telling free text, whose words say something, from levels, codes and people's names."""

import re

import pyarrow as pa

from costbench.problems.texts import MANY_LEVELS
from costbench.problems.word_hashes import WORD

FULL_NAME = re.compile(r"[A-ZÀ-Þ][^\W\d_]+,?( [A-ZÀ-Þ][^\W\d_]*[.'-]?[^\W\d_]*){1,3}")
_NAMED_AS_TEXT = re.compile(
    r"text|note|comment|remark|description|title|subject|message|review|summary|feedback|narrative|memo|tags"
)
_FEWEST_TEXTS = 20  # distinct ones. Fewer are levels, however long.
_PHRASE, _SENTENCE = 3, 5  # words. A person's name seldom has as many as a phrase.
_SAMPLE = 500  # distinct texts


def is_free_text(name: str, texts: pa.Array, n_filled: int) -> bool:
    """Whether a column is free text, by its distinct `texts` and the number of rows that have one."""
    if len(texts) < _FEWEST_TEXTS:
        return False
    sample = [text for at in range(0, len(texts), 1 + len(texts) // _SAMPLE) if (text := texts[at].as_py())]
    pieces = [piece for text in sample for piece in _pieces(text)]
    n_words = sum(map(_is_word, pieces)) / len(sample)
    has_several_parts = n_words >= 1 and len(pieces) > len(sample)
    if n_words >= _SENTENCE or (has_several_parts and _NAMED_AS_TEXT.search(name.lower())):
        return True
    if len(texts) <= min(MANY_LEVELS, n_filled / 4):
        return False
    # Names that repeat, as payees' do, are text, so that no model holds them. The others are identifiers.
    are_names = sum(bool(FULL_NAME.fullmatch(text)) for text in sample) > 0.8 * len(sample)
    return n_words >= (_PHRASE if are_names and len(texts) > n_filled / 2 else 2)


def _pieces(text: str) -> list[str]:
    """What lies between spaces or separators. A link is one piece, and Chinese has one for each character."""
    characters = [word for word in re.findall(WORD, text) if len(word) == 1 and word > "\u0e00"]
    return characters or re.findall(r"[^\s,;|]+", text)


def _is_word(piece: str) -> bool:
    """The parts of a postcode or of a serial number have digits."""
    return any(map(str.isalpha, piece)) and not any(map(str.isdigit, piece))
