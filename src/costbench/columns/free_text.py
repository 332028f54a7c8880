"""Telling free text, whose words say something, from levels, codes and people's names."""

import re

import pyarrow as pa

from costbench.problems.texts import MANY_LEVELS, WORD

FULL_NAME = re.compile(r"[A-ZÀ-Þ][^\W\d_]+,?( [A-ZÀ-Þ][^\W\d_]*[.'-]?[^\W\d_]*){1,3}")
_NAMED_AS_TEXT = re.compile(
    r"text|notes?|comments?|remarks?|description|title|subject|message|review|summary|feedback|narrative"
)
_FEWEST_TEXTS = 20  # distinct ones. Fewer are levels, however long.
_SENTENCE = 5  # words
_SAMPLE = 500  # distinct texts


def is_free_text(name: str, texts: pa.Array, n_filled: int) -> bool:
    """Whether a column is free text, by its distinct `texts` and the number of rows that have one."""
    if len(texts) < _FEWEST_TEXTS:
        return False
    sample = [texts[at].as_py() for at in range(0, len(texts), 1 + len(texts) // _SAMPLE)]
    n_words = sum(map(_count_words, sample)) / len(sample)
    if n_words >= _SENTENCE:
        return True
    if len(texts) <= min(MANY_LEVELS, n_filled / 4):
        return False
    if _NAMED_AS_TEXT.search(name.lower()):
        return n_words > 1
    are_names = sum(bool(FULL_NAME.fullmatch(text)) for text in sample) > 0.8 * len(sample)
    # A postcode or a serial number may have two parts as well, but they are not words.
    n_plain = sum(word.isalpha() for text in sample for word in re.findall(WORD, text)) / len(sample)
    return not are_names and (n_words >= 3 or n_plain >= n_words >= 2)


def _count_words(text: str) -> int:
    """The words between spaces. An address on the web has none, and Chinese has a word for each character."""
    words = re.findall(WORD, text)
    n_characters = sum(len(word) == 1 and word > "\u0e00" for word in words)
    return n_characters or sum(any(map(str.isalpha, piece)) for piece in text.split())
