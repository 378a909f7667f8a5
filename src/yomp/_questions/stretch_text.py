"""A line's stretches, as a table to read."""

from yomp._questions.line import Line
from yomp._text.quantities import aligned, amount_text, length_text, shorten

_MOST_SHOWN = 15


def stretch_table(line: Line) -> list[str]:
    """The longest, in order, and a count of the rest."""
    shown = sorted(sorted(line.stretches, key=lambda each: -each.length)[:_MOST_SHOWN], key=lambda each: each.start)
    rows = []
    for stretch in shown:
        name = shorten(stretch.name) or "unnamed way"
        if not stretch.is_way:
            name = "off the ways" + ("" if stretch.steepest is None else f", up to {stretch.steepest:.0f}°")
        rows.append([f"  {name}", length_text(stretch.length), amount_text(stretch.cost, line.unit)])
    rest = len(line.stretches) - len(shown)
    return [*(aligned(rows) if rows else ()), *[f"  and {rest:,} shorter"] * (rest > 0)]
