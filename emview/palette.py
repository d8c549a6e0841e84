"""The colours of components, the same in every chart and table, light or dark."""

# The first six are Okabe and Ito's colour-blind safe set; the rest keep apart from them in hue or
# lightness. Beyond twelve components the colours repeat, and the numbers tell them apart.
PALETTE = (
    *("#1a7fc1", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#7a5fd0", "#a6a02a", "#a6324f", "#3fb8a8", "#8c6a4a", "#6f8196"),
)
NEUTRAL = "#969696"  # Noise, and rows that have no cluster yet.


def colour(component: int, opacity: float = 1.0) -> str:
    code = NEUTRAL if component < 0 else PALETTE[component % len(PALETTE)]
    red, green, blue = bytes.fromhex(code[1:])
    return code if opacity == 1 else f"rgba({red},{green},{blue},{opacity})"
