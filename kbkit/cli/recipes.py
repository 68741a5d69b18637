"""`kbkit recipes`."""

import click

from kbkit.cli.terminal import json_option, print_json


@click.command()
@click.argument("name", required=False)
@json_option
def recipes(name: str | None, as_json: bool) -> None:
    """List the recipes for standard knowledge bases, or print one to adapt.

    Example: kbkit recipes news > my-news.toml
    """
    from kbkit.api.recipes import recipes as list_recipes
    from kbkit.bases.recipes import load_recipe, recipe_path
    from kbkit.files.urls import without_credentials

    if name and as_json:
        print_json(load_recipe(recipe_path(name)))
    elif name:
        click.echo(
            without_credentials(recipe_path(name).read_text("utf-8", "replace")).encode(), nl=False
        )
    elif as_json:
        print_json(list_recipes())
    else:
        for recipe in list_recipes():
            click.echo(f"{click.style(recipe.name, bold=True)}: {recipe.description}")
            click.echo(f"    Size: {recipe.size}\n    Licence: {recipe.licence}")
