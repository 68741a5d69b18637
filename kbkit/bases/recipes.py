"""Recipes: TOML files that say where a knowledge base's sources are and how to read them."""

import dataclasses
import glob
import logging
import os
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from kbkit.errors import InputError, OptionError
from kbkit.files.decoding import check_encoding
from kbkit.files.inputs import PathName
from kbkit.files.urls import without_credentials
from kbkit.folders import bundled_folder
from kbkit.sources.formats import check_format
from kbkit.sources.pieces import ReadOptions

logger = logging.getLogger(__name__)

_CHECKSUM = (
    "^(md5:[0-9a-fA-F]{32}|sha1:[0-9a-fA-F]{40}|sha256:[0-9a-fA-F]{64}|sha512:[0-9a-fA-F]{128})$"
)


class RecipeSource(Struct, frozen=True, forbid_unknown_fields=True):
    """A path from the recipe's own folder, or a URL."""

    path: str | None = None
    url: Annotated[str, Meta(pattern="^https?://")] | None = None
    checksum: Annotated[str, Meta(pattern=_CHECKSUM)] | None = None
    files: str | None = None
    """Makes `url` a folder's index page, from which the files with such names are taken."""
    checksum_suffix: str | None = None
    """Added to a file's URL, gives that of its published checksum."""

    def __post_init__(self) -> None:
        if (self.path is None) == (self.url is None):
            raise ValueError("A source has either `path` or `url`")
        if self.path is not None and (self.checksum or self.files or self.checksum_suffix):
            raise ValueError("`checksum`, `checksum_suffix` and `files` go only with `url`")
        if self.checksum and (self.files or self.checksum_suffix):
            raise ValueError("`checksum` goes with neither `files` nor `checksum_suffix`")


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    """The content of a recipe's file."""

    sources: Annotated[list[RecipeSource], Meta(min_length=1)]
    description: str = ""
    size: str = ""
    licence: str = ""
    template: bool = False
    """It is there to be copied and filled in."""
    chunk: Annotated[int, Meta(gt=0)] | None = None
    options: ReadOptions = ReadOptions()


@dataclass(frozen=True, slots=True)
class Prepared:
    """All that `build` needs from a recipe."""

    sources: Iterator[str]
    """Downloaded and verified when first asked for, so a build that is refused fetches nothing."""
    reading: ReadOptions
    chunk: int | None


def bundled_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled_folder("indexes").glob("*.toml"))}


def recipe_path(recipe: PathName) -> Path:
    """The file of a recipe that is given by its name or its path."""
    bundled = bundled_recipes()
    path = bundled.get(recipe) if isinstance(recipe, str) else None
    if not (path := path or Path(recipe)).is_file():
        named = without_credentials(str(recipe))
        raise InputError(f"{named} is neither a file nor one of the recipes: {', '.join(bundled)}")
    return path


def load_recipe(path: Path) -> Recipe:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        recipe = msgspec.convert(table, Recipe)
        known = [field.name for field in dataclasses.fields(ReadOptions)]
        if unknown := sorted(table.get("options", {}).keys() - set(known)):
            raise OptionError(f"There is no option {unknown[0]!r}. Choose from {', '.join(known)}")
        check_format(recipe.options.format)
        check_encoding(recipe.options.encoding)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a sound recipe: {error}") from None
    return recipe


def prepare(recipe: PathName, reading: ReadOptions = ReadOptions()) -> Prepared:  # noqa: B008
    """Load a recipe. Options set in `reading` win over the recipe's."""
    path = recipe_path(recipe)
    loaded = load_recipe(path)
    if loaded.template and path in bundled_recipes().values():
        raise InputError(
            f"{recipe} is a template. Save it with `kbkit recipes {path.stem} > my.toml`,"
            " list your sources in it, and build with --recipe my.toml"
        )
    chosen = {name: value for name, value in dataclasses.asdict(reading).items() if value}
    sources = (found for source in loaded.sources for found in _on_disk(source, path.parent))
    return Prepared(sources, dataclasses.replace(loaded.options, **chosen), loaded.chunk)


def _on_disk(source: RecipeSource, folder: Path) -> list[str]:
    if source.url is None:
        given = Path(source.path or "").expanduser()
        # The folder's own name is no pattern, whatever brackets it has.
        start = folder if (folder / given).exists() else Path(glob.escape(str(folder)))
        return [os.fspath(start.absolute() / given)]
    from kbkit.files.downloads import download, listed_files, published_checksum

    if not (source.checksum or source.checksum_suffix):
        named = without_credentials(source.url)
        logger.info("The recipe has no checksum for %s, so it is not verified.", named)
    paths = []
    for url in listed_files(source.url, source.files) if source.files else [source.url]:
        suffix = source.checksum_suffix
        checksum = published_checksum(url + suffix) if suffix else source.checksum
        paths.append(os.fspath(download(url, checksum and checksum.lower())))
    return paths
