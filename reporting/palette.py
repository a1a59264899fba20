"""The one set of colours that every output uses. Text on any of its fills has a contrast of at least 4.5:1."""

from dataclasses import dataclass

INK = "#1b2430"
MUTED = "#566070"
RULE = "#d9dee5"
WASH = "#f4f6f9"
PAPER = "#ffffff"
ACCENT = "#1f5fa8"
GOOD = "#17694a"
BAD = "#b3331d"
SERIES = ("#1f5fa8", "#d9730d", "#17805a", "#8a4fbf", "#b3331d", "#566070")
OUTCOMES = {"worse": BAD, "better": GOOD, None: MUTED}

# Right and wrong are blue and orange, which colour-blind readers can tell apart. Every step takes INK as its text.
RIGHT_STEPS = ("#eef5fc", "#d6e8f8", "#b7d6f2", "#94c1ea", "#6fa9df")
WRONG_STEPS = ("#fff4e6", "#fee0bd", "#fdc58c", "#f9a45e", "#ef8043")
NEUTRAL_STEPS = ("#f4f6f9", "#e5e9ef", "#d0d7e0", "#b7c1ce", "#9caabb")  # for a share that is neither

# For a reader's dark theme. Page images, and all that is drawn on them, keep their colours.
DARK = {
    INK: "#e6eaf0",
    MUTED: "#a6b0bf",
    RULE: "#363f4c",
    WASH: "#1d242e",
    PAPER: "#12171e",
    ACCENT: "#82b7f5",
    GOOD: "#62cf9f",
    BAD: "#ff9482",
}
DARK_SERIES = ("#82b7f5", "#f5a451", "#62cf9f", "#c39bec", "#ff9482", "#a6b0bf")
DARK_STEPS = (
    *("#172434", "#19324e", "#1c416a", "#205186", "#2561a3"),
    *("#2c2117", "#462d16", "#623915", "#804414", "#9e4d14"),
    *("#1d242e", "#28313d", "#35404e", "#445061", "#546275"),
)
"""Right, wrong and neutral."""


@dataclass(frozen=True)
class Layer:
    key: str
    label: str
    meaning: str
    colour: str


STATES = (
    Layer("coverage", "Captured once", "Content under one box, which is its own", "#2ea44f"),
    Layer("overlap", "Captured again", "Content under several boxes, which adds to Overlap", "#f5c400"),
    Layer("trespass", "In a neighbour's box", "Content in another unit's box, which adds to Trespass", "#e5342b"),
    Layer("overlap_trespass", "Again, by a neighbour", "Both at once, which adds to Overlap and Trespass", "#9340c9"),
    Layer("excess", "Background in a box", "Background under a prediction, which is Excess", "#2f81f7"),
    Layer("missed", "Not captured", "Content under no prediction, which Coverage lacks", "#6e7681"),
)
"""In the order of the overlay's `State`. They are not named like COTe's parts, whose numbers differ from theirs."""
STATE_OPACITY = 0.4
PREDICTED_OUTLINE = "#c2187a"  # dashed; the truth's outline is solid INK
ASKED = "#ff6a00"  # the pixels of a matrix's cell

FATES = (
    Layer("lost", "Lost", "It lies mostly under no box.", "#6e7681"),
    Layer(
        "mistaken",
        "Mistaken",
        "It lies mostly under no box of its own role: text called a figure is never read.",
        "#9340c9",
    ),
    Layer(
        "mixed",
        "Mixed",
        "It shares a box with a region beside it, of another role, or with another table or picture.",
        "#e5342b",
    ),
    Layer("repeated", "Repeated", "It lies mostly under two or more boxes.", "#f5c400"),
    Layer(
        "broken",
        "Broken",
        "It is cut into pieces side by side, or is a table, picture or formula in pieces.",
        "#ef8043",
    ),
    Layer("clipped", "Clipped", "A part of it is cut off.", "#2f81f7"),
    Layer("intact", "Intact", "None of these. Merging or splitting text down one column is harmless.", "#2ea44f"),
)
"""In the order in which their rules are tried. Where a fate is like a state, it has that one's colour."""
