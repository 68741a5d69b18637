"""Which values a shell completes as paths. click completes commands, options and choices itself."""

import click

_PATH_WORDS = {"CLAIMS", "DIR", "FILE", "FOLDER", "GRAPH", "KB", "MODEL", "OUT", "PATH", "SOURCE"}


def complete_paths(command: click.Command) -> None:
    """Offer files and folders for each value that the help calls by one of those words."""
    for parameter in command.params:
        shown = parameter.metavar or str(parameter.name).upper().removesuffix("PUT")
        if parameter.type is click.STRING and shown.strip("[].").split("|")[-1] in _PATH_WORDS:
            parameter.type = click.Path(readable=False)  # It checks nothing: the library does.
