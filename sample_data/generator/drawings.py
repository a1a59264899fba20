"""The charts, illustrations and formulas on the pages."""

from collections.abc import Callable

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch, Polygon, Rectangle
from PIL import Image

from layout_report.sample_data.generator.page import DOTS, INK

Drawing = Callable[[Axes, str], None]  # the string is the document's accent colour

_AMBER, _GREY, _PALE = "#e09a3a", "#8f9aa3", "#d5e2ea"
_SETTINGS = {"font.size": 7, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}


def render(drawing: Drawing, width: float, height: float, accent: str) -> Image.Image:
    with matplotlib.style.context(_SETTINGS, after_reset=True):
        figure = Figure((width / 100, height / 100), dpi=100 * DOTS, layout="constrained")
        drawing(figure.add_subplot(), accent)
        return _ink(figure)


def render_formula(tex: str, size: float) -> Image.Image:
    with matplotlib.style.context("default"):
        figure = Figure((4, 1), dpi=100 * DOTS)
        figure.text(0.02, 0.5, f"${tex}$", size=size * 0.76, color=INK, math_fontfamily="stix")
        return _ink(figure)


def _ink(figure: Figure) -> Image.Image:
    figure.set_facecolor("none")
    for axes in figure.axes:
        axes.set_facecolor("none")
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    picture = Image.frombytes("RGBA", size, pixels)
    return picture.crop(picture.getbbox())


def bars(axes: Axes, accent: str) -> None:
    years = np.arange(2019, 2025)
    axes.bar(years - 0.2, [212, 188, 241, 286, 318, 362], 0.38, color=accent, label="Freight")
    axes.bar(years + 0.2, [141, 74, 112, 168, 197, 224], 0.38, color=_AMBER, label="Passengers")
    axes.set_ylabel("Revenue, millions")
    axes.legend(ncols=2, loc="upper left")


def ring(axes: Axes, accent: str) -> None:
    labels = ["Freight 52%", "Passengers 32%", "Ports 11%", "Other 5%"]
    axes.pie([52, 32, 11, 5], labels=labels, colors=[accent, _AMBER, _GREY, _PALE], wedgeprops={"width": 0.42})


def curves(axes: Axes, accent: str) -> None:
    distance = np.linspace(0, 60, 13)
    for decay, colour, marker, label in ((0.05, accent, "o", "Dense"), (0.022, _AMBER, "s", "Sparse")):
        height = np.exp(-decay * distance)
        axes.plot(distance, height, color=colour, linewidth=1, label=label)
        axes.plot(distance, height + 0.025 * np.sin(distance * 7), marker, color=colour, markersize=2.5)
    axes.set(xlabel="Distance into the bed (m)", ylabel="Relative wave height")
    axes.legend()


def scatter(axes: Axes, accent: str) -> None:
    draws = np.random.default_rng(1)
    measured = draws.uniform(4, 40, 70)
    axes.plot([0, 44], [0, 44], "--", color=_GREY, linewidth=1)
    axes.plot(measured, measured + draws.normal(0, 2.4, 70), "o", color=accent, markersize=2.5)
    axes.set(xlabel="Measured height (cm)", ylabel="Predicted height (cm)")


def tide(axes: Axes, accent: str) -> None:
    hours = np.linspace(0, 72, 500)
    level = 1.4 + np.sin(hours / 1.98) * (0.8 + 0.25 * np.sin(hours / 15))
    axes.fill_between(hours, level, color=_PALE)
    axes.plot(hours, level, color=accent, linewidth=1)
    axes.set(xlabel="Hours from deployment", ylabel="Depth (m)", xlim=(0, 72), ylim=(0, 2.6))


def harbour(axes: Axes, accent: str) -> None:
    axes.set(xlim=(0, 100), ylim=(0, 40))
    axes.axis("off")
    x = np.linspace(0, 100, 200)
    axes.fill_between(x, 40, color=_PALE, linewidth=0)
    axes.plot(80, 31, "o", color=_AMBER, markersize=24)
    axes.fill_between(x, 19 + 5 * np.sin(x / 11) + 2 * np.sin(x / 4.3), color=_GREY, linewidth=0)
    axes.fill_between(x, 12 + 0.35 * np.sin(x), color=accent, linewidth=0)
    axes.add_patch(Polygon([(22, 15), (25, 9.5), (58, 9.5), (64, 16)], color=INK))
    for block in ((27, 15.3, 29, 4), (31, 19.3, 20, 3.2)):
        axes.add_patch(Rectangle(block[:2], block[2], block[3], color="white"))
    axes.add_patch(Rectangle((36, 22.7), 3.5, 4, color=_AMBER))
    axes.plot(np.arange(29.5, 55, 3), np.full(9, 17.4), "s", color=accent, markersize=3)
    for start, y in ((6, 6), (30, 4), (52, 6.5), (74, 3.5), (84, 8)):
        axes.plot([start, start + 9], [y, y], color=_PALE, linewidth=1)


def rotor(axes: Axes, accent: str) -> None:
    """A pump in section, with numbered parts."""
    axes.set(xlim=(-2.3, 2.3), ylim=(-1.35, 1.5), aspect="equal")
    axes.axis("off")
    for x in (-1.75, 0.9):
        axes.add_patch(Rectangle((x, -0.2), 0.85, 0.4, facecolor="white", edgecolor=INK))
    axes.add_patch(Circle((0, 0), 1.12, facecolor="white", edgecolor=accent, hatch="////", linewidth=1.3))
    axes.add_patch(Circle((0, 0), 0.94, facecolor="white", edgecolor=INK))
    radius = np.linspace(0.22, 0.86, 20)
    for start in np.linspace(0, 2 * np.pi, 8, endpoint=False):
        axes.plot(radius * np.cos(start + radius), radius * np.sin(start + radius), color=accent, linewidth=1.6)
    axes.add_patch(Circle((0, 0), 0.22, facecolor="white", edgecolor=INK, zorder=3))
    parts = (((-1.5, 0.2), (-1.9, 0.8)), ((-0.6, 0.85), (-1.2, 1.3)), ((0.45, 0.45), (1.3, 1.2)), ((0, 0), (1.5, -1)))
    for number, (part, label) in enumerate(parts):
        axes.annotate(str(10 + 2 * number), part, label, size=9, arrowprops={"arrowstyle": "-", "linewidth": 0.6})


def flow(*steps: str) -> Drawing:
    def draw(axes: Axes, accent: str) -> None:
        axes.set(xlim=(-0.45, len(steps) - 0.55), ylim=(-0.5, 0.5))
        axes.axis("off")
        for x, step in enumerate(steps):
            axes.add_patch(FancyBboxPatch((x - 0.32, -0.36), 0.64, 0.72, "round,pad=0.03", fill=False, color=accent))
            axes.text(x, 0, step, ha="center", va="center", size=8)
            if x:
                axes.annotate("", (x - 0.36, 0), (x - 0.64, 0), arrowprops={"arrowstyle": "-|>", "color": accent})

    return draw
