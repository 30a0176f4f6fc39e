"""A note: a comment or the prose says that a term is significant, or is not, and its p-value says otherwise.

The claim must be a plain one, about the fits that were shown just before. Unless it gives a level, a p-value between
0.01 and 0.1 bears out either claim.

```r
summary(lm(mpg ~ wt + drat, mtcars))
# drat is significant.
```
"""

import re
from collections.abc import Iterator

import numpy as np

from eslparity.check.flags import Flag
from eslparity.check.numbers import statistics
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import Model
from eslparity.check.numbers.prose import Sentence
from eslparity.check.numbers.subjects import name_model
from eslparity.check.trace.events import Event
from eslparity.check.trace.statements import Statement

CODE = "significance-claim"

_NEAR = 6
"""Statements before the sentence."""
_VERB = r"(?:is|are|appears?|seems?|looks?|remains?)(?: to be)?"
_CLAIM = re.compile(
    rf"^(?P<subject>.*?)\b(?:(?P<never>do(?:es)? not|do(?:es)?n't) )?{_VERB}(?P<not>n't| not| no longer)?"
    r"(?: (?:a|an|the only|statistically|highly|very|all|both|also|still))*"
    r" (?P<non>in|non-?)?significant\b(?! (?:as|than))",
    re.I,
)
_HEDGED = re.compile(
    r"\?|\b(?:if|whether|which|when|would|may|might|test|except|but|besides|other|than|interactions?|remov\w+|drop\w*)\b",
    re.I,
)
_LEVEL = re.compile(r"\b(\d{1,2}) ?\\?%|(?<![\d.])(0?\.\d+)\b(?= level)|(?:level|alpha)\W*(?:of )?(0?\.\d+)")
_NONE = re.compile(
    r"^\W*(?:no|none of the|neither(?: of the)?) (?:terms?|predictors?|variables?|coefficients?)\W*$", re.I
)
_ALL = re.compile(r"^\W*(?:all|both)(?: of)?(?: the)?(?: \w+)? (?:terms|predictors|variables|coefficients)\W*$", re.I)
_FILLER = re.compile(
    r"\b(?:only|the|and|both|yes|so|here|that|we|can|see|it|predictors?|variables?|terms?|coefficients?|of|for)\b|\W|_",
    re.I,
)


def find(evidence: Evidence) -> Iterator[Flag]:
    for sentence in evidence.sentences:
        claim = _CLAIM.search(sentence.text) if "ignificant" in sentence.text else None
        if claim and not _HEDGED.search(sentence.text):
            verdicts = [_contradiction(claim, sentence, model) for model in _shown_before(sentence, evidence)]
            about = [verdict for verdict in verdicts if verdict is not None]
            if about and all(about):
                yield Flag(CODE, "note", Event(line=sentence.line), about[0], "", "Read the p-values again.")


def _shown_before(sentence: Sentence, evidence: Evidence) -> list[Model]:
    near = [each.statement for each in evidence.all(Statement) if (each.line or 0) <= sentence.line][-_NEAR:]
    summaries = [step for step in evidence.steps if step.statement in near and step.op == "summary"]
    return [model for step in reversed(summaries) if (model := evidence.flow.origins[step].model) and model.fit]


def _contradiction(claim: re.Match[str], sentence: Sentence, model: Model) -> str | None:
    """Empty if this fit bears the claim out, and None if the claim is not about its terms."""
    assert model.fit
    p, subject = statistics.p_values(model.fit), claim["subject"]
    is_denied = bool(claim["never"] or claim["not"] or claim["non"]) != bool(_NONE.match(subject))
    is_of_all = bool(_NONE.match(subject) or _ALL.match(subject))
    named = [name for name in p if is_of_all or re.search(_as_word(name), subject, re.I)]
    rest = _FILLER.sub("", re.sub("|".join(map(_as_word, named)), " ", subject, flags=re.I))
    if not named or (rest and not is_of_all):
        return None
    given = next((float(x) for found in _LEVEL.findall(sentence.text) for x in found if x), None)
    level = given and min(share := given / 100 if given >= 1 else given, 1 - share)
    small, large = (level, level) if level else (0.01, 0.1)
    wrong = [name for name in named if (p[name] < small if is_denied else p[name] > large)]
    if re.search(r"\bonly\b", claim[0], re.I) and not is_denied:
        wrong += [name for name in p if name not in named and p[name] < small]
    wrong = [name for name in wrong if np.isfinite(p[name])]
    return f"In {name_model(model)}, the p-value of {wrong[0]} is {p[wrong[0]]:.2g}." if wrong else ""


def _as_word(name: str) -> str:
    return rf"(?<![\w.:]){re.escape(name)}(?![\w:^]|\.\w)"
