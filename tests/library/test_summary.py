"""summary() against what R prints."""

import warnings

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity import formula
from eslparity.catalog.samples import Sample
from eslparity.models.formatting import as_text, p_values, stars, together

SAMPLE = Sample(3, (10, 10))
DATA = pd.DataFrame(
    {"y": SAMPLE.y, "x": SAMPLE.x[:, 0], "z": SAMPLE.x[:, 1], "g": SAMPLE.g, "n": np.arange(20) % 5 + 1.0}
).assign(
    gap=lambda d: d.z.mask(d.index < 2),
    one_gap=lambda d: d.z.mask(d.index < 1),
    tight=lambda d: 5000 + 300 * d.x + d.n / 100,
    tiny=lambda d: d.z * 1e-7,
)
CALLS = [
    ("lm", "y ~ x + z", {}),
    ("lm", "tight ~ x + g", {}),
    ("lm", "y ~ x + tiny", {}),
    ("lm", "n ~ one_gap", {}),
    ("lm", "I(1e5 * y) ~ x", {}),
    ("lm", "I(1e3 * y) ~ x", {}),
    ("lm", "I(1e3 * tight) ~ I(1e3 * x)", {}),
    ("lm", "I(5000 * y) ~ 1", {}),
    ("lm", "y ~ I(x * 1e7)", {}),
    ("lm", "y ~ 1", {}),
    ("lm", "y ~ 0", {}),
    ("lm", "y ~ 0 + x + I(2 * x) + gap", {"weights": "n"}),
    ("glm", "factor(g) ~ x + gap", {"family": "binomial"}),
    ("glm", "n ~ x * g", {"family": "quasipoisson"}),
    ("glm", "tight ~ x", {"family": "Gamma"}),
]


def lines_after_the_call(text):
    body = text.strip().split("\n\n", 1)[1].replace("\u2018", "'").replace("\u2019", "'")
    return [line.rstrip() for line in body.splitlines() if line.strip()]


@pytest.mark.parametrize(("model", "text", "options"), CALLS, ids=[call[1] for call in CALLS])
def test_prints_what_r_prints(r_oracle, model, text, options):
    code = """
        if (!is.null(options$weights)) options$weights <- as.name(options$weights)
        fit <- do.call(model, c(list(as.formula(text), data = quote(d)), options))
        paste(capture.output(summary(fit)), collapse = "\\n")
    """
    expected = r_oracle(code, model=model, text=text, options=options, d=DATA)
    ours = str(getattr(formula, model)(text, DATA, **options).summary())
    assert lines_after_the_call(ours) == lines_after_the_call(expected)


def test_the_whole_layout():
    data = pd.DataFrame({"x": [1, 2], "y": [3.0, 5.5]})
    assert str(formula.lm("y ~ x", data).summary()).splitlines()[:12] == [
        "Call:",
        "lm(formula = y ~ x)",
        "",
        "Residuals:",
        "ALL 2 residuals are 0: no residual degrees of freedom!",
        "",
        "Coefficients:",
        "            Estimate Std. Error t value Pr(>|t|)",
        "(Intercept)      0.5        NaN     NaN      NaN",
        "x                2.5        NaN     NaN      NaN",
        "",
        "Residual standard error: NaN on 0 degrees of freedom",
    ]
    assert str(formula.glm("n ~ x", DATA, "poisson").summary()).startswith(
        "Call:\nglm(formula = n ~ x, family = poisson(log))\n\n"
    )


def test_in_a_notebook_names_stay_text_and_the_table_is_data():
    fit = formula.lm("y ~ `<b>`", DATA.rename(columns={"x": "<b>"}))
    assert fit.summary()._repr_html_().startswith("<pre>Call:\nlm(formula = y ~ `&lt;b&gt;`)")
    assert fit.summary().coefficients["Estimate"].tolist() == fit.coef.tolist()


@pytest.mark.parametrize(
    "values",
    [[0.0], [-0.0, 1.5], [100000.0], [123456.7, 1e-3], [1e-5, 1e-4], [99999.9], [0.00012345, -3], [np.inf, -np.inf, 2]],
)
def test_numbers(r_oracle, values):
    expected = np.atleast_1d(r_oracle("format(x, digits = 4, trim = TRUE)", x=np.array(values)))
    assert together(values, 4) == expected.tolist()


@pytest.mark.parametrize("values", [[0.0], [0.5, 1e-20], [0.0123, 0.0], [0.00123, 0.0], [1e-4, 9e-5, 3e-16]])
def test_p_values(r_oracle, values):
    expected = np.atleast_1d(r_oracle("format.pval(p, 3, .Machine$double.eps)", p=np.array(values)))
    assert p_values(values, 3) == [text.strip() for text in expected]


def test_stars():
    p = [0.001, 0.0011, 0.01, 0.011, 0.05, 0.051, 0.1, 0.11, np.nan]
    assert list(map(stars, p)) == ["***", "**", "**", "*", "*", ".", ".", "", ""]


@pytest.mark.filterwarnings("ignore:essentially perfect fit", "error::RuntimeWarning")
def test_a_fit_to_arrays_has_no_call_and_a_fit_to_zeros_prints():
    assert str(ep.lm([1, 2, 3], [0, 0, 0]).summary()).splitlines()[:3] == [
        "Residuals:",
        "   Min     1Q Median     3Q    Max",
        "     0      0      0      0      0",
    ]
    fit = ep.glm(DATA.x, DATA.n, "poisson")
    assert fit.summary().coefficients.equals(fit.table)


def test_levels_show_fifteen_digits():
    assert [as_text(level) for level in (1 / 3, 1e5, 100000, True)] == ["0.333333333333333", "1e+05", "100000", "TRUE"]


def test_a_perfect_fit_is_doubted_and_a_constant_response_explains_nothing():
    with pytest.warns(ep.FitWarning, match="^essentially perfect fit: summary may be unreliable$"):
        ep.lm(DATA.x, 1e3 * DATA.x).summary()
    with warnings.catch_warnings(action="error"):
        ep.lm(DATA.x, 1e-3 * DATA.x + 1e-16 * DATA.z).summary()
    assert not ep.lm(DATA.x, np.full(20, 0.1)).r_squared > 0
    assert ep.lm(DATA.x, np.full(20, 0.1), intercept=False).r_squared > 0
    assert ep.lm(DATA.x, np.full(20, 0.1), offset=DATA.z).r_squared > 0
