"""The words of some texts, and their pairs of neighbouring words, as hashes.

A saved model keeps these hashes, so they must never change. They are those of scikit-learn's
HashingVectorizer, which takes longer to import than `predict` takes to run.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from costbench.common.spans import spans

N_HASHES = 2**18
# Japanese, Chinese and Thai put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"
_TEXTS_AT_ONCE = 2_000  # It bounds the memory.
_LOW_BYTES = np.array([0, 0xFF, 0xFFFF, 0xFFFFFF], np.uint32)


@dataclass(frozen=True)
class WordHashes:
    """A sparse table by [text, hash]. A text's hashes all have one value, which gives its row length 1."""

    hashes: np.ndarray  # each text's distinct ones in order, end to end
    bounds: np.ndarray  # [text + 1]: where they start

    @classmethod
    def of(cls, texts: Sequence[str]) -> "WordHashes":
        firsts = range(0, len(texts), _TEXTS_AT_ONCE)
        batches = [_hashes_of(texts[first : first + _TEXTS_AT_ONCE]) for first in firsts]
        hashes, sizes = map(np.concatenate, zip(*batches, strict=True))
        return cls(hashes, np.append(0, sizes.cumsum()))

    def as_matrix(self) -> Any:
        from scipy.sparse import csr_matrix  # It is slow to import, and only fitting needs it.

        sizes = np.diff(self.bounds)
        values = 1 / np.sqrt(sizes.repeat(sizes))
        return csr_matrix((values, self.hashes, self.bounds), (len(sizes), N_HASHES))

    def product(self, texts: np.ndarray, hashes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """`as_matrix()[texts][:, hashes] @ weights`, without scipy."""
        starts, sizes = self.bounds[:-1][texts], np.diff(self.bounds)[texts]
        owners, entries = spans(starts, sizes)
        place_of = np.full(N_HASHES, -1, np.int32)
        place_of[hashes] = np.arange(len(hashes))
        places = place_of[self.hashes[entries]]
        owners, places = owners[places >= 0], places[places >= 0]
        values = 1 / np.sqrt(sizes[owners])
        sums = [np.bincount(owners, values * own[places], len(texts)) for own in weights.T]
        return np.stack(sums, axis=1, dtype=float)


def _hashes_of(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The texts' distinct hashes end to end, and how many each text has."""
    words_in = re.compile(WORD).findall
    by_text = [words_in(text.lower()) for text in texts]
    text_of = np.repeat(np.arange(len(texts)), [len(words) for words in by_text])

    # With a space after each word, a pair is a stretch of the same bytes.
    content = "".join([" ".join(words) + " " for words in by_text if words]).encode()
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord(" "))
    starts = np.append(0, ends + 1)[:-1]
    pairs = np.flatnonzero(text_of[:-1] == text_of[1:])
    signed = _murmur3(content, np.append(starts, starts[pairs]), np.append(ends, ends[pairs + 1]))
    hashes = np.abs(signed.astype(np.int64)) % N_HASHES

    cells = np.sort(np.append(text_of, text_of[pairs]) * N_HASHES + hashes)
    owners, distinct = np.divmod(cells[np.diff(cells, prepend=-1) > 0], N_HASHES)
    return distinct.astype(np.int32), np.bincount(owners, minlength=len(texts))


def _murmur3(content: bytes, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Austin Appleby's 32-bit MurmurHash3 of each stretch of the bytes, with a seed of 0 and a sign."""
    block_at = np.ndarray(len(content) + 1, "<u4", content + bytes(4), strides=(1,))  # from each byte on
    lengths = ends - starts
    hashes = np.zeros(len(starts), np.uint32)
    longer = np.arange(len(starts))
    for offset in range(0, lengths.max(initial=0) - 3, 4):
        longer = longer[lengths[longer] >= offset + 4]
        mixed = hashes[longer] ^ _scrambled(block_at[starts[longer] + offset])
        hashes[longer] = _rotated(mixed, 13) * 5 + 0xE6546B64
    n_left = lengths % 4
    hashes ^= _scrambled(block_at[ends - n_left] & _LOW_BYTES[n_left])

    hashes ^= lengths.astype(np.uint32)
    hashes = (hashes ^ (hashes >> 16)) * 0x85EBCA6B
    hashes = (hashes ^ (hashes >> 13)) * 0xC2B2AE35
    return (hashes ^ (hashes >> 16)).view(np.int32)


def _scrambled(blocks: np.ndarray) -> np.ndarray:
    return _rotated(blocks * 0xCC9E2D51, 15) * 0x1B873593


def _rotated(values: np.ndarray, n_bits: int) -> np.ndarray:
    return (values << n_bits) | (values >> (32 - n_bits))
