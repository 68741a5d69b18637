"""Word's equations, as a reader would type them."""

from kbkit.sources.docx.styles import W
from kbkit.sources.tex import bracketed
from kbkit.sources.xml_records import Element

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def equation(node: Element) -> str:
    kind = node.tag.removeprefix(M)
    if kind == "t":
        return node.text or ""
    if kind.endswith("Pr") or kind == f"{W}del":
        return ""
    parts = [(child.tag.removeprefix(M), equation(child)) for child in node]
    named = {name: text.strip() for name, text in parts}
    terms = [text for name, text in parts if name in ("e", "mr", "oMath")]

    def option(name: str, default: str) -> str:
        found = node.find(f"{M}{kind}Pr/{M}{name}")
        return default if found is None else found.get(f"{M}val", default)

    signs = (("_", "sub"), ("_", "lim"), ("^", "sup"))
    scripts = "".join(sign + bracketed(named[name]) for sign, name in signs if named.get(name))
    base = named.get("e", "")
    match kind:
        case "f":  # The space keeps 7½ from reading as 71/2.
            return f" {bracketed(named.get('num', ''))}/{bracketed(named.get('den', ''))} "
        case "sSup" | "sSub" | "sSubSup" | "limLow" | "limUpp":
            return base + scripts
        case "rad":
            degree = named.get("deg")
            return f"({base})^(1/{degree})" if degree else f"√({base})"
        case "d":
            return option("begChr", "(") + option("sepChr", "|").join(terms) + option("endChr", ")")
        case "nary":
            return f"{option('chr', '∫')}{scripts} {base}"
        case "func":
            return f" {named.get('fName', '')} {base}"
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(terms)
        case "mr":
            return ", ".join(terms)
    return "".join(text for _, text in parts)
