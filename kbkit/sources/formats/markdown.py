"""Markdown: a file is one document, whose title is its front matter's or its first heading."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from kbkit.files.decoding import utf8_blocks
from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.cutting import as_text, whole_piece
from kbkit.sources.markup import is_tag
from kbkit.sources.pages.reading import title_and_text
from kbkit.sources.pieces import (
    NESTING_LEVELS,
    TOO_DEEP,
    MalformedError,
    Piece,
    ReadOptions,
    Record,
)

_FRONT_MATTER = re.compile(r"---[ \t]*\n((?=[\w-]+:).*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"""^([\w-]+):[ \t]+(["']?)(\S.*)\2$""", re.MULTILINE)
_NOTE = re.compile(r"^ {0,3}\[\^([\w-]+)\]:", re.MULTILINE)
_NOTE_MARK = re.compile(r"\[\^([\w-]+)\]")
_LABEL = re.compile(r"[A-Z][\w.' -]{0,30}:(?: |$)")
_SPECIAL_NAME = re.compile(r"init|main|name|all|file|version|\w+_\w+")
_SPARE_TOKENS = 200_000
_INLINE_MARKUP = re.compile(r"[\n\\`*_~\[<&]")


class _Parser(MarkdownIt):
    """Leaves out the work that cannot change the text."""

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url if url.startswith("#") else ""  # A link within the file may be a note's mark.


def _inline(state: StateCore) -> None:
    for token in state.tokens:
        if token.level >= NESTING_LEVELS - 1:  # The parser drops what lies deeper.
            raise MalformedError(TOO_DEEP)
        if token.type == "inline" and _INLINE_MARKUP.search(token.content):
            token.children = state.md.inline.parse(token.content, state.md, state.env, [])
            _keep_literal(token.children)
        elif token.type == "inline":
            token.children = [Token("text", "", 0, content=token.content)]


def _check_growth(state: StateBlock, start: int, end: int, is_trial: bool) -> bool:
    """The parser fills in a table's short rows, so a few lines can make any number of cells."""
    if len(state.tokens) > 3 * len(state.src) + _SPARE_TOKENS:
        raise MalformedError("its tables have many more cells in their headers than in their rows")
    return False


_PARSER = _Parser("commonmark", {"maxNesting": NESTING_LEVELS}).enable(["table", "strikethrough"])
_PARSER.block.ruler.before("table", "growth", _check_growth)
_PARSER.core.ruler.at("inline", _inline)


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("markdown", file, utf8_blocks(file, options.encoding), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    text, meta = as_text(piece.payload), {}
    if front := _FRONT_MATTER.match(text):
        entries = _ENTRY.findall("\n".join(map(str.rstrip, front[1].split("\n"))))
        text, meta = text[front.end() :], {name.lower(): value for name, _, value in entries}
    title = meta.pop("title", "")
    yield Document(piece.id, *title_and_text(_html(text), title), meta)


def _html(text: str) -> str:
    if "[^" in text and (notes := set(_NOTE.findall(text))):
        text = _NOTE.sub(r"\n\\[\1\\] ", text)
        text = _NOTE_MARK.sub(lambda mark: "" if mark[1] in notes else mark[0], text)
    return str(_PARSER.render(text))


def _keep_literal(tokens: list[Token]) -> None:
    """Undo what CommonMark takes for markup in `2*3*4`, `__init__` and `List<Item>`."""
    opened = []
    for at, token in enumerate(tokens):
        if token.type == "text":
            continue
        after = next((each.content for each in tokens[at + 1 : at + 4] if each.content), "")
        if token.type in ("em_open", "strong_open"):
            before = tokens[at - 1].content[-1:] if at else ""
            is_product = before.isalnum() and after[:1].isalnum()
            is_product &= token.markup == "*" or before.isdigit()
            is_name = token.markup == "__" and bool(_SPECIAL_NAME.fullmatch(after[:40]))
            opened.append(is_literal := (is_product and before.isascii()) or is_name)
        elif token.type in ("em_close", "strong_close"):
            is_literal = opened.pop()
        else:
            is_literal = token.type == "html_inline" and not is_tag(token.content)
        if is_literal:
            token.type, token.content = "text", token.content or token.markup
        elif token.type == "softbreak" and _LABEL.match(after):
            token.type = "hardbreak"
