"""Times things at a usual size and at ten times it, and prints the rows of a Markdown table."""

from __future__ import annotations

from collections.abc import Callable

import trellis

STEPS = 100_000


def fastest(measure: Callable[[], float]) -> float:
    """The least of up to four measurements, and of fewer if they are slow."""
    seconds = [measure()]
    while len(seconds) < 4 and sum(seconds) < 0.7:
        seconds.append(measure())
    return min(seconds)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(first: str) -> None:
    print_row(first, "Steps", "ms", "At ten times", "Ratio")
    print_row("---", *["---:"] * 4)


def compare_sizes(name: str, steps: int, measure: Callable[[int], Callable[[], float]]) -> None:
    """`measure(steps)` prepares the input, and returns what times one run on it."""
    small, large = (1000 * fastest(measure(size)) for size in (steps, 10 * steps))
    print_row(f"`{name}`", f"{steps:,}", f"{small:,.1f}", f"{large:,.1f}", f"{large / small:.1f}")


def require_all(timed: set[str], wanted: set[str]) -> None:
    if wanted - timed:
        raise SystemExit(f"nothing times {', '.join(sorted(wanted - timed))}")


def model() -> trellis.HMM:
    """Four overlapping Gaussian states that last 20 steps on average."""
    moves = [[0.95 if to == state else 0.05 / 3 for to in range(4)] for state in range(4)]
    return trellis.HMM([0.25] * 4, moves, trellis.Gaussian([0, 2, 4, 6], [1, 0.8, 1.2, 1]))


def tagged_sentences(tokens: int) -> tuple[list[list[list[str]]], list[list[str]]]:
    """Features and labels of sentences of 20 tokens, each with a word and the one before."""
    drawn = model().simulate(tokens)
    words = [round(100 * x) for x in drawn.observations.tolist()]
    features = [[f"w={word}", f"p={words[at - 1]}"] for at, word in enumerate(words)]
    labels = [f"L{state}" for state in drawn.states.tolist()]
    starts = range(0, tokens, 20)
    return [features[at : at + 20] for at in starts], [labels[at : at + 20] for at in starts]
