"""The `search` command."""

from dataclasses import replace

import click

import kbkit
from kbkit.claims.options import ClaimOptions
from kbkit.cli.filters import filter_options
from kbkit.cli.inspecting import kb_argument
from kbkit.cli.reading import claim_options
from kbkit.cli.terminal import json_option, print_json
from kbkit.retrieval.protocol import Method

_HITS_AT_ONCE = 20_000


@click.command()
@kb_argument
@click.argument("query", required=False)
@click.option("--queries", metavar="FILE", help="Search for each claim in a file, or in - (stdin).")
@click.option("-k", type=click.IntRange(1), default=10, show_default=True, help="Hits a query.")
@filter_options
@click.option("--k1", type=float, help="BM25's saturation of term frequency.  [default: 0.9]")
@click.option("--b", type=float, help="BM25's normalisation by length.  [default: 0.4]")
@click.option("--title-weight", type=float, help="What a title's term counts for.  [default: 2]")
@click.option("--trec", is_flag=True, help="Print a TREC run, with each claim's id as its topic.")
@claim_options
@json_option
def search(
    kb: str,
    query: str | None,
    queries: str | None,
    k: int,
    retriever: Method | None,
    where: dict[str, list[str]] | None,
    before: str | None,
    claim_reading: ClaimOptions,
    trec: bool,
    as_json: bool,
    **settings: float | None,
) -> None:
    """Find the documents that best match a query, which is plain text.

    Example: kbkit search news "sea level rise" -k 5
    """
    if (query is None) == (queries is None):
        raise click.UsageError("give either a QUERY or --queries FILE")
    if trec and as_json:
        raise click.UsageError("--trec does not go with --json")
    from kbkit.reports.hits import SearchResult, list_hits, trec_run
    from kbkit.retrieval.filters import cutoffs

    base = kbkit.open(kb).using(retriever or "bm25")
    if queries is None:
        claims = [kbkit.Claim("1", str(query).encode(errors="replace").decode())]
    else:
        claims = kbkit.read_claims(queries, claim_reading).claims
    days = cutoffs(before, claims)
    weighting = replace(kbkit.Weighting(), **{n: v for n, v in settings.items() if v is not None})
    step = max(1, _HITS_AT_ONCE // k)
    for start in range(0, len(claims), step):
        texts = [claim.text for claim in claims[start : start + step]]
        cut = days[start : start + step] if isinstance(days, list) else days
        found = base.search_many(texts, k, where=where, before=cut, weighting=weighting)
        for claim in claims[start : start + step]:
            if trec:
                click.echo(trec_run(claim.id, found.pop(0)).encode(), nl=False)
                continue
            result = SearchResult.of(claim.text, found.pop(0))
            print_json(result) if as_json else click.echo(list_hits(result))
