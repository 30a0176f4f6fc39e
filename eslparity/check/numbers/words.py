"""What a name, a label or a comment says that a number is."""

import re
from dataclasses import dataclass
from typing import Literal

# The more particular come first, and a phrase that has been read is not read again.
_CLAIMS = {
    "false positive rate": r"false positives? (?:rate|fraction)|fpr|fp rate|type (?:i|1) error(?: rate)?",
    "false negative rate": r"false negatives? (?:rate|fraction)|fnr|fn rate|type (?:ii|2) error(?: rate)?",
    "sensitivity": r"sensitivity|sensi?|recall|true positives? (?:rate|fraction)|tpr|tp rate",
    "specificity": r"specificity|speci?|true negatives? (?:rate|fraction)|tnr|tn rate",
    "negative predictive value": r"negative predictive value|npv",
    "precision": r"precision|prec|positive predictive value|ppv",
    "F1": r"f 1(?: score)?|f (?:score|measure)",
    "AUC": r"auc|auroc|area under",
    "adjusted R squared": r"adj(?:usted)? ?r ?(?:2|sq(?:uared?)?)|r ?(?:2|sq(?:uared?)?) ?adj(?:usted)?",
    "R squared": r"r ?(?:2|sq(?:uared?|r|d)?)|coefficient of determination",
    "RMSE": r"rmsep?|rmspe|root (?:of the )?(?:mean squared? (?:prediction )?errors?|mse)",
    "MSE": r"(?:test|train|cv)?mses?|mspe|msep|mean squared? (?:prediction )?errors?",
    "MAE": r"mae|mean abs(?:olute)? errors?",
    "RSS": r"rss|sse|ss res|residual sum of squares|sum of squared? (?:errors|residuals)",
    "residual standard error": r"rse|residual st(?:andar)?d (?:error|deviation)|sigma(?: hat)?(?! (?:hat )?(?:2|sq))",
    "standard error": r"ses?|(?:standard|std) (?:errors?|err)|stderr",
    "F statistic": r"f ?(?:stat(?:istic)?|value)",
    "test statistic": r"[tz] ?(?:stat(?:istic)?|val(?:ue)?)s?",
    "Brier score": r"brier(?: score)?",
    "leave-one-out error": r"loocv(?: (?:error|estimate))?(?! (?:rate|mse))",
    "AIC": r"aic",
    "BIC": r"bic",
    "interval": r"ci|conf(?:idence)? ?int(?:ervals?)?|intervals?",
    "share of variance": r"pve|(?:proportion|share|percent(?:age)?|prop) (?:of )?(?:the )?var(?:iance)?",
    "balanced accuracy": r"balanced acc(?:uracy)?",
    "accuracy": r"(?:test|train)?accuracy|accuracies|accu?r?|correct(?:ly)?(?: classifi\w+)?|success rate|hit rate",
    "error rate": r"mis ?class\w*(?: error)?(?: rate)?|(?:classification )?error rates?|err rate|mcr|incorrect(?:ly)?",
    "error": r"(?:test|train|cv)?err(?:or)?s?",
    "probability": r"prob(?:ability|abilities|s)?|p hat|phat",
    "odds ratio": r"odds ratios?",
    "slope": r"slope",
    "intercept": r"intercept|b(?:eta)? 0(?: hat)?",
    "p-value": r"p ?val(?:ue)?s?",
}
_PATTERNS = {claim: re.compile(rf"\b(?:{pattern})\b") for claim, pattern in _CLAIMS.items()}

_QUALIFIERS = re.compile(
    r"\b(?:sd|var|variance|diff\w*|delta|gain|change|improve\w*|reduction|increase|decrease|drop|gap|ratio|rel|relative"
    r"|norm\w*|scaled|weighted|cost|loss|penal\w*|balanced|base|baseline|null|naive|majority|chance|random|guess\w*"
    r"|always|among|given|when|per|each|within|by|group|bias|lower|upper|lo|hi|lwr|upr|margin|bound|log|half|sum|total"
    r"|cum\w*|robust|boot\w*|jack\w*|sandwich|bayes|true|theor\w*|irreducible|expected|num|denom\w*|term|part|not"
    r"|wrong|bad|minus|plus|than|vs|versus|mle?|biased|oob|threshold|cutoff)\b"
)
_HARMLESS = re.compile(r"naive bayes|random forest|by hand|log(?: reg\w*)\b")
_TEST = re.compile(r"\b(?:test\w*|held out|hold ?out|validation|out of sample)\b")
_TRAINING = re.compile(r"\b(?:train\w*|in sample|apparent|resubstitution)\b")


@dataclass(frozen=True)
class Words:
    text: str
    source: Literal["name", "label", "comment", "heading"]
    """A comment stands on the number's line, and a heading above it."""

    @property
    def _plain(self) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z])(?=\d)", " ", self.text)
        return " ".join(re.findall(r"[^\W_]+", spaced.replace("²", " 2").lower()))

    @property
    def _read(self) -> tuple[list[str], str]:
        claims, rest = [], _HARMLESS.sub(" ", self._plain)
        for claim, pattern in _PATTERNS.items():
            rest, count = pattern.subn(" ", rest)
            claims += [claim] * bool(count)
        return claims, rest

    @property
    def claims(self) -> list[str]:
        claims = self._read[0]
        return claims if len(claims) == 1 else [claim for claim in claims if claim != "error"]

    @property
    def claim(self) -> str | None:
        """The one thing that the words plainly name. `error_sd` and `baseline_error` name none."""
        claims, rest = self._read
        is_short = self.source in ("name", "label") or len(rest.split()) <= 6
        if "standard error" in claims and len(claims) > 1:
            return None
        return self.claims[0] if len(self.claims) == 1 and is_short and not _QUALIFIERS.search(rest) else None

    @property
    def is_qualified(self) -> bool:
        return bool(_QUALIFIERS.search(self._read[1]))

    @property
    def rows(self) -> Literal["test", "training"] | None:
        is_test, is_training = (bool(pattern.search(self._plain)) for pattern in (_TEST, _TRAINING))
        return None if is_test == is_training else "test" if is_test else "training"


_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|#(.*)""")


def split_comment(line: str) -> tuple[str, str]:
    """The code of a line, and its comment."""
    for found in _STRING_OR_COMMENT.finditer(line):
        if found[1] is not None:
            return line[: found.start()].strip(), re.sub(r"(?:expect|eslparity):.*", "", found[1]).strip("#' \t")
    return line.strip(), ""
