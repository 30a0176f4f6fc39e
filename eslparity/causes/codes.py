"""The name of each cause, and the setting that removes it. docs/auditing.md lists them."""

from dataclasses import dataclass

from eslparity.parity import Values

FIXES = {
    "ml-covariance": (
        "Divide by n - K (in QDA, n_k - 1). In scikit-learn that takes a covariance_estimator;"
        ' R gives your numbers with method = "mle".'
    ),
    "equal-priors": "Use the class shares of the training data (scikit-learn: priors=None).",
    "class-variances": "Pool the variances over the classes; one for each class is naive Bayes.",
    "l2-penalty": "Turn the penalty off (scikit-learn: C=numpy.inf, or alpha=0).",
    "rank-cutoff": "Lower the cut-off (scikit-learn: tol=1e-12; numpy: rcond=None), or standardise the columns.",
    "minimum-norm": "Drop each column that the earlier ones determine, as R does. The fitted values are the same.",
    "no-intercept": "Add a column of ones (scikit-learn: fit_intercept=True).",
    "response-flipped": "Model the second of the sorted labels, or code the response as 0 and 1 yourself.",
    "not-converged": "Allow more iterations and tighten the tolerance.",
    "distance-weights": 'Give each neighbour one vote (scikit-learn: weights="uniform").',
    "manhattan-distance": "Use Euclidean distance (scikit-learn: p=2).",
    "standardised": "Measure distances on the columns as given, or scale them on R's side too.",
    "baseline": 'Name R\'s first level as the baseline (statsmodels: C(g, Treatment("a"))). The fit is the same.',
    "basis": "Compare fitted values, or give both programs the same columns.",
    "undefined": "No value here means anything. Add rows, or drop a term.",
    "stopping-rule": "Neither is wrong. For more digits from R, use glm.control(epsilon = 1e-12).",
    "separation": "The likelihood has no maximum, so no coefficient here means anything. Drop or penalise a term.",
    "z-for-t": "Use Student's t where the dispersion is estimated (statsmodels: fit(use_t=True)).",
    "aic-without-variance": "Add 2: R counts the variance as a parameter.",
    "aic-dispersion": "R puts deviance / n into the likelihood and counts it. Compare AICs within one program only.",
    "centred-r-squared": "Without an intercept R measures from zero, not from the mean (statsmodels: hasconst=False).",
}


@dataclass(frozen=True)
class Cause:
    codes: tuple[str, ...]
    """The main one first."""
    evidence: str
    """What was computed that gave the same numbers."""

    @property
    def code(self) -> str:
        return self.codes[0]

    @property
    def fix(self) -> str:
        return " ".join(FIXES[code] for code in self.codes)

    def __str__(self) -> str:
        return f"{self.evidence} {self.fix}"


Refit = tuple[Cause, Values]


def refitted(code: str, how: str) -> Cause:
    return Cause((code,), f"A refit {how} gives these numbers.")
