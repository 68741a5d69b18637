"""What Wikipedia's templates add to a sentence."""

import re
from collections.abc import Callable

from kbkit.sources.wikitext import figures
from kbkit.sources.wikitext.calls import APART, BREAK, Call, first_value, last_value, parse_call
from kbkit.sources.wikitext.infoboxes import INFOBOX, packed_infobox

_SILENT = re.compile(
    r"cit(?:e |ation)|sfn|harv|efn|refn|r$|rp$|ref$|note|#|ipa|respell|pronunc|audio|legend"
    r"|flag ?icon|flagdeco|anchor|main$|see also|further|update|inflation[-/]|age$|age in "
    r"|defaultsort|dead link"
    r"|webarchive|sort ?key|hs$|color ?box|ref label|font color"
    r"|fn$|fnb$|(?:in|de)crease|steady|ref num"
)
_CONSTANTS = {
    **dict.fromkeys(["nbsp", "spaces", "space", "thinsp", "sp", "-"], " "),
    **dict.fromkeys(["br", "break"], BREAK),
    **dict.fromkeys(["end", "s-end", "end box", "table end", "end table", "!)"], "\n|}\n"),
    **{name: APART + name for name in ("1/2", "1/3", "2/3", "1/4", "3/4")},
    "half": f"{APART}1/2",
    **dict.fromkeys(["snd", "snds", "spnd", "spaced ndash", "spaced en dash", "dash"], " – "),
    **dict.fromkeys(["mdash", "mdashb", "em dash"], "—"),
    **dict.fromkeys(["ndash", "en dash", "--"], "–"),
    "'": "&#39;",
    "'s": "&#39;s",
    "' \"": '&#39;"',
    "\"'": '"&#39;',
    '-"': '"',
    "=": "&#61;",
    "!": "&#124;",
    "eqm": "⇌",
    "·": " · ",
    "dot": " · ",
    "pi": "π",
    "times": "×",
    "minus": "−",
    "degree": "°",
    "sic": "",
    "yes": "Yes",
    "no": "No",
    "n/a": "N/A",
}
_CURRENCIES = {"us$": "US$", "usd": "US$", "gbp": "£", "eur": "€", "€": "€", "a$": "A$"}
_CURRENCIES |= {"aud": "A$", "cad": "CA$", "jpy": "¥", "inr": "₹", "cny": "CN¥", "£": "£"}


def render(source: str, *, in_sentence: bool) -> str:
    """The text of the template whose braces held `source`. Banners and notes have none."""
    head, _, arguments = source.partition("|")
    name = " ".join(head.replace("_", " ").lower().split()).removeprefix("template:")
    if name.startswith("formatnum:"):
        return head.partition(":")[2].strip()
    if INFOBOX.match(name):
        return packed_infobox(parse_call(name, arguments, keep_case=True))
    if _SILENT.match(name):
        return ""
    if name in _CONSTANTS and (name not in ("yes", "no", "n/a", "sic") or not arguments):
        return _CONSTANTS[name]
    show = _RENDERERS.get(name) or (first_value if name.startswith(("lang-", "script/")) else None)
    if show is None and not in_sentence:
        return ""
    call = parse_call(name, arguments)
    # One that is not known, with words before it and a space between, is part of the sentence.
    return show(call) if show else " ".join(filter(None, call.values))


def _with_original(call: Call) -> str:
    first, *others = [*filter(None, call.values)] or [""]
    return f"{first} ({', '.join(others)})" if others else first


def _quotation(call: Call) -> str:
    return f"\n\n{call.named.get('text') or call.named.get('quote') or first_value(call)}\n\n"


def _series(call: Call) -> str:
    items = (line.strip("*# ") for value in call.values for line in value.split("\n"))
    return ", ".join(filter(None, items)).replace(":, ", ": ")


def _marriage(call: Call) -> str:
    ending = call.named.get("end") or call.named.get("reason") or "until"
    years = [f"married {call.value(1)}"] * bool(call.value(1))
    years += [f"{ending} {call.value(2)}"] * bool(call.value(2))
    return f"{call.value(0)} ({', '.join(years)})"


def _ship(call: Call) -> str:
    return f"{call.name.upper()} {first_value(call)}"


def _interlanguage(call: Call) -> str:
    has_code_first = len(call.values) > 1 and re.fullmatch("[a-z]{2}", call.values[0])
    return call.named.get("lt") or (call.values[1] if has_code_first else first_value(call))


type _Renderer = Callable[[Call], str]
_BY_NAMES: dict[str, _Renderer] = {
    "convert,cvt": figures.measure,
    "val": figures.quantity,
    "birth date,birth date and age,death date,death date and age,start date,end date,dob,bda,dda,"
    "start date and age,end date and age,film date,dts,date,birth year,death year,birth-date,"
    "death-date,birth year and age,death year and age,release date,"
    "date table sorting": figures.full_date,
    "as of,asof": figures.as_of,
    "oldstyledate": figures.old_style_date,
    "frac,sfrac,fraction": figures.fraction,
    "coord": figures.coordinates,
    "nihongo,nihongo2,nihongo3": _with_original,
    "quote,blockquote,cquote,quotation,bquote,poem quote": _quotation,
    "uss,hms,ss,mv,rms,sms,hmas,hmcs,usns": _ship,
    "height,weight": figures.height,
    "ill,interlanguage link": _interlanguage,
    "nowrap,nobr,small,smaller,big,large,larger,sc,smallcaps,em,strong,var,math,mvar,abbr,tooltip,"
    "formatprice,format price,"
    "nts,number table sorting,formatnum,flag,flagcountry,flagu,nq,sub,vr,code,mono,center,nobold,"
    "url,url2,nobreak,nowraplinks,longitem,"
    "yes,no,n/a,won,nom,railgauge,track gauge,keypress,vanchor,noitalic": first_value,
    "lang,native name,rtl-lang,transl,transliteration,sort,resize,color,script": last_value,
    "chem,chem2,linktext,sic": lambda call: "".join(call.values),
    "sortname": lambda call: " ".join(call.values[:2]),
    "hlist,ubl,ubil,unbulleted list,flatlist,flat list,plainlist,plain list,bulleted list,"
    "collapsible list,enum,cslist": _series,
    "marriage,married": _marriage,
    "columns-list,div col": lambda call: (
        f"\n{last_value(call)}\n" if "*" in last_value(call) else ""
    ),
    "circa,c.,ca": lambda call: f"c. {' – '.join(call.values)}",
    "floruit,fl,fl.": lambda call: f"fl. {'–'.join(call.values)}",
    "reign,r.": lambda call: f"r. {'–'.join(call.values)}",
    "e,10^,x10^": lambda call: f"×10^{first_value(call)}",
    "sup": lambda call: f"<sup>{first_value(call)}</sup>",
    "nee,née": lambda call: f"née {first_value(call)}",
    "bartable": lambda call: "".join(call.values[:2]),
    "angbr": lambda call: f"⟨{first_value(call)}⟩",
    "inflation": lambda call: f"{call.value(1)} (at {call.value(2)} prices)",
    "pop density": lambda call: f"{call.value(0)} per {call.value(1)} {call.value(2)}",
    "music": lambda call: {"flat": "♭", "sharp": "♯", "natural": "♮"}.get(first_value(call), ""),
    "zh": lambda call: ", ".join(filter(None, map(call.named.get, "cstp"))),
    ",".join(_CURRENCIES): lambda call: _CURRENCIES[call.name] + first_value(call),
}
_RENDERERS = {name: show for names, show in _BY_NAMES.items() for name in names.split(",")}
