"""Units as files spell them."""

import pytest

from yomp._text.units import kmh_per, metres_per

LENGTHS = {
    1: ["m", "Meters", "metre", "m a.s.l.", "masl", "meters above sea level", "m (NAVD88)", "[m]", "m MSL"],
    0.01: ["cm", "centimeters", "0.01 m"],
    0.1: ["decimetre", "1e-1 m"],
    1000: ["km", "kilometers"],
    0.3048: ["FEET", "ft.", "international_foot", "Foot_International", "feet above ground"],
    1200 / 3937: ["us-ft", "ftUS", "Foot_US", "US_survey_foot", "US survey feet", "ft_us", "U.S. Foot", "ft (US)"],
    None: ["", "m2", "m/s", "m s-1", "ms", "K", "furlong", "1", "0 m", "m**2 s**-2"],
}
SPEEDS = {
    1: ["km/h", "KPH", "km h-1", "kilometres per hour", "km/hr"],
    3.6: ["m/s", "m s-1", "m s**-1", "m.s^-1", "meter_per_second", "m s⁻¹", "ms-1"],
    1.609344: ["mph", "miles per hour"],
    1.852: ["knots"],
    0.06: ["m/min"],
    None: ["m", "s/m", "min/km", "m/s2", "m s-2", "ms"],
}


@pytest.mark.parametrize(("parse", "table"), [(metres_per, LENGTHS), (kmh_per, SPEEDS)])
def test_spellings(parse, table):
    expected = {spelling: size for size, spellings in table.items() for spelling in spellings}
    assert {spelling: parse(spelling) for spelling in expected} == pytest.approx(expected)
