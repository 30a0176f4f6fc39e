"""A strategy for random formulas on a frame with every kind of column."""

import pandas as pd
from hypothesis import strategies as st

from eslparity.methods.formula import FORMULA
from eslparity.parity import Case
from properties.generated import NEW, randoms, sometimes

VARIABLES = [
    "x",
    "g",
    "net.z",
    "h",
    "flag",
    "dose",
    "`unit price`",
    "n",
    "I(x^2)",
    "I(-x*net.z/2 + 1e-4)",
    "I(x > 0 & !flag)",
    "I(g=='b')",
    "log(n)",
    "log(`unit price`,base=2)",
    "sqrt(`unit price`)",
    "poly(net.z,2)",
    "poly(`unit price`, 1)",
    "poly(x, degree = 2, raw = TRUE)",
    "scale(x)",
    "scale(n, center = F)",
    "factor(n>3)",
    "factor(code)",
    "ordered(code)",
    "cbind(x, w = net.z)",
    "ns(x, 3)",
    "ns(n, df = 2)",
    "bs(net.z, 4)",
    "bs(`unit price`, degree = 1, knots = c(4, 6))",
    "cut(x, c(-Inf, 0, 0.5, Inf))",
    "relevel(h, 'p')",
    "I(n %in% 2:4)",
]
MODELS = [
    ("y", {"model": "lm"}),
    ("log(y + 10)", {"model": "lm"}),
    ("cbind(y, count)", {"model": "lm"}),
    ("count", {"model": "glm", "family": "poisson"}),
    ("cbind(count, 15 - count)", {"model": "glm", "family": "binomial"}),
    ("outcome", {"model": "glm", "family": "binomial"}),
    ("outcome", {"model": "lda"}),
    ("outcome", {"model": "qda"}),
]


def frame(random, rows, gaps):
    def some(*levels):
        return random.choice(levels, rows)

    data = pd.DataFrame(
        {
            "y": random.normal(size=rows),
            "count": random.binomial(15, 0.4, rows),
            "outcome": pd.Categorical(some("no", "yes")),
            "x": random.normal(size=rows),
            "net.z": random.normal(2, 1, size=rows),
            "g": some("a", "b", "C"),
            "h": pd.Categorical(some("q", "p"), ["q", "unused", "p"] if random.random() < 0.2 else ["q", "p"]),
            "flag": some(True, False),
            "dose": pd.Categorical(some("low", "mid", "high"), ["low", "mid", "high"], ordered=True),
            "unit price": random.uniform(1, 9, rows),
            "n": random.integers(1, 7, rows),
            "code": some(0.5, 2.0, 10.0),
        }
    )
    for name in gaps:
        data[name] = data[name].mask(random.random(rows) < 0.06)
    return data


def combined(terms):
    return st.one_of(
        st.tuples(terms, st.sampled_from([" + ", ":", "*", " + ", "/", " %in% "]), terms).map("".join),
        st.tuples(terms, st.sampled_from([":", " * ", "/", " %in% "]), terms, terms).map(
            lambda p: "{}{}({} + {})".format(*p)
        ),
        st.tuples(terms, terms, st.integers(2, 3)).map(lambda parts: "({} + {})^{}".format(*parts)),
    )


@st.composite
def formula_cases(draw):
    response, options = draw(st.sampled_from(MODELS))
    is_regression = options["model"] in ("lm", "glm")
    terms = st.recursive(st.sampled_from(VARIABLES), combined, max_leaves=4 if options["model"] == "lm" else 3)
    right = draw(terms)
    if draw(sometimes(8)):
        right = f". + {right}"
    if draw(sometimes(4)):
        right += f" + n - {draw(st.sampled_from(['x', 'g', 'x:g', 'flag']))}"
    if draw(sometimes(4)):
        right = draw(st.sampled_from(["0 + {}", "{} - 1", "-1 + {}", "{} + 0", "0 + {} + 1"])).format(right)
    if is_regression and draw(sometimes(5)):
        right += " + offset(log(n)/4)"
    if is_regression and draw(sometimes(4)):
        options = options | {"weights": "n"}
    if draw(sometimes(4)):
        options = options | {
            "subset": draw(st.sampled_from(["n > 1", "g != 'a'", "x < 1 | flag", "c(60:5, 9, 9)", "-(1:5)"]))
        }
    gaps = draw(st.lists(st.sampled_from(["y", "x", "g", "dose", "outcome"]), max_size=2, unique=True))
    random = draw(randoms("frame"))
    data = frame(random, draw(st.integers(60, 150)), gaps)
    new = frame(random, NEW * 3, gaps if is_regression else [])
    if " - x:g" in right or " - g" in right:  # R refuses a new level even in a variable that it does not use
        new = new.assign(g=new["g"].replace("a", "b"))
    return Case("formula/generated", FORMULA, {"formula": f"{response} ~ {right}", "data": data, "new": new} | options)


CASES = {"formula": formula_cases()}
