"""Which of several knowledge bases to verify a claim set with."""

import logging

from kbkit.evidence.retrieving import Searchable
from kbkit.suitability.profile import Survey

log = logging.getLogger(__name__)


def best_and_tied(scored: Survey) -> list[Searchable]:
    recommended = scored.ranking.recommended()
    chosen = recommended or scored.ranking.order[:1]
    best, *tied = (scored.names[kb] for kb in chosen)
    if not recommended:
        log.warning("No knowledge base fits these claims. Using the nearest, %s.", best)
    elif tied:
        log.info("Using %s, tied with %s. --select all uses them together.", best, ", ".join(tied))
    else:
        log.info("Using %s, which fits these claims best.", best)
    return [scored.kbs[kb] for kb in chosen]
