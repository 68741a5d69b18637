"""What kbkit needs from anything that judges a claim against a passage."""

from kbkit.verification.cases import Case as Case
