"""Small SVG pictures. They hold numbers and fixed words only, so nothing in them needs escaping."""

import math

from llmaccept.load.capacity import CapacitySearch
from llmaccept.load.distribution import Distribution
from llmaccept.load.figures import FIGURES, Figure
from llmaccept.quantities import rounded
from llmaccept.wire.timing import Timing

Point = tuple[float, float]
_BLUE, _PALE, _RED, _GREY = "#1f6feb", "#9ec3f5", "#c62828", "#5b6470"
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 560, 220, 48, 24, 40, 38
_MOST_POINTS, _MOST_RANKS = 200, 100


def tokens_over_time(timing: Timing) -> str:
    times = timing.token_times_ns
    picked = sorted({*range(0, len(times), len(times) // _MOST_POINTS + 1), len(times) - 1})
    points = [(times[index] / 1e6, (index + 1) * timing.tokens / len(times)) for index in picked]
    end = timing.total_ms or points[-1][0]
    marks = [(points[0][0], f"first token {rounded(points[0][0])} ms", _GREY)]
    return _chart("Tokens received", "ms after the request began", [*points, (end, points[-1][1])], marks)


def distribution(values: Distribution, figure: Figure, budget: float | None = None) -> str:
    """The share of values at or below each one."""
    ranks = sorted({*range(1, values.size, values.size // _MOST_RANKS + 1), values.size})
    points = [(value, 100 * rank / values.size) for value, rank in zip(values.at_ranks(ranks), ranks, strict=True)]
    p95 = values.percentile(95) or 0.0
    marks = [(p95, f"p95 {rounded(p95)}", _GREY), *([(budget, f"budget {rounded(budget)}", _RED)] if budget else [])]
    return _chart(f"{figure.title.capitalize()}: % of {values.size:,} at or below", figure.unit, points, marks)


def against_load(search: CapacitySearch) -> dict[str, str]:
    """Each figure that has a budget, and the throughput, by their titles."""
    results = [(trial.load, trial.result) for trial in sorted(search.latest, key=lambda trial: trial.load)]
    label = "users" if search.whole else "requests a second"
    marks = [(search.capacity, f"capacity {search.capacity:,g}", _GREY)]
    tokens = [(load, result.per_second(result.tally.output_tokens)) for load, result in results]
    charts = {}
    for budget in results[0][1].budgets if results else ():
        values = [(load, result.tally.figures[budget.figure]) for load, result in results]
        if points := [(load, each.percentile(95) or 0.0) for load, each in values if each.size]:
            title = f"{FIGURES[budget.figure].title.capitalize()} at p95, ms"
            charts[title] = _chart(title, label, points, marks, steps=False, level=budget.amount)
    if tokens:
        charts["Throughput"] = _chart("Output tokens a second", label, tokens, marks, steps=False)
    return charts


def trend(nights: list[tuple[float, float]], slower: bool) -> str:
    """p50 and, paler, p95 of each night, from zero. Tonight is the dot."""
    top = max(p95 for _, p95 in nights) or 1.0

    def line(values: list[float]) -> list[Point]:
        return [
            (116 - 112 * (len(values) - 1 - n) / max(1, len(values) - 1), 26 - 22 * v / top)
            for n, v in enumerate(values)
        ]

    middle, high = line([p50 for p50, _ in nights]), line([p95 for _, p95 in nights])
    dot = f'<circle cx="{middle[-1][0]:.0f}" cy="{middle[-1][1]:.1f}" r="3" fill="{_RED if slower else _BLUE}"/>'
    return _svg(120, 30, f"Trend over {len(nights)} nights", _line(high, _PALE) + _line(middle, _BLUE) + dot)


def _chart(
    title: str,
    x_label: str,
    points: list[Point],
    marks: list[tuple[float, str, str]],
    steps: bool = True,
    level: float = 0.0,
) -> str:
    """`marks` are upright lines, and `level` is a budget across."""
    right = _round_up(max(points[-1][0], *(mark[0] for mark in marks)))
    top = _round_up(max(level, *(height for _, height in points)))
    floor = _HEIGHT - _BOTTOM

    def x(value: float) -> float:
        return _LEFT + (_WIDTH - _LEFT - _RIGHT) * value / right

    def y(value: float) -> float:
        return floor - (floor - _TOP) * value / top

    parts = ['<rect width="100%" height="100%" fill="#fff"/>', _text(8, 16, title, "start", "#1c2128")]
    for part in (0, 0.25, 0.5, 0.75, 1):
        parts.append(_line([(_LEFT, y(top * part)), (x(right), y(top * part))], "#e3e6ea", 1))
        parts += [
            _text(_LEFT - 6, y(top * part) + 4, f"{top * part:,g}", "end"),
            _text(x(right * part), floor + 15, f"{right * part:,g}"),
        ]
    line: list[Point] = [(x(0), floor)] * steps
    for at, height in points:
        line += [(x(at), line[-1][1]), (x(at), y(height))] if steps else [(x(at), y(height))]
    parts += [_line(line, _BLUE), _text(_WIDTH / 2, _HEIGHT - 6, x_label)]
    parts += [f'<circle cx="{at:.1f}" cy="{height:.1f}" r="3" fill="{_BLUE}"/>' for at, height in line if not steps]
    if level:
        parts.append(_line([(_LEFT, y(level)), (x(right), y(level))], _RED, 1))
        parts.append(_text(_LEFT + 4, y(level) - 4, f"budget {rounded(level)}", "start", _RED))
    for row, (at, label, colour) in enumerate(marks):
        side = "end" if at > right / 2 else "start"
        parts.append(_line([(x(at), _TOP - 2), (x(at), floor)], colour, 1))
        parts.append(_text(x(at) + (-4 if side == "end" else 4), floor - 6 if row else _TOP - 5, label, side, colour))
    return _svg(_WIDTH, _HEIGHT, title, "".join(parts))


def _round_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value)) if value > 0 else 1.0
    return next(step * power for step in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if step * power >= value * 0.9999)


def _line(points: list[Point], colour: str, width: int = 2) -> str:
    pairs = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{pairs}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", colour: str = _GREY) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{text}</text>'


def _svg(width: int, height: int, label: str, body: str) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    looks = f'role="img" aria-label="{label}" font-family="sans-serif" font-size="12"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {looks}>{body}</svg>'
