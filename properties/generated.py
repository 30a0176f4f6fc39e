"""Strategies for hard cases. Hypothesis picks the shape of a case, and a seed fills in the numbers."""

import numpy as np
from hypothesis import strategies as st
from scipy.special import expit

from eslparity.catalog.independence import INDEPENDENCE
from eslparity.catalog.indicator import INDICATOR
from eslparity.catalog.knn import KNN
from eslparity.catalog.rng import RNG
from eslparity.catalog.rng import draw as call
from eslparity.catalog.samples import seeds
from eslparity.methods.discriminant import LDA, QDA
from eslparity.methods.glm import GLM
from eslparity.methods.lm import LM
from eslparity.models.families import FAMILIES
from eslparity.parity import Case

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
def lm_cases(draw):
    rows, random = draw(st.integers(2, 60)), draw(randoms("lm"))
    x = draw(designs(rows, draw(st.integers(1, 6)), worst=9))
    shape = (2, rows) if draw(sometimes(8)) else (rows,)
    y = 3 + signal(x, random)[:rows] + random.normal(size=shape) * 10.0 ** draw(st.integers(-4, 1))
    y = y.T * 10.0 ** draw(st.integers(-6, 6))
    return Case("lm/generated", LM, {"x": x[:rows], "y": y, "new": x[rows:]} | draw(regression_options(rows)))


@st.composite
def glm_cases(draw):
    rows, random = draw(st.integers(10, 80)), draw(randoms("glm"))
    x = draw(designs(rows, draw(st.integers(1, 4)), worst=5))
    family = draw(st.sampled_from(["binomial", *FAMILIES]))
    options = draw(regression_options(rows, whole_weights="binomial" in family))
    eta = signal(x, random)[:rows]
    if "binomial" in family:
        chance = expit(eta * draw(st.sampled_from([0.5, 1, 2, 6])) - draw(st.sampled_from([0, 1.5])))  # 6: separation
        form = draw(st.sampled_from(["bits", "labels", "two columns", "proportions"]))
        trials = np.ones(rows, dtype=int) if form in ("bits", "labels") else random.integers(1, 12, rows)
        y = random.binomial(trials, chance) * 1.0
        y[:2] = 0, 1  # R fits a response with one class, and we refuse it
        if form == "labels":
            y = np.where(y, "yes", "No")
        elif form == "two columns":
            y = np.column_stack([y, trials - y])
        elif form == "proportions":
            y, options["weights"] = y / trials, trials * options.get("weights", 1.0)
    elif "poisson" in family:
        y = random.poisson(np.exp(eta / 2 + draw(st.integers(0, 5)))) * 1.0
    else:
        y = random.gamma(8, np.exp(eta / 3) / 8)
    inputs = {"x": x[:rows], "y": y, "new": x[rows:], "family": family}
    link = draw(st.sampled_from(FAMILIES[family].links))
    return Case("glm/generated", GLM, inputs | options | {"link": link, "profile": draw(sometimes(6))})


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


@st.composite
def discriminant_cases(draw, method):
    if method is LDA:
        inputs = draw(
            classes(2, draw(st.sampled_from([5, 5, 5, 40])), worst=5, smallest=draw(st.sampled_from([-2, -2, -6])))
        )
    else:
        inputs = draw(classes(draw(st.sampled_from([8, 8, 8, 2])), worst=5, aliased=12))
    rows, columns = inputs["x"].shape
    can_spare_a_row = rows > columns + len(set(inputs["g"]))
    leave_one_out = can_spare_a_row and draw(sometimes(3))
    options = {"method": draw(st.sampled_from(["moment", "mle"])), "leave_one_out": leave_one_out, "seed": 1}
    return Case(f"{method.name}/generated", method, inputs | options | draw(priors(inputs)))


@st.composite
def independence_cases(draw):
    inputs = draw(classes(2, 30, aliased=10**2))
    shrinkage = draw(randoms("shrinkage")).uniform(0, 1.2, inputs["x"].shape[1]) * draw(sometimes(3))
    return Case("independence/generated", INDEPENDENCE, inputs | draw(priors(inputs)) | {"shrinkage": shrinkage})


@st.composite
def knn_cases(draw):
    """On a coarse grid, perhaps jittered by less than R's tolerance, so that distances and votes tie."""
    rows, columns, random = draw(st.integers(1, 150)), draw(st.sampled_from([1, 2, 3, 9, 20])), draw(randoms("knn"))
    x = random.normal(size=(rows + 12, columns))
    if cells := draw(st.integers(0, 4)):
        x = (x * cells / 2).round() / 10 + random.normal(size=x.shape) * draw(st.sampled_from([0, 1e-6, 1e-5]))
    x = (x + draw(st.sampled_from([0, 100]))) * 10.0 ** draw(st.integers(-6, 6))
    g = random.choice(list("abcde")[: draw(st.integers(1, 5))], rows)
    return Case(
        "knn/generated", KNN, {"x": x[:rows], "g": g, "new": x[rows:], "k": draw(st.integers(1, 20)), "seed": 2}
    )


@st.composite
def stream_calls(draw):
    random, n = draw(randoms("stream")), draw(st.integers(1, 300))
    name = draw(st.sampled_from(["runif", "rnorm", "rbinom", "sample", "weighted", "mvrnorm"]))
    if name in ("runif", "rnorm"):
        return call(name, n, random.choice([0.0, -3.0], 2), random.choice([0.0, 1.0, 1e6], 3))
    if name == "rbinom":
        return call(name, n, random.choice([0, 1, 20, 70, 900, 10**6], 2), random.choice([0, 1, *random.random(6)], 3))
    if name == "mvrnorm":
        root = random.normal(size=(2, 2))
        return call(name, n, random.normal(size=2), root @ root.T + 0.1 * np.eye(2))
    size, replace = draw(st.integers(1, 300)), draw(st.booleans())
    if name == "sample":
        return call(name, draw(st.sampled_from([n, 2**16, 2**16 + 1, 10**7 + 1])), size, replace)
    weights = random.integers(0, 4, 2 * n) * 1.0 if draw(st.booleans()) else random.random(2 * n)
    return call("sample", 2 * n, size, replace, weights)


@st.composite
def rng_cases(draw):
    inputs = {
        "seed": draw(st.integers(1 - 2**31, 2**31 - 1)),
        "draws": draw(st.lists(stream_calls(), min_size=1, max_size=3)),
        "sample_kind": draw(st.sampled_from(["rejection", "rounding"])),
    }
    return Case("rng/generated", RNG, inputs)


def indicator_cases():
    return classes(3, worst=4).map(lambda inputs: Case("indicator/generated", INDICATOR, inputs))


CASES = {
    "rng": rng_cases(),
    "lm": lm_cases(),
    "glm": glm_cases(),
    "lda": discriminant_cases(LDA),
    "qda": discriminant_cases(QDA),
    "knn": knn_cases(),
    "indicator": indicator_cases(),
    "independence": independence_cases(),
}
