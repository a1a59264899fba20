"""weekly.eml, an unsent draft. Mail clients drop SVG, data: images and style sheets, so it has none."""

import hashlib
import io
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTP
from typing import TYPE_CHECKING

import numpy as np

from layout_report import palette
from layout_report.comparison.review import Review
from layout_report.writers.comparison import views
from layout_report.writers.html.environment import render

if TYPE_CHECKING:
    from layout_report.history.trend import Trend

# These keep the body under the 100 KB beyond which Gmail clips it.
_MOST_FINDINGS, _MOST_MODELS, _MOST_CAUTIONS, _LONGEST = 8, 15, 6, 500
_CHARTED_MODELS, _CHARTS_A_MODEL = 3, 3
_CHART_SIZE = (196, 120)  # in CSS pixels; it is drawn at twice that


@dataclass(frozen=True)
class Chart:
    id: str
    title: str
    description: str
    png: bytes


def mail_draft(review: Review, report_html: str) -> bytes:
    trends = [trend for trend in review.trends if len(trend.runs) > 1]
    charts = {trend.model: _charts(review, trend, number) for number, trend in enumerate(trends[:_CHARTED_MODELS])}

    message = EmailMessage(SMTP)
    printable = "".join(each if each.isprintable() else " " for each in review.headline).replace("=?", "= ?")
    message["Subject"] = views.shortened(f"Layout models, {review.date}: {printable.removesuffix('.')}", 160)
    message["X-Unsent"] = "1"
    message.set_content(_plain_text(review), cte="quoted-printable")
    body = render("mail/message.html.j2", **_context(review), charts=charts, chart_size=_CHART_SIZE)
    message.add_alternative(str(body), subtype="html", cte="quoted-printable")
    html_part = list(message.iter_parts())[1]
    assert isinstance(html_part, EmailMessage)
    for chart in (chart for some in charts.values() for chart in some):
        html_part.add_related(chart.png, "image", "png", cid=f"<{chart.id}>")
    attachment = report_html.encode()
    message.add_attachment(attachment, "text", "html", filename=f"{review.kind}.html", params={"charset": "utf-8"})
    # Boundaries are random by default, and the same history must give the same bytes.
    for number, part in enumerate(part for part in message.walk() if part.is_multipart()):
        part.set_boundary(f"=_{number}_{hashlib.sha256(attachment).hexdigest()[:24]}")
    return message.as_bytes()


def notebook_html(review: Review) -> str:
    """Notebooks drop style sheets too, so they get the mail's summary."""
    return str(render("mail/summary.html.j2", **_context(review), charts={}))


def _context(review: Review) -> dict[str, object]:
    return {
        "review": review,
        "views": views,
        "entries": review.entries[:_MOST_FINDINGS],
        "standings": review.standings[:_MOST_MODELS],
        "cautions": review.cautions[:_MOST_CAUTIONS],
        "longest": _LONGEST,
    }


def _plain_text(review: Review) -> str:
    findings = [
        f"{number}. {views.whose(review, entry)}: {entry.text}"
        for number, entry in enumerate(review.entries[:_MOST_FINDINGS], 1)
    ]
    closing = f"The attached {review.kind}.html has the trends, every change and the pages."
    lines = [review.headline, *findings, *review.cautions[:_MOST_CAUTIONS], closing]
    return "\n\n".join(views.shortened(line, _LONGEST) for line in lines) + "\n"


def _charts(review: Review, trend: "Trend", number: int) -> list[Chart]:
    panels = views.regression_panels(review, trend)[:1]
    panels += [each for each in views.leading_panels(review, trend) if not panels or each.title != panels[0].title]
    charts = []
    for place, panel in enumerate(panels[:_CHARTS_A_MODEL]):
        first, last = panel.values[~np.isnan(panel.values)][[0, -1]]
        description = f"{panel.title} over {len(trend.runs)} runs, from {first:.3f} to {last:.3f}"
        charts.append(Chart(f"chart-{number}-{place}@layout-report", panel.title, description, _png(trend, panel)))
    return charts


def _png(trend: "Trend", panel: views.Panel) -> bytes:
    """Names stay out of the picture: the mail client has fonts for every script, and matplotlib does not."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(_CHART_SIZE[0] / 100, _CHART_SIZE[1] / 100), dpi=200, facecolor=palette.PAPER)
    axes = figure.add_axes((0.17, 0.16, 0.74, 0.72), facecolor=palette.PAPER)
    colour = palette.ACCENT if panel.began is None else palette.BAD
    axes.plot(panel.values, color=colour, linewidth=1.4, marker="o", markersize=2.5 * (len(panel.values) <= 16))
    if panel.began is not None:
        axes.axvline(panel.began, color=palette.MUTED, linewidth=0.7, linestyle="--")
        axes.text(panel.began, 1.03, "began", transform=axes.get_xaxis_transform(), ha="center", size=7)
    low, high = panel.span
    axes.set_ylim(low - 0.08 * (high - low), high + 0.08 * (high - low))
    axes.set_xticks(*zip(*views.date_ticks(trend, 3), strict=True))
    axes.locator_params(axis="y", nbins=4, steps=[1, 2, 5, 10])
    axes.tick_params(length=0, labelsize=7, labelcolor=palette.MUTED)
    axes.grid(axis="y", color=palette.RULE, linewidth=0.6)
    axes.spines[:].set_visible(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()
