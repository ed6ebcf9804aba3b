"""The chart of CPU a move, as SVG."""

from typing import Any

LABELS = {
    "colyseus": "Colyseus (stores nothing)",
    "boardgame.io": "boardgame.io (stores nothing)",
    "websocket": "cardtable, WebSocket",
    "websocket_sasakki": "cardtable, WebSocket, Sasakki",
    "websocket_two_replicas": "cardtable, WebSocket, two replicas",
    "rest": "cardtable, REST and SSE",
    "grpc_session": "cardtable, gRPC session",
    "grpc_unary": "cardtable, gRPC calls and streams",
}
WIDTH, LEFT, LONGEST_BAR, TOP, ROW = 760, 250, 440, 64, 30
PEER, SERVER, REDIS = "#9aa3ab", "#1f7a55", "#c8402f"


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
        f'<tspan fill="{REDIS}">Red is Redis.</tspan></text>',
    ]
    for row, path in enumerate(paths):
        cpu, redis = saturated[path]["cpu_us"], saturated[path]["redis_us"]["median"]
        y = TOP + ROW * row
        least, most = (LEFT + scale * cpu[end] for end in ("min", "max"))
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 15}" text-anchor="end">{LABELS[path]}</text>',
            _bar(y, scale * cpu["median"], SERVER if redis else PEER),
            _bar(y, scale * redis, REDIS),
            f'<path d="M{least:.0f} {y + 10}H{most:.0f}" stroke="#222" stroke-width="1.5"/>',
            f'<text x="{most + 8:.0f}" y="{y + 15}">{cpu["median"]:,.0f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def _bar(y: int, width: float, colour: str) -> str:
    return f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="20" fill="{colour}"/>'
