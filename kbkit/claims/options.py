"""The settings for reading claims."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ClaimOptions:
    """How to read claims. What is left as `None` is worked out from the content."""

    format: str | None = None
    encoding: str | None = None
    id_field: str | None = None
    claim_field: str | None = None
    label_field: str | None = None
    labels: tuple[tuple[str, str], ...] = ()
    """Further spellings, each with a usual one: `(("mostly true", "supported"),)`."""
    check_labels: bool = False
    """Refuse an unknown label. Otherwise its claim is unlabelled, and keeps it in `meta`."""
    keep_disputed: bool = False
    """Keep disputed and half-true claims, unlabelled."""
