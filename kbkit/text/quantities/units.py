"""The units that news, abstracts and reference works use, each with its size in a base unit."""

from typing import NamedTuple

from kbkit.text.quantities.words import table


class Unit(NamedTuple):
    dimension: str
    size: float = 1.0
    zero: float = 0.0


COUNT, SHARE, POINTS = Unit("count"), Unit("share"), Unit("share points")
PERCENT = Unit("share", 0.01)
TIMES = Unit("share", 1.0, -1.0)
"""Three times as much is a rise of 200%."""

_YEAR = 365.25 * 86400
_SIZES: dict[str, dict[str, float]] = {
    "share": {"% percent per_cent pct": 0.01},
    "share points": {
        "percentage_point* percentage-point percent_point* %_point* pp": 0.01,
        "basis_point*": 1e-4,
    },
    "length": {
        "nm nanometre* nanometer*": 1e-9, "µm μm micron* micrometre* micrometer*": 1e-6,
        "mm millimetre* millimeter*": 1e-3, "cm centimetre* centimeter*": 0.01,
        "m metre* meter*": 1, "km* kilometre* kilometer*": 1e3, "inch inches": 0.0254,
        "ft foot feet": 0.3048, "yd yard*": 0.9144, "mi mile*": 1609.344, "nautical_mile*": 1852,
    },
    "area": {
        "m2 m_2 m² sq_m square_metre* square_meter*": 1, "ha hectare*": 1e4, "acre*": 4046.8564224,
        "km2 km_2 km² sq_km square_km square_kilometre* square_kilometer*": 1e6,
        "sq_ft square_foot square_feet": 0.09290304, "sq_mi square_mile*": 2589988.110336,
    },
    "volume": {
        "ml millilitre* milliliter*": 1e-3, "cl": 0.01, "l litre* liter*": 1,
        "m3 m³ cubic_metre* cubic_meter*": 1e3,
    },
    "mass": {
        "µg μg mcg microgram*": 1e-6, "mg milligram*": 1e-3, "g gram* gramme*": 1,
        "kg* kilo* kilogram*": 1e3, "tonne* metric_ton*": 1e6, "oz ounce*": 28.349523125,
        "lb*": 453.59237,
    },
    "time": {
        "ms millisecond*": 1e-3, "sec* second*": 1, "min* minute*": 60, "h hr* hour*": 3600,
        "day*": 86400, "week*": 7 * 86400, "fortnight*": 14 * 86400, "month*": _YEAR / 12,
        "yr* year*": _YEAR, "decade*": 10 * _YEAR, "century centuries": 100 * _YEAR,
    },
    "speed": {
        "km/h kph kmh km_per_hour km_an_hour kilometres_per_hour kilometers_per_hour"
        " kilometres_an_hour kilometers_an_hour": 1,
        "mph miles_per_hour miles_an_hour": 1.609344, "knot*": 1.852,
        "m/s metres_per_second meters_per_second": 3.6,
    },
    "power": {"watt*": 1, "kw kilowatt*": 1e3, "mw megawatt*": 1e6, "gw gigawatt*": 1e9},
    "energy": {
        "kwh kilowatt_hour* kilowatt-hour*": 1, "mwh megawatt_hour* megawatt-hour*": 1e3,
        "gwh gigawatt_hour* gigawatt-hour*": 1e6, "twh terawatt_hour* terawatt-hour*": 1e9,
    },
    "data": {"kb kilobyte*": 1e3, "mb megabyte*": 1e6, "gb gigabyte*": 1e9, "tb terabyte*": 1e12},
    "concentration": {"ppm parts_per_million": 1, "ppb parts_per_billion": 1e-3},
    # These have several sizes, so each is compared only with itself.
    "tons": {"ton*": 1}, "gallons": {"gallon*": 1}, "degrees": {"° degree*": 1},
    "money $": {"$ us$ usd dollar* us_dollar*": 1, "cent*": 0.01},
    "money £": {"£ gbp pound* pounds_sterling": 1, "p pence": 0.01},
    "money €": {"€ eur euro*": 1},
    "money ¥": {"¥ jpy yen": 1},
    "money ₹": {"₹ inr rs rs. rupee*": 1},
}  # fmt: skip
_TEMPERATURES = table({
    "c °c °_c ℃ celsius degree*_celsius degree*_centigrade degree*_c": Unit("temperature"),
    "f °f °_f ℉ fahrenheit degree*_fahrenheit degree*_f": Unit("temperature", 5 / 9, -160 / 9),
    "kelvin*": Unit("temperature", 1, -273.15),
})  # fmt: skip
_SIZED = {
    name: Unit(dimension, size)
    for dimension, sizes in _SIZES.items()
    for name, size in table(sizes).items()
}

# A star stands for an optional plural ending.
UNITS = {
    name.replace("*", ending): unit
    for name, unit in (_SIZED | _TEMPERATURES).items()
    for ending in ("", "s")
}
CURRENCY_SIGNS = ("$", "us$", "usd", "£", "gbp", "€", "eur", "¥", "jpy", "₹", "inr", "rs", "rs.")
PERIODS = table({
    "hour hourly": 3600.0, "day daily": 86400.0, "week weekly": 7 * 86400.0,
    "month monthly": _YEAR / 12, "year yearly annually annum": _YEAR,
})  # fmt: skip
