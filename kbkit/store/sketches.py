"""What a shard keeps for finding duplicates: a digest and a MinHash sketch of each document.

A sketch is four bits of each of 128 minimum hashes over word 5-grams. That is 64 bytes, from which
the LSH bands of any threshold can be cut, and which also estimate a pair's similarity.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest, xxh3_128_digest

from kbkit.execution.kernels import kernel
from kbkit.text.keys import keys_of
from kbkit.text.lexicon import Tokens
from kbkit.text.sentences import plain

PERMUTATIONS = 128
_WIDTH = 5

# datasketch's `affine32` permutations for its default seed. They are part of the stored format, and
# importing datasketch takes half a second, so they are drawn here and a test compares the two.
_random = np.random.RandomState(1)
_FACTORS = _random.randint(0, 1 << 31, PERMUTATIONS, dtype=np.uint32) * np.uint32(2) + np.uint32(1)
_ADDENDS = _random.randint(0, 1 << 32, PERMUTATIONS, dtype=np.uint32)


@dataclass(frozen=True, slots=True)
class Shingles:
    """Hashed word 5-grams: those of text `i` are `hashes[offsets[i] : offsets[i + 1]]`."""

    hashes: NDArray[np.uint32]
    offsets: NDArray[np.int64]


def digests(titles: list[bytes], texts: list[bytes]) -> NDArray[np.uint64]:
    """128 bits that stand for each document's title and text."""
    found = map(xxh3_128_digest, texts, map(xxh3_64_intdigest, titles), strict=True)
    return np.frombuffer(b"".join(found), np.uint64).reshape(-1, 2)


def shingles(tokens: Tokens, chosen: slice) -> Shingles:
    """Shingle the `chosen` texts of `tokens`. One too short for that is its own single shingle."""
    starts, ends = tokens.offsets[:-1][chosen].copy(), tokens.offsets[1:][chosen].copy()
    offsets = np.concatenate([[0], np.maximum(ends - starts - _WIDTH + 1, 1).cumsum()])
    hashes = _shingle(tokens.words, tokens.word_keys, starts, ends, offsets)
    short = ends - starts < _WIDTH
    texts = (tokens.utf8[start:end].decode() for start, end in tokens.spans[chosen][short].tolist())
    hashes[offsets[:-1][short]] = keys_of(map(plain, texts)).astype(np.uint32)
    return Shingles(hashes, offsets)


def sketches(found: Shingles) -> NDArray[np.uint64]:
    return _sketch(found.hashes, found.offsets, _FACTORS, _ADDENDS).view(np.uint64)


@kernel
def _shingle(
    words: NDArray[np.uint32],
    word_keys: NDArray[np.uint64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    offsets: NDArray[np.int64],
) -> NDArray[np.uint32]:
    hashes = np.empty(offsets[-1], np.uint32)
    for text in range(len(starts)):
        one = two = three = four = np.uint64(0)  # The hashes of the last one to four words.
        at = offsets[text] - (_WIDTH - 1)
        for word in words[starts[text] : ends[text]]:
            key, step = word_keys[word], np.uint64(0x9E3779B97F4A7C15)
            window = four * step + key
            four, three, two, one = three * step + key, two * step + key, one * step + key, key
            if at >= offsets[text]:
                mixed = (window ^ (window >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
                hashes[np.uint64(at)] = mixed >> np.uint64(32)
            at += 1
    return hashes


@kernel
def _sketch(
    hashes: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    factors: NDArray[np.uint32],
    addends: NDArray[np.uint32],
) -> NDArray[np.uint8]:
    packed = np.empty((len(offsets) - 1, PERMUTATIONS // 2), np.uint8)
    least = np.empty(PERMUTATIONS, dtype=np.uint32)
    for text in range(len(packed)):
        least[:] = 0xFFFFFFFF
        last = offsets[text + 1] - 1
        for at in range(offsets[text], last + 1, 4):  # Four at a time, to load `least` less often.
            first, second = hashes[at], hashes[min(at + 1, last)]
            third, fourth = hashes[min(at + 2, last)], hashes[min(at + 3, last)]
            for index in range(len(factors)):
                factor, addend = factors[index], addends[index]
                least[index] = min(
                    least[index],
                    np.uint32(factor * first + addend),
                    np.uint32(factor * second + addend),
                    np.uint32(factor * third + addend),
                    np.uint32(factor * fourth + addend),
                )
        for index in range(PERMUTATIONS // 2):
            packed[text, index] = (least[2 * index] & 15) | (least[2 * index + 1] & 15) << 4
    return packed
