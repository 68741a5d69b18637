"""Code compares quantities. The model only says which of a passage's quantities a claim means."""

from kbkit.verification.quantities.probing import Probe, probes
from kbkit.verification.quantities.settling import settle

__all__ = ["Probe", "probes", "settle"]
