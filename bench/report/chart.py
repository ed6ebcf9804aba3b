"""The chart of CPU a move, as SVG."""

from typing import Any

from bench.paths import WAYS
from bench.report.tables import LABELS

WIDTH, LEFT, LONGEST_BAR, TOP, ROW = 860, 350, 440, 64, 30
PEER, SERVER, STORE, BALANCER = "#9aa3ab", "#1f7a55", "#c8402f", "#2f62c8"


def chart(saturated: dict[str, Any]) -> str:
    paths = [path for path in LABELS if path in saturated]
    scale = LONGEST_BAR / max(saturated[path]["cpu_us"]["max"] for path in paths)
    height = TOP + ROW * len(paths) + 12
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        '<text x="12" y="24" font-size="16" font-weight="bold">Microseconds of CPU a move, '
        "saturated</text>",
        '<text x="12" y="44">Median of the rounds; the line is their range. '
        f'<tspan fill="{STORE}">Red is the store.</tspan> '
        f'<tspan fill="{BALANCER}">Blue is the balancer.</tspan></text>',
    ]
    for row, path in enumerate(paths):
        cpu = saturated[path]["cpu_us"]
        store, balancer = (saturated[path][part]["median"] for part in ("redis_us", "balancer_us"))
        y = TOP + ROW * row
        least, most = (LEFT + scale * cpu[end] for end in ("min", "max"))
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 15}" text-anchor="end">{LABELS[path]}</text>',
            _bar(y, scale * cpu["median"], SERVER if path in WAYS else PEER),
            _bar(y, scale * (store + balancer), BALANCER),
            _bar(y, scale * store, STORE),
            f'<path d="M{least:.0f} {y + 10}H{most:.0f}" stroke="#222" stroke-width="1.5"/>',
            f'<text x="{most + 8:.0f}" y="{y + 15}">{cpu["median"]:,.0f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def _bar(y: int, width: float, colour: str) -> str:
    return f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="20" fill="{colour}"/>'
