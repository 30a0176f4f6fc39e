"""The models of the first chapters, and the random stream."""

import numpy as np
from hypothesis import strategies as st
from scipy.special import expit

from eslparity.catalog.rng import RNG
from eslparity.catalog.rng import draw as call
from eslparity.methods.discriminant import LDA, QDA
from eslparity.methods.glm import GLM
from eslparity.methods.independence import INDEPENDENCE
from eslparity.methods.indicator import INDICATOR
from eslparity.methods.knn import KNN
from eslparity.methods.lm import LM
from eslparity.models.families import FAMILIES
from eslparity.parity import Case
from properties.generated import classes, designs, priors, randoms, regression_options, signal, sometimes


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
