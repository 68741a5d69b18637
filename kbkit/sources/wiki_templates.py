"""What Wikipedia's templates add to a sentence. The numbers and dates in them are the facts."""

import calendar
import re
from collections.abc import Callable
from typing import NamedTuple


class Call(NamedTuple):
    """One use of a template, with its numbered and its named arguments."""

    name: str
    values: list[str]
    named: dict[str, str]

    def value(self, at: int) -> str:
        return self.values[at] if at < len(self.values) else ""


_SILENT = re.compile(
    r"cit(?:e |ation)|sfn|harv|efn|refn|r$|rp$|ref$|note|#|ipa|respell|pronunc|audio|infobox|legend"
    r"|flag ?icon|flagdeco|anchor|main$|see also|further|update|inflation[-/]|age$|age in "
    r"|defaultsort|dead link"
    r"|webarchive|sort ?key|hs$|color ?box|ref label|font color"
)
_CONSTANTS = {
    **dict.fromkeys(["nbsp", "spaces", "space", "thinsp", "sp", "br", "break", "-"], " "),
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
_UNITS = {
    "C": "°C",
    "F": "°F",
    "C-change": "°C",
    "F-change": "°F",
    "kn": "knots",
    "acre": "acres",
    "km2": "km²",
    "m2": "m²",
    "m3": "m³",
    "km3": "km³",
    "sqkm": "km²",
    "sqmi": "sq mi",
    "sqft": "sq ft",
    "cuft": "cu ft",
    "LT": "long tons",
    "ST": "short tons",
    "MT": "t",
    "USgal": "US gal",
    "oilbbl": "barrels",
    "Moilbbl": "million barrels",
    "PD/km2": "per km²",
    "Goilbbl": "billion barrels",
    "Tcuft": "trillion cu ft",
    "PD/sqmi": "per sq mi",
}
_POWERS = {"e3": "thousand", "e6": "million", "e9": "billion", "e12": "trillion"}
_RANGES = {"-": "–", "–": "–", "x": " × ", "×": " × ", "+/-": " ± ", "±": " ± ", ",": ", "}
_RANGES |= {word + end: f" {word} " for word in ("to", "and", "or", "by") for end in ("", "(-)")}
_CURRENCIES = {"us$": "US$", "usd": "US$", "gbp": "£", "eur": "€", "€": "€", "a$": "A$"}
_CURRENCIES |= {"aud": "A$", "cad": "CA$", "jpy": "¥", "inr": "₹", "cny": "CN¥", "£": "£"}
_NUMBER = re.compile(r"[-−+]?[0-9.]")


def render(source: str, *, in_sentence: bool) -> str:
    """The text of the template whose braces held `source`. Boxes and notes have none."""
    head, _, arguments = source.partition("|")
    name = " ".join(head.replace("_", " ").lower().split()).removeprefix("template:")
    if name.startswith("formatnum:"):
        return head.partition(":")[2].strip()
    if _SILENT.match(name):
        return ""
    if name in _CONSTANTS and (name not in ("yes", "no", "n/a", "sic") or not arguments):
        return _CONSTANTS[name]
    show = _RENDERERS.get(name) or (_first if name.startswith(("lang-", "script/")) else None)
    if show is None and not in_sentence:
        return ""
    call = _call(name, arguments)
    # One that is not known, with words before it and a space between, is part of the sentence.
    return show(call) if show else " ".join(filter(None, call.values))


def _call(name: str, arguments: str) -> Call:
    values, named = [], {}
    for argument in arguments.split("|") if arguments else ():
        key, equals, value = argument.partition("=")
        if not equals or "<" in key:
            values.append(argument.strip())
        elif key.strip().isdecimal():
            values.append(value.strip())
        else:
            named[key.strip().lower()] = value.strip()
    return Call(name, values, named)


def _first(call: Call) -> str:
    return call.values[0] if call.values else call.named.get("text", "")


def _last(call: Call) -> str:
    return call.values[-1] if call.values else call.named.get("text", "")


def _measure(call: Call) -> str:
    """`8848|m|ft`, `20|-|30|cm` or `6|ft|2|in`, in the unit that the editor gave."""
    values, words, at = call.values, [], 0
    while at + 1 < len(values) and _NUMBER.match(values[at]) and values[at + 1]:
        amount = values[at]
        while at + 3 < len(values) and values[at + 1] in _RANGES:
            amount += _RANGES[values[at + 1]] + values[at + 2]
            at += 2
        unit = values[at + 1]
        if power := next(filter(unit.startswith, _POWERS), ""):
            amount, unit = f"{amount} {_POWERS[power]}", unit.removeprefix(power)
        words += [amount, _UNITS.get(unit, unit)]
        at += 2
    return " ".join(words) or _first(call)


def _value(call: Call) -> str:
    get = call.named.get
    errors = "".join(error if error[:1] in "(+-−" else f" ± {error}" for error in call.values[1:])
    power = f"×10^{get('e')}" if get("e") else ""
    unit, per = get("u") or get("ul") or "", get("up") or get("upl")
    return f"{get('p', '')}{_first(call)}{errors}{power} {unit}{f'/{per}' if per else ''}".strip()


def _spelled_date(parts: list[str], *, day_first: bool) -> str:
    year, month, day = [*parts, "", "", ""][:3]
    if not re.fullmatch(r"-?[0-9]{1,4}", year):
        return year
    if re.fullmatch(r"0?[1-9]|1[0-2]", month):
        month = calendar.month_name[int(month)]
    if day := day.lstrip("0"):
        return f"{day} {month} {year}" if day_first else f"{month} {day}, {year}"
    return f"{month} {year}".strip()


def _date(call: Call) -> str:
    parts = call.values or [call.named.get(part, "") for part in ("year", "month", "day")]
    if call.name.endswith("year and age"):  # Whose second value may be another year.
        parts = parts[:1]
    return _spelled_date(parts, day_first=call.named.get("df", "n").lower()[:1] in "yd")


def _as_of(call: Call) -> str:
    get = call.named.get
    words = "" if get("bare") else "since" if get("since") else "as of"
    date = _spelled_date(call.values, day_first=get("df", "").lower() != "us")
    return get("alt") or f"{words if get('lc') else words.capitalize()} {date}".strip()


def _old_style_date(call: Call) -> str:
    return f"{call.value(0)} (O.S. {call.value(2)}) {call.value(1)}"


def _fraction(call: Call) -> str:
    *whole, above, below = call.values if len(call.values) > 1 else ["1", _first(call)]
    return " ".join([*whole, f"{above}/{below}"])


def _coordinates(call: Call) -> str:
    if call.named.get("display") in ("title", "t"):
        return ""
    text, signs = "", iter("°′″")
    values = [value for value in call.values if value and ":" not in value]
    if len(values) == 2:
        return ", ".join(values)
    for value in values:
        if value in ("N", "S", "E", "W"):
            text, signs = f"{text}{value} ", iter("°′″")
        else:
            text += value + next(signs, "")
    return text.strip()


def _with_original(call: Call) -> str:
    first, *others = [*filter(None, call.values)] or [""]
    return f"{first} ({', '.join(others)})" if others else first


def _quotation(call: Call) -> str:
    return f"\n\n{call.named.get('text') or call.named.get('quote') or _first(call)}\n\n"


def _ship(call: Call) -> str:
    return f"{call.name.upper()} {_first(call)}"


def _height(call: Call) -> str:
    units = ("m", "cm", "ft", "in", "kg", "lb")
    return " ".join(f"{call.named[unit]} {unit}" for unit in units if call.named.get(unit))


def _interlanguage(call: Call) -> str:
    has_code_first = len(call.values) > 1 and re.fullmatch("[a-z]{2}", call.values[0])
    return call.named.get("lt") or (call.values[1] if has_code_first else _first(call))


type _Renderer = Callable[[Call], str]
_BY_NAMES: dict[str, _Renderer] = {
    "convert,cvt": _measure,
    "val": _value,
    "birth date,birth date and age,death date,death date and age,start date,end date,dob,bda,dda,"
    "start date and age,end date and age,film date,dts,date,birth year,death year,birth-date,"
    "death-date,birth year and age,death year and age,release date,date table sorting": _date,
    "as of,asof": _as_of,
    "oldstyledate": _old_style_date,
    "frac,sfrac,fraction": _fraction,
    "coord": _coordinates,
    "nihongo,nihongo2,nihongo3": _with_original,
    "quote,blockquote,cquote,quotation,bquote,poem quote": _quotation,
    "uss,hms,ss,mv,rms,sms,hmas,hmcs,usns": _ship,
    "height,weight": _height,
    "ill,interlanguage link": _interlanguage,
    "nowrap,nobr,small,smaller,big,large,larger,sc,smallcaps,em,strong,var,math,mvar,abbr,tooltip,"
    "formatprice,format price,"
    "nts,number table sorting,formatnum,flag,flagcountry,flagu,nq,sub,vr,code,mono,center,nobold,"
    "yes,no,n/a,won,nom,railgauge,track gauge,keypress,vanchor,noitalic": _first,
    "lang,rtl-lang,transl,transliteration,sort,resize,color,script": _last,
    "chem,chem2,linktext,sic": lambda call: "".join(call.values),
    "sortname": lambda call: " ".join(call.values[:2]),
    "hlist,ubl,unbulleted list,flatlist,plainlist": lambda call: ", ".join(call.values),
    "columns-list,div col": lambda call: f"\n{_last(call)}\n" if "*" in _last(call) else "",
    "circa,c.,ca": lambda call: f"c. {' – '.join(call.values)}",
    "floruit,fl,fl.": lambda call: f"fl. {'–'.join(call.values)}",
    "reign,r.": lambda call: f"r. {'–'.join(call.values)}",
    "e,10^,x10^": lambda call: f"×10^{_first(call)}",
    "sup": lambda call: f"<sup>{_first(call)}</sup>",
    "angbr": lambda call: f"⟨{_first(call)}⟩",
    "inflation": lambda call: f"{call.value(1)} (at {call.value(2)} prices)",
    "pop density": lambda call: f"{call.value(0)} per {call.value(1)} {call.value(2)}",
    "music": lambda call: {"flat": "♭", "sharp": "♯", "natural": "♮"}.get(_first(call), ""),
    "zh": lambda call: ", ".join(filter(None, map(call.named.get, "cstp"))),
    ",".join(_CURRENCIES): lambda call: _CURRENCIES[call.name] + _first(call),
}
_RENDERERS = {name: show for names, show in _BY_NAMES.items() for name in names.split(",")}
