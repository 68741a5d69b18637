"""The recipes that come with kbkit."""

from msgspec import Struct

from kbkit.bases.recipes import bundled_recipes, load_recipe


class RecipeSummary(Struct, frozen=True):
    """A recipe that `build` takes by `name`. `size` is that of its downloads."""

    name: str
    description: str
    size: str
    licence: str
    path: str


def recipes() -> list[RecipeSummary]:
    """List the bundled recipes, by name."""
    loaded = ((name, path, load_recipe(path)) for name, path in bundled_recipes().items())
    return [
        RecipeSummary(name, recipe.description, recipe.size, recipe.licence, str(path))
        for name, path, recipe in loaded
    ]
