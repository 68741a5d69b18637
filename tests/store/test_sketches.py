import numpy as np
from datasketch import MinHash

from kbkit.duplicates.banding import agreement, band_keys, banding, chosen_bands
from kbkit.store.sketches import shingles, sketches
from kbkit.text.lexicon import end_to_end, tokenise
from tests.corpora import article


def places(sketch):
    packed = sketch.view(np.uint8)
    return np.column_stack([packed & 15, packed >> 4]).ravel()


def sketched(texts):
    found = shingles(tokenise(*end_to_end(texts)), slice(None))
    return found, sketches(found)


def test_a_sketch_is_the_low_bits_of_minima_under_datasketchs_permutations():
    found, made = sketched([article(n, 1 + n) for n in range(5)] + ["too short"])
    factors, addends = MinHash(128).permutations
    for number, sketch in enumerate(made):
        hashes = found.hashes[found.offsets[number] : found.offsets[number + 1], None]
        assert places(sketch).tolist() == ((hashes * factors + addends).min(axis=0) & 15).tolist()


def test_the_default_bands_are_datasketchs():
    assert banding(0.8)[:2] == chosen_bands(0.8)


def test_agreement_and_bands_read_the_same_places():
    _, made = sketched([article(0), article(0) + " " + article(1, 3), article(2)])
    for other in range(3):
        assert agreement(made, 0, other) == (places(made[0]) == places(made[other])).sum()
    for band in range(18):
        digits = places(made[1])[7 * band : 7 * band + 7].tolist()
        expected = sum(digit << 4 * n for n, digit in enumerate(digits))
        assert band_keys(made, np.array([1]), band, 7).tolist() == [expected]
