"""Decker's attention in words. The HTML page also draws it, with page/graph.js."""

from kbkit.records import Explanation

_MOST_CONCEPTS = 4


def attention_notes(explanation: Explanation) -> list[str]:
    concepts = sorted(explanation.concepts.items(), key=lambda item: -item[1])[:_MOST_CONCEPTS]
    shares = [
        *(f"fact {number} {share:.0%}" for number, share in enumerate(explanation.facts, 1)),
        *(f"{name.replace('_', ' ')} {share:.0%}" for name, share in concepts),
    ]
    return [f"Attention: {', '.join(shares)}."] if shares else []
