"""Penalties, subsets and components."""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from scipy.special import expit

from eslparity.methods.components import PCR_PATH, PLSR_PATH
from eslparity.methods.glmnet import CV_GLMNET, GLMNET
from eslparity.methods.prcomp import PRCOMP
from eslparity.methods.regsubsets import REGSUBSETS
from eslparity.parity import Case
from properties.generated import NEW, designs, randoms, signal, sometimes

NEVER = 10**4


@st.composite
def regressions(draw, rows, columns, **design):
    x, random = draw(designs(rows, columns, **design)), draw(randoms("response"))
    y = 3 + signal(x, random)[:rows] + random.normal(size=rows) * 10.0 ** draw(st.integers(-2, 1))
    return {"x": x[:rows], "y": y * 10.0 ** draw(st.integers(-4, 4)), "new": x[rows:]}


@st.composite
def path_inputs(draw, least_rows):
    """R's coordinate descent needs about as many sweeps as the condition number of X'X, so that stays below 1e4.

    With dependent columns the lasso has many optima, so only a penalty with a ridge part gets them.
    """
    rows, random = draw(st.integers(least_rows, 70)), draw(randoms("path"))
    columns = rows + draw(st.integers(1, 20)) if draw(sometimes(6)) else draw(st.integers(2, 8))
    alpha = draw(st.sampled_from([1.0, 1.0, 0.0, 0.5, 0.05]))
    inputs = draw(regressions(rows, columns, worst=1, aliased=NEVER if alpha == 1 else 5))
    inputs |= {"alpha": alpha, "nlambda": draw(st.sampled_from([4, 8, 20]))}
    if draw(sometimes(3)):
        chances = expit(signal(inputs["x"], random) * draw(st.sampled_from([0.5, 2])))
        labels = np.where(random.random(rows) < chances, "yes", "No")
        labels[:16] = ["yes", "No"] * 8 if rows > 16 else labels
        inputs |= {"y": labels, "family": "binomial", "lambda_min_ratio": 0.01}
        # Whole numbers can have one mean in both classes. If no other column is left, R's lambdas are NaN.
        assume(not np.isclose(*(inputs["x"][labels == each, 0].mean() for each in ("yes", "No")), rtol=1e-12, atol=0))
    if draw(sometimes(4)):
        inputs["weights"] = random.lognormal(size=rows, sigma=0.5)
    if draw(sometimes(5)):
        inputs["penalty_factor"] = np.append(1.0, random.choice([0.5, 1, 3, np.inf], columns - 1))
        inputs["penalty_factor"][1] *= not draw(sometimes(3)) or np.isinf(inputs["penalty_factor"][1])
    if draw(sometimes(6)):
        spread = np.where(inputs["x"].std(axis=0) > 0, inputs["x"].std(axis=0), 1) * random.uniform(0.5, 2, columns)
        moved = {name: (inputs[name] - inputs["x"].mean(axis=0)) / spread + 0.3 for name in ("x", "new")}
        inputs |= moved | {"standardize": draw(st.booleans()), "intercept": draw(st.booleans())}
    if draw(sometimes(4)):
        inputs["lambdas"] = (0.1 if "family" in inputs else inputs["y"].std()) * 10 ** random.uniform(-1.5, 1, 5)
    return inputs


@st.composite
def glmnet_cases(draw):
    inputs = draw(path_inputs(5))
    s = (0.1 if "family" in inputs else inputs["y"].std()) * 10 ** draw(randoms("s")).uniform(-3, 1, 3)
    return Case("glmnet/generated", GLMNET, inputs | {"s": s})


@st.composite
def cv_glmnet_cases(draw):
    inputs = draw(path_inputs(24))
    measures = ["deviance", "mse", "mae", *(["class", "auc"] if "family" in inputs else [])]
    options = {"nfolds": draw(st.integers(3, 9)), "seed": draw(st.integers(1, 99)), "grouped": not draw(sometimes(5))}
    return Case("glmnet/generated", CV_GLMNET, inputs | options | {"measure": draw(st.sampled_from(measures))})


@st.composite
def regsubsets_cases(draw):
    columns, random = draw(st.integers(2, 11)), draw(randoms("subsets"))
    rows = columns + draw(st.integers(3, 50))
    inputs = draw(regressions(rows, columns, worst=5, aliased=NEVER))
    assume(np.count_nonzero(inputs["x"].any(axis=0)) > 1)  # leaps fails on one column beside columns of zeros
    inputs["method"] = draw(st.sampled_from(["exhaustive", "forward", "backward"]))
    inputs["nvmax"] = draw(st.integers(2, 12))
    if draw(sometimes(4)):
        inputs["weights"] = random.lognormal(size=rows)
    if draw(sometimes(5)):
        inputs["intercept"] = False
    elif columns > 2 and draw(sometimes(4)):
        inputs["force_in"] = [draw(st.integers(0, columns - 1))]
    return Case("regsubsets/generated", REGSUBSETS, inputs)


@st.composite
def prcomp_cases(draw):
    rows, scale = draw(st.integers(2, 40)), draw(st.booleans())
    x = draw(designs(rows, draw(st.integers(1, 12)), worst=6 if scale else 3, smallest=-6 if scale else 3, aliased=20))
    options = {"scale": scale, "center": not draw(sometimes(5)), "rank": draw(st.sampled_from([None, None, 1, 3]))}
    return Case("prcomp/generated", PRCOMP, {"x": x[:-NEW], "new": x[-NEW:]} | options)


@st.composite
def component_cases(draw, method):
    """Past the rank of X, R divides by rounding error, so there are no dependent columns."""
    rows, columns, scale = draw(st.integers(8, 50)), draw(st.integers(1, 12)), draw(st.booleans())
    inputs = draw(regressions(rows, columns, worst=3, smallest=-6 if scale else 5, aliased=NEVER)) | {"scale": scale}
    if draw(st.booleans()):
        inputs["ncomp"] = draw(st.integers(1, min(columns + 1, 6)))
    if validation := draw(st.sampled_from([None, "CV", "CV", "LOO"])):
        inputs |= {"validation": validation, "seed": draw(st.integers(1, 99))}
        inputs |= {"segments": draw(st.integers(2, 8))} if validation == "CV" else {}
    return Case(f"{method.subject}/generated", method, inputs)


CASES = {
    "glmnet": glmnet_cases(),
    "cv_glmnet": cv_glmnet_cases(),
    "regsubsets": regsubsets_cases(),
    "prcomp": prcomp_cases(),
    "pcr": component_cases(PCR_PATH),
    "plsr": component_cases(PLSR_PATH),
}
