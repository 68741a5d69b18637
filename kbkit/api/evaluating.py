"""Moved."""

from kbkit.api.labelled import ClaimSets as ClaimSets
from kbkit.api.labelled import labelled_sets as labelled_sets
