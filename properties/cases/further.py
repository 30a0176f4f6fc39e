"""Naive Bayes, the multinomial, the negative binomial and resampling."""

import numpy as np
from hypothesis import strategies as st
from scipy.special import expit

from eslparity.methods.glm_nb import GLM_NB
from eslparity.methods.multinom import MULTINOM
from eslparity.methods.naive_bayes import NAIVE_BAYES
from eslparity.methods.resampling import BOOT, CV_GLM
from eslparity.parity import Case
from properties.generated import NEW, classes, designs, randoms, signal, sometimes

NEVER = 10**4
SEEDS = st.integers(1, 99)


@st.composite
def naive_bayes_cases(draw):
    inputs, random = draw(classes(2, aliased=NEVER)), draw(randoms("factors"))
    counts = np.array(draw(st.lists(st.sampled_from([0, 0, 2, 5]), min_size=5, max_size=5)))[: inputs["x"].shape[1]]
    for rows in (inputs["x"], inputs["new"]):
        rows[:, counts > 0] = random.integers(1, counts[counts > 0] + 1, (len(rows), np.count_nonzero(counts)))
    options = {"categories": counts, "laplace": draw(st.sampled_from([0.0, 0.0, 0.5, 2.0]))}
    return Case("naive_bayes/generated", NAIVE_BAYES, inputs | options)


@st.composite
def multinom_cases(draw):
    """R's search needs columns of like size, and a maximum to find: some rows occur in every class."""
    inputs = draw(classes(8, 3, worst=1, aliased=NEVER))
    centre, sd = inputs["x"].mean(axis=0), inputs["x"].std(axis=0)
    x, new, levels = (inputs["x"] - centre) / sd, (inputs["new"] - centre) / sd, np.unique(inputs["g"])
    x, g = np.vstack([x, *[x[:12]] * len(levels)]), np.append(inputs["g"], np.repeat(levels, 12))
    options = {"weights": draw(randoms("weights")).lognormal(0, 0.5, len(x))} if draw(sometimes(3)) else {}
    return Case(
        "multinom/generated", MULTINOM, {"x": x, "g": g, "new": new, "intercept": not draw(sometimes(5))} | options
    )


@st.composite
def glm_nb_cases(draw):
    """A few large counts keep the variance above Poisson's, where theta is finite."""
    rows, random = draw(st.integers(30, 90)), draw(randoms("counts"))
    x, theta = draw(designs(rows, draw(st.integers(1, 4)), worst=4, aliased=NEVER)), draw(st.sampled_from([0.5, 1, 3]))
    y = random.poisson(np.exp(2 + 0.4 * signal(x, random))[:rows] * random.gamma(theta, 1 / theta, rows))
    options = {"weights": random.integers(1, 4, rows) * 1.0} if draw(sometimes(3)) else {}
    if draw(sometimes(3)):
        options |= {"offset": random.normal(0, 0.2, rows), "new_offset": random.normal(0, 0.2, NEW)}
    return Case(
        "glm_nb/generated", GLM_NB, {"x": x[:rows], "y": y + 25.0 * (np.arange(rows) < 2), "new": x[rows:]} | options
    )


@st.composite
def cv_glm_cases(draw):
    rows, random = draw(st.integers(14, 40)), draw(randoms("folds"))
    x = draw(designs(rows, draw(st.integers(1, 3)), worst=4, aliased=NEVER))[:rows]
    inputs = {"x": x, "y": signal(x, random) + random.normal(size=rows), "seed": draw(SEEDS)}
    if draw(sometimes(4)):
        inputs |= {"y": random.poisson(8 * expit(inputs["y"])) + 1.0, "family": "poisson"}
    if not draw(sometimes(4)):
        inputs |= {"K": draw(st.integers(3, 12)), "cost": draw(st.sampled_from(["squared", "absolute"]))}
    if draw(sometimes(3)):
        inputs["weights"] = random.lognormal(0, 0.5, rows)
    return Case("cv_glm/generated", CV_GLM, inputs)


@st.composite
def boot_cases(draw):
    rows = draw(st.integers(2, 70))
    options = {"statistic": draw(st.sampled_from(["means", "median"])), "R": draw(st.integers(2, 40))}
    return Case("boot/generated", BOOT, {"x": draw(designs(rows, 2))[:rows], "seed": draw(SEEDS)} | options)


CASES = {
    "naive_bayes": naive_bayes_cases(),
    "multinom": multinom_cases(),
    "glm_nb": glm_nb_cases(),
    "cv_glm": cv_glm_cases(),
    "boot": boot_cases(),
}
