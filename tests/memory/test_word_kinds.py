import struct

from hypothesis import given
from hypothesis import strategies as st

from fixturegen.memory.word_kinds import word_kinds

EDGES = [0, 1, 3, 4, 8, 9, 256, 260, 2**16 - 1, 2**16, 2**16 + 4, 2**40, 2**48 - 8, 2**48, 2**56 + 4]


def kind_of(word):
    if word >= 2**16:
        return "h" if word >= 2**48 else "a" if word % 8 else "p"
    return "0" if word == 0 else "s" if 4 <= word <= 8 else "n"


@given(st.lists(st.integers(0, 64).flatmap(lambda bits: st.integers(0, 2**bits - 1))))
def test_each_word_gets_the_letter_of_its_value(words):
    words = [*words, *EDGES]
    assert word_kinds(struct.pack(f"<{len(words)}Q", *words)).decode() == "".join(map(kind_of, words))


def test_long_stretches_of_zeros_keep_their_length_and_half_a_word_has_no_letter():
    assert word_kinds(bytes(800_000) + struct.pack("<Q", 5) + b"half") == b"0" * 100_000 + b"s"
