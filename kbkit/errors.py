"""The errors that kbkit raises on purpose. Each message names the place, the cause and the fix."""


class KbkitError(Exception):
    """Base of every error that a user can cause or mend."""


class OptionError(KbkitError, ValueError):
    """An argument is out of range, or does not go with another."""


class InputError(KbkitError):
    """A source or a claim file cannot be read."""


class StoreError(KbkitError):
    """A folder is no knowledge base, or cannot be read or written as one."""


class BusyError(StoreError):
    """Another writer is changing the knowledge base. The same call works once it has ended."""


class DamagedError(StoreError):
    """A file of a knowledge base is missing, cut short or altered."""


class NotFoundError(KbkitError, KeyError):
    """No document has the given id."""

    __str__ = Exception.__str__  # KeyError would wrap the message in quotes.


class ModelError(KbkitError):
    """A model cannot be had, or does not suit its job."""


class SearchError(KbkitError):
    """A web search is not set up, has failed, or would pass its budget."""


class ClusterError(KbkitError):
    """A Ray cluster cannot be joined, or cannot finish a task."""
