"""The TeX in abstracts and formulas, as a reader would type it. What is not known stays."""

import re
import unicodedata

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho"
_GREEK += " varsigma sigma tau upsilon phi chi psi omega"
_SIGNS = [
    "times",
    "×",
    "pm",
    "±",
    "mp",
    "∓",
    "cdot",
    "·",
    "sim",
    "~",
    "simeq",
    "≃",
    "approx",
    "≈",
    "le",
    "≤",
    "leq",
    "≤",
    "ge",
    "≥",
    "geq",
    "≥",
    "ne",
    "≠",
    "neq",
    "≠",
    "ll",
    "≪",
    "gg",
    "≫",
    "lesssim",
    "≲",
    "gtrsim",
    "≳",
    "to",
    "→",
    "rightarrow",
    "→",
    "leftarrow",
    "←",
    "infty",
    "∞",
    "odot",
    "☉",
    "sun",
    "☉",
    "circ",
    "°",
    "deg",
    "°",
    "in",
    "∈",
    "propto",
    "∝",
    "sqrt",
    "√",
    "sum",
    "∑",
    "prod",
    "∏",
    "int",
    "∫",
    "partial",
    "∂",
    "nabla",
    "∇",
    "equiv",
    "≡",
    "ldots",
    "…",
    "dots",
    "…",
    "cdots",
    "…",
    "ell",
    "ℓ",
    "hbar",
    "ħ",
    "AA",
    "Å",
    "prime",
    "′",
    "subset",
    "⊂",
    "subseteq",
    "⊆",
    "cup",
    "∪",
    "cap",
    "∩",
    "otimes",
    "⊗",
    "oplus",
    "⊕",
    "langle",
    "⟨",
    "rangle",
    "⟩",
    "varepsilon",
    "ε",
    "varphi",
    "φ",
    "perp",
    "⊥",
    "forall",
    "∀",
    "exists",
    "∃",
    "lt",
    "<",
    "gt",
    ">",
]
_FUNCTIONS = "log ln exp sin cos tan min max lim det dim"
_STYLES = """it bf em rm sl sc tt sf cal emph text textit textbf textrm texttt textsc mathrm mathbf
    mathit mathcal mathbb mathsf mathfrak boldsymbol mbox hbox operatorname left right url
    displaystyle scriptstyle textstyle"""
_COMMANDS = {
    **{name: chr(ord("α") + at) for at, name in enumerate(_GREEK.split())},
    **{name.title(): chr(ord("α") + at).upper() for at, name in enumerate(_GREEK.split())},
    **dict(zip(_SIGNS[::2], _SIGNS[1::2], strict=True)),
    **{name: name for name in _FUNCTIONS.split()},
    **dict.fromkeys(_STYLES.split(), ""),
    **dict.fromkeys(["quad", "qquad", ",", ";", ":", " ", "\\"], " "),
    "!": "",
    "%": "%",
    "&": "&",
    "_": "_",
    "#": "#",
    "$": "$",
    "{": "{",
    "}": "}",
}
_ACCENTS = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "~": "\u0303"}

_ACCENTED = re.compile(r"""\\(['`"^~])(?:\{([A-Za-z])\}|([A-Za-z]))""")
_FRACTION = re.compile(r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}")
_STYLED = re.compile(rf"\\(?:{'|'.join(_STYLES.split())})\b\s*(?:\{{([^{{}}]*)\}})?")
_GROUP = re.compile(r"(\\[A-Za-z]+|[_^}]|\\)?\{([^{}]*)\}")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_DOLLAR = re.compile(r"(?<!\\)\$")
_SIMPLE = re.compile(r"[-+]?[\w.]+|[-+]|\\[A-Za-z]+")


def plain_tex(text: str) -> str:
    if "\\" not in text and "$" not in text and "{" not in text:
        return text
    text = _ACCENTED.sub(
        lambda m: unicodedata.normalize("NFC", (m[2] or m[3]) + _ACCENTS[m[1]]), text
    )
    text = _STYLED.sub(lambda match: "" if match[1] is None else f"{{{match[1]}}}", text)
    text = _FRACTION.sub(lambda match: f" {_bracketed(match[1])}/{_bracketed(match[2])}", text)
    text = _GROUP.sub(_ungrouped, _GROUP.sub(_ungrouped, text))
    without_dollars, dollars = _DOLLAR.subn("", re.sub(r"(?<=\w)~(?=[$\\])|(?<=\.)~", " ", text))
    text = text if dollars % 2 else without_dollars
    return _COMMAND.sub(lambda match: _COMMANDS.get(match[1], match[0]), text)


def _bracketed(term: str) -> str:
    return term if _SIMPLE.fullmatch(term) else f"({term})"


def _ungrouped(match: re.Match[str]) -> str:
    before, inside = match[1] or "", match[2]
    if before in ("_", "^", "\\sqrt"):
        return before + (f"({inside})" if before == "\\sqrt" else _bracketed(inside.strip()))
    if before[1:] in _COMMANDS and before != "\\":
        return _COMMANDS[before[1:]] + inside
    return match[0] if before or "," in inside else inside
