"""Any text gives a value that survives printing, or an error that points into the text."""

from random import Random

import pytest

from algstat import AlgstatError, Graph, ParseError, Statement

PIECES = [
    *["a", "b1", "2", "x_", "ö", "latent", '"c d"', '"\\u00e9"', "[latent]", "[fixed, outcome]"],
    *["->", "<-", "<->", "--", "<->(", "→", "_||_", "⊥", "\r\n", "\ufeff", "\ud800"],
    *'{}[]()|,;#"\\<>-=\n\t\0 ',
]
SAMPLES = {
    Graph: ['{a b1} -> "c d" <-> 2 -- ö; u [latent, exposure]\n<->(a, 2, u)  # note', "1 <- 2", ""],
    Statement: ['a, "c d" _||_ {1 2} | x_, ö', "1 _||_ 2", ""],
}


def mutated(rng, text):
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(["", *PIECES]) + text[at + rng.choice([0, 0, 1, 3]) :]
    return text


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("count", [3000, pytest.param(200_000, marks=pytest.mark.slow)])
def test_mutated_text_is_read_or_refused(kind, count):
    rng, read = Random(count), 0
    for _ in range(count):
        text = mutated(rng, rng.choice(SAMPLES[kind]))
        try:
            value = kind(text)
        except ParseError as error:
            assert 1 <= error.column <= len(text.split("\n")[error.line - 1]) + 1, text
        except AlgstatError as error:
            assert "is in both" in str(error) or "each side" in str(error), text
        else:
            assert kind(str(value)) == value, text
            read += 1
    assert count // 50 < read < count
