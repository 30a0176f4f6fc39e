"""The parts of hard cases. Hypothesis picks the shape of a case, and a seed fills in the numbers."""

import numpy as np
from hypothesis import strategies as st

from eslparity.catalog.samples import seeds

NEW = 4


def randoms(purpose):
    """Hypothesis likes to draw one seed twice, which would make the noise equal to a feature."""
    return seeds.map(lambda seed: np.random.default_rng([seed, *purpose.encode()]))


def sometimes(one_in):
    return st.sampled_from([False] * (one_in - 1) + [True])


@st.composite
def designs(draw, rows, columns, worst=6, smallest=-6, aliased=4):
    """rows + NEW rows with a condition number up to 10^worst, then each column in units from 10^smallest to 1e6."""
    random = draw(randoms("design"))
    rotation = np.linalg.qr(random.normal(size=(columns, columns))).Q
    sizes = np.geomspace(1, 10.0 ** -draw(st.integers(0, worst)), columns)
    x = random.normal(size=(rows + NEW, columns)) * sizes @ rotation + draw(st.sampled_from([0, 1, 10]))
    if draw(sometimes(5)):
        x[:, 0] = random.integers(0, 3, rows + NEW)
    if columns > 1 and draw(sometimes(aliased)):
        target = draw(st.integers(0, columns - 1))
        x[:, target] = np.delete(x, target, axis=1) @ random.integers(-2, 3, columns - 1)
    return x * 10.0 ** np.array(draw(st.lists(st.integers(smallest, 6), min_size=columns, max_size=columns)))


def signal(x, random):
    """A linear function of the columns, with mean 0 and a spread of about 1."""
    spread = x.std(axis=0)
    return (x - x.mean(axis=0)) / np.where(spread > 0, spread, 1) @ random.normal(size=x.shape[1]) / x.shape[1] ** 0.5


@st.composite
def regression_options(draw, rows, whole_weights=False):
    random, options = draw(randoms("options")), {"intercept": not draw(sometimes(5))}
    if draw(sometimes(3)):
        weights = random.integers(1, 5, rows) * 1.0 if whole_weights else random.lognormal(size=rows)
        if draw(st.booleans()):
            weights[2:][random.random(rows - 2) < 0.2] = 0
        options["weights"] = weights
    if draw(sometimes(4)):
        offset = random.normal(0, 0.1, rows + NEW)
        options |= {"offset": offset[:rows], "new_offset": offset[rows:]}
    return options


@st.composite
def classes(draw, least, most_columns=5, **design):
    """Unbalanced classes, from overlapping to far apart."""
    counts, random = draw(st.lists(st.integers(least, 30), min_size=2, max_size=5)), draw(randoms("classes"))
    codes = random.permutation(np.repeat(np.arange(len(counts)), counts))
    x = draw(designs(len(codes) + len(counts), draw(st.integers(1, most_columns)), **design))
    means = (x[: len(counts)] - x.mean(axis=0)) * draw(st.sampled_from([0.3, 1, 5]))
    train = x[len(counts) : -NEW] + means[codes]
    return {"x": train, "g": np.array(["a", "B", "c", "d 1", "D2"])[codes], "new": x[-NEW:]}


@st.composite
def priors(draw, inputs):
    shares = draw(randoms("prior")).uniform(0.05, 1, len(set(inputs["g"])))
    return {"prior": shares / shares.sum()} if draw(sometimes(3)) else {}
