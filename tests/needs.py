"""Tools that a developer's machine may lack, and that CI must have."""

import os

import pytest


def need(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
