"""The figures of the verify page, as embedded images."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import get_args

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eslparity.render import plots

_PIXELS_PER_INCH = 100
_SHARPNESS = 1.6


@dataclass(frozen=True)
class Image:
    title: str
    width: int
    data: str


@dataclass(frozen=True)
class Exhibit:
    caption: str
    images: list[Image]
    """Separate, so that a narrow screen can stack them."""
    opens_the_page: bool


_Draw = Callable[[Axes], Axes]
_EXHIBITS: list[tuple[str, list[_Draw], tuple[float, float], str]] = [
    ("lm", [plots.course], (5.6, 5.8), "The mistyped line is the fitted one with the sign of its intercept turned."),
    (
        "mixture",
        [partial(plots.mixture, rule=rule) for rule in get_args(plots.MixtureRule)],
        (4.6, 4.2),
        "One sample of the ESL mixture under four rules. Test errors are over 10,000 new points.",
    ),
    ("knn", [plots.error_against_k], (5.6, 3.8), "Training error flatters small k: at k = 1 it is always 0."),
    ("nearest-distance", [plots.median_distance], (5.6, 3.8), "In many dimensions no point is near the centre."),
    (
        "independence",
        [plots.independence_against_lda],
        (5.6, 3.8),
        "Mean exact risk over 20 training sets, with bars of two standard errors. LDA is worst where its covariance"
        " just turns singular, and nears guessing again as features are added.",
    ),
]


def gallery(subjects: set[str]) -> list[Exhibit]:
    return [
        Exhibit(caption, [_image(draw, inches) for draw in panels], plots.course in panels)
        for subject, panels, inches, caption in _EXHIBITS
        if subject in subjects
    ]


def _image(draw: _Draw, inches: tuple[float, float]) -> Image:
    figure, png = Figure(figsize=inches, layout="constrained"), io.BytesIO()
    title = draw(figure.add_subplot()).get_title()
    figure.savefig(png, format="png", dpi=_PIXELS_PER_INCH * _SHARPNESS, metadata={"Software": None})
    return Image(title, round(inches[0] * _PIXELS_PER_INCH), base64.b64encode(png.getvalue()).decode())
