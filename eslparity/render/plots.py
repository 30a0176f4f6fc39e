"""The figures. Colours are Okabe and Ito's, and nothing is told apart by colour alone."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator, ScalarFormatter

from eslparity import arrays, models, theory
from eslparity.arrays import Floats, Ints
from eslparity.catalog.course import TYPED_LINE, course_data, course_model, line_rule
from eslparity.catalog.mixture import SEED
from eslparity.rng import RStream

MixtureRule = Literal["least-squares", "15-nn", "1-nn", "bayes"]

_BLUE, _ORANGE, _GREEN, _VERMILION, _PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"
_CURVES = ((_VERMILION, "s", "--"), (_BLUE, "o", "-"), (_GREEN, "^", "-."))
_RESOLUTION = 300
_TEST_POINTS = 5000


def course(ax: Axes) -> Axes:
    """The course's training set, with the Bayes, fitted and mistyped lines."""
    (x, red), (test, truth) = course_data()
    _scatter(ax, x, red, (_GREEN, _VERMILION), ("green (0)", "red (1)"))
    lines = (
        ("Bayes", course_model().boundary(), "black", ":"),
        ("least squares", models.lm(x, red).boundary(), _BLUE, "-"),
        ("as mistyped", line_rule(*TYPED_LINE), _PURPLE, "--"),
    )
    for name, rule, colour, style in lines:
        a, b = rule.line
        label = f"{name}, test error {np.mean(rule.predict(test) != truth):.3f}"
        ax.axline((1, a + b), slope=b, color=colour, linestyle=style, linewidth=2, label=label)
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal", title="The course example and its sign slip")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=2, frameon=False, fontsize="small")
    return ax


def mixture(ax: Axes, rule: MixtureRule = "bayes", seed: int = SEED) -> Axes:
    """A sample of the ESL mixture, with one rule's regions and boundary."""
    model, (x, g), (test, truth) = _mixture_data(seed)
    rules: dict[str, tuple[str, Callable[[Floats], Any]]] = {
        "least-squares": ("Least squares", models.lm(x, g).predict),
        "15-nn": ("15 nearest neighbours", lambda at: models.knn_mean(x, at, g, 15)),
        "1-nn": ("1 nearest neighbour", lambda at: models.knn_mean(x, at, g, 1)),
        "bayes": ("Bayes rule", lambda at: model.posterior(at)[:, 1]),
    }
    arrays.one_of(rule, "rule", tuple(rules))
    name, orangeness = rules[rule]
    x1, x2 = np.meshgrid(*(np.linspace(each.min() - 0.3, each.max() + 0.3, _RESOLUTION) for each in x.T))
    surface = orangeness(np.column_stack([x1.ravel(), x2.ravel()])).reshape(x1.shape)
    ax.contourf(x1, x2, surface, [-1e9, 0.5, 1e9], colors=[_BLUE, _ORANGE], alpha=0.15)
    ax.contour(x1, x2, surface, [0.5], colors="black", linewidths=1.2)
    _scatter(ax, x, g, (_BLUE, _ORANGE), ("blue (0)", "orange (1)"))
    train_error, test_error = (np.mean((orangeness(at) > 0.5) != y) for at, y in ((x, g), (test, truth)))
    ax.set(
        xlabel="$x_1$", ylabel="$x_2$", title=f"{name}\ntraining error {train_error:.3f}, test error {test_error:.3f}"
    )
    boundary = Line2D([], [], color="black", linewidth=1.2, label="boundary")
    ax.legend(handles=[*ax.get_legend_handles_labels()[0], boundary], fontsize="small", framealpha=0.9)
    return ax


def error_against_k(ax: Axes, seed: int = SEED) -> Axes:
    """k-NN's training and test error on the mixture, beside the Bayes risk."""
    model, (x, g), (test, truth) = _mixture_data(seed)
    ks = [1, 3, 5, 7, 11, 15, 21, 31, 45, 69, 101, 151]
    for (name, at, y), style in zip((("training", x, g), ("test", test, truth)), _CURVES, strict=False):
        _curve(ax, ks, [np.mean(models.knn(x, at, g, k).labels != y) for k in ks], name, style)
    ax.axhline(model.bayes_risk(), color="black", linestyle=":", label="Bayes risk")
    _log_x(ax, [1, 3, 7, 15, 45, 151])
    ax.set(xlabel="neighbours, k", ylabel="error rate", title="k-NN on the mixture")
    ax.legend(frameon=False)
    return ax


def median_distance(ax: Axes) -> Axes:
    """The median distance from the centre of the unit ball to the nearest of n points."""
    p = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100])
    for n, style in zip((10, 500, 1_000_000), _CURVES, strict=True):
        _curve(ax, p, theory.nearest_distance_median(n, p), f"n = {n:,}", style)
    _log_x(ax, [1, 2, 5, 10, 20, 50, 100])
    ax.set(xlabel="dimension, p", ylabel="median distance", ylim=(0, 1), title="The nearest point in the unit ball")
    ax.legend(frameon=False)
    return ax


def independence_against_lda(ax: Axes, seed: int = 1) -> Axes:
    """Mean exact risks from `dimension_experiment`, with bars of two standard errors."""
    result = theory.dimension_experiment(RStream(seed))
    ratio = result.dimensions / result.rows
    names = {"lda": "LDA", "independence": "Independence Rule", "shrunken": "with shrunken means"}
    for (rule, risks), style in zip(result.risks.items(), _CURVES, strict=True):
        _curve(ax, ratio, risks.mean(axis=1), names[rule], style)
        bars = 2 * risks.std(axis=1, ddof=1) / np.sqrt(risks.shape[1])
        ax.errorbar(ratio, risks.mean(axis=1), bars, fmt="none", ecolor=style[0])
    ax.plot(ratio, result.bayes, color="black", linestyle=":", label="Bayes risk")
    _log_x(ax, [0.1, 0.3, 1, 3, 10])
    ax.set(xlabel=f"features per training row, p / n (n = {result.rows})", ylabel="risk", ylim=(0.1, 0.5))
    ax.set_title("The Independence Rule against LDA")
    ax.legend(frameon=False, loc="upper left", fontsize="small")
    return ax


def _mixture_data(seed: int) -> tuple[theory.Mixture, tuple[Floats, Ints], tuple[Floats, Ints]]:
    rng = RStream(seed)
    model = theory.Mixture.draw(rng)
    return model, model.sample(100, rng), model.sample(_TEST_POINTS, rng)


def _scatter(ax: Axes, x: Floats, g: Ints, colours: tuple[str, str], names: tuple[str, str]) -> None:
    ax.scatter(x[g == 0, 0], x[g == 0, 1], s=20, marker="o", facecolors="none", edgecolors=colours[0], label=names[0])
    ax.scatter(x[g == 1, 0], x[g == 1, 1], s=20, marker="^", color=colours[1], linewidths=0, label=names[1])


def _curve(ax: Axes, x: Any, y: Any, label: str, style: tuple[str, str, str]) -> None:
    ax.plot(x, y, color=style[0], marker=style[1], linestyle=style[2], markersize=5, label=label)


def _log_x(ax: Axes, ticks: list[float]) -> None:
    ax.set(xscale="log", xticks=ticks)
    ax.xaxis.set_major_formatter(ScalarFormatter())
    ax.xaxis.set_minor_locator(NullLocator())
