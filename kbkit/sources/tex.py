"""The TeX in abstracts and formulas, as a reader would type it. What is not known stays."""

import re
import unicodedata

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho"
_GREEK += " varsigma sigma tau upsilon phi chi psi omega"
_SIGNS = """times× pm± mp∓ cdot· sim~ simeq≃ approx≈ le≤ leq≤ ge≥ geq≥ ne≠ neq≠ ll≪ gg≫ lesssim≲
    gtrsim≳ to→ rightarrow→ leftarrow← infty∞ odot☉ sun☉ circ° deg° in∈ propto∝ sqrt√ sum∑ prod∏
    int∫ partial∂ nabla∇ equiv≡ ldots… dots… cdots… ellℓ hbarħ AAÅ prime′ subset⊂ subseteq⊆ cup∪
    cap∩ otimes⊗ oplus⊕ langle⟨ rangle⟩ varepsilonε varphiφ perp⊥ forall∀ exists∃ lt< gt>
    varthetaθ over/ dotsb… ast* star* mid| div÷ cong≅ mapsto↦ setminus∖ wedge∧ vee∨ dagger†
    leftrightarrow↔ neg¬ Rightarrow⇒ land∧ lor∨"""
_FUNCTIONS = "log ln exp sin cos tan min max lim det dim"
_STYLES = """it bf em rm sl sc tt sf cal emph text textit textbf textrm texttt textsc mathrm mathbf
    mathit mathcal mathbb mathsf mathfrak boldsymbol mbox hbox operatorname left right url
    displaystyle scriptstyle textstyle big Big bigg Bigg limits bm mathscr"""
_COMMANDS = {
    **{name: chr(ord("α") + at) for at, name in enumerate(_GREEK.split())},
    **{name.title(): chr(ord("α") + at).upper() for at, name in enumerate(_GREEK.split())},
    **{sign[:-1]: sign[-1] for sign in _SIGNS.split()},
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
_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{\w+\*?\}")
_MARKED = re.compile(r"\\(bar|overline|hat|tilde|vec|dot)\b\s*(?:\{(\\?\w+)\}|(\\?\w+))")
_MARKS = {"bar": "\u0304", "overline": "\u0304", "hat": "\u0302", "tilde": "\u0303"}
_MARKS |= {"vec": "\u20d7", "dot": "\u0307"}
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
# A dollar sign between a space and a digit starts a price, and cannot end a formula.
_FORMULA = re.compile(r"(?<!\\)\$(\$)?+((?:[^$\\]++|\\.)*+)(?!(?<=[\s(–])\$[0-9])\$(?(1)\$)")
_TIE = re.compile(r"(?<=\w)~(?=[$\\])|(?<=\.)~")
_SIMPLE = re.compile(r"[-+]?[\w.]+|[-+]|\\[A-Za-z]+")


def plain_tex(text: str) -> str:
    if "\\" not in text and "$" not in text and "{" not in text:
        return text
    text = _ACCENTED.sub(
        lambda m: unicodedata.normalize("NFC", (m[2] or m[3]) + _ACCENTS[m[1]]), text
    )
    text = _MARKED.sub(lambda m: (m[2] or m[3]) + _MARKS[m[1]], _ENVIRONMENT.sub("", text))
    text = _STYLED.sub(lambda match: "" if match[1] is None else f"{{{match[1]}}}", text)
    for _ in range(3 if "{" in text else 0):  # Groups within groups.
        text = _FRACTION.sub(lambda m: f" {bracketed(m[1])}/{bracketed(m[2])}", text)
        text = _GROUP.sub(_ungrouped, text)
    text = _FORMULA.sub(lambda match: match[2], _TIE.sub(" ", text))
    return _COMMAND.sub(lambda match: _COMMANDS.get(match[1], match[0]), text)


def bracketed(term: str) -> str:
    return term if _SIMPLE.fullmatch(term) else f"({term})"


def _ungrouped(match: re.Match[str]) -> str:
    before, inside = match[1] or "", match[2]
    if before in ("_", "^", "\\sqrt"):
        return before + (f"({inside})" if before == "\\sqrt" else bracketed(inside.strip()))
    if before[1:] in _COMMANDS and before != "\\":
        return _COMMANDS[before[1:]] + inside
    return match[0] if before or "," in inside else inside
