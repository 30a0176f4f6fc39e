"""Rows that the script treats as held out were used to fit.

```r
train <- Boston[1:300, ]
test <- Boston[201:506, ]
guess <- predict(lm(medv ~ lstat, train), test)
```

The rows must be the same observations beyond chance, by row names or by values. They count as held out when
the code calls them test, validation or hold-out rows, picks them as `d[-train, ]` or as one fold, or gives
`knn` two sets that overlap only in part. Training error, bootstrap fits, grids and the natural repeats of
discrete data are left alone.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from eslparity.check.flags import Flag, by_site, count
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.rows import as_response
from eslparity.check.trace import Trace
from eslparity.check.trace.calls import Fit, Prediction, Rows

CODE = "train-test-overlap"

_CHANCE = 1e-5
_WORD = r"(?<![a-z])(?:{0})|(?-i:(?<=[a-z])(?=[A-Z]))(?:{0})"
_HELD_OUT = re.compile(_WORD.format(r"x?test|x?tst|val(?:id|(?![a-z]))|hold|held|unseen|te(?![a-z])"), re.I)
_ALL_BUT = re.compile(r"\[[-!]([A-Za-z][\w.]*),")
_SPLIT = re.compile(r"(tr|trn|ids?|idx|ind\w*|rows?|sam\w*|smp|split|sub|s)\d*", re.I)
_ONE_FOLD = re.compile(r"fold\w*==|\[[\w.]*folds?\[", re.I)
_TRAINING = re.compile(r"train|apparent|in.?sample|resub", re.I)


@dataclass(frozen=True)
class _Overlap:
    prediction: Prediction
    shared: int
    chance: float
    """That as many rows would agree in two independent samples."""
    covers_training: bool


def find(trace: Evidence) -> Iterator[Flag]:
    for site in by_site(trace.predictions):
        meant = [overlap for each in site if (overlap := _overlap(each)) and _is_meant_as_new(overlap, trace)]
        # The folds of a loop may be too small to prove anything one by one.
        if 2 * len(meant) > len(site) and np.prod([overlap.chance for overlap in meant]) < _CHANCE:
            worst = max(meant, key=lambda overlap: overlap.shared)
            assert worst.prediction.test
            yield Flag(
                CODE,
                "mistake",
                worst.prediction,
                "The test rows are not new to the model.",
                f"{worst.shared:,} of {count(len(worst.prediction.test.X), 'test row')}"
                f" {'was' if worst.shared == 1 else 'were'} used to fit, so the test error is too optimistic.",
                "Split once, as in d[train, ] and d[-train, ] (or !train for a logical), and fit to the first.",
                unless_spoiled=next(iter(trace.steps_of(worst.prediction)), None),
            )


def _is_meant_as_new(overlap: _Overlap, trace: Trace) -> bool:
    prediction = overlap.prediction
    assert prediction.fit
    assert prediction.test
    train = prediction.fit.rows
    resampled = train.names is not None and len(set(map(_original_name, train.names))) < len(train.names)
    if overlap.covers_training and (resampled or len(set(_keys(train, False))) < 0.8 * len(train.X)):
        return False  # a bootstrap fit, scored on the original data
    target = re.split(r"<-|=", trace.text(prediction.line))[0].partition("(")[0]
    if _TRAINING.search(target):
        return False
    if _is_the_rest(_definition(prediction, trace), overlap.shared, len(train.X), len(prediction.test.X)):
        return True
    if _HELD_OUT.search(prediction.named):
        # `d[-test, ]` is the training set, and rbind(train, test) is both.
        return not re.search(r"\[\s*[-!]|!=", prediction.named) and not _TRAINING.search(prediction.named)
    # Two samples that each have rows of their own were drawn to be different.
    partly = overlap.shared < len(prediction.test.X) and not overlap.covers_training and not resampled
    model = prediction.fit.model
    return partly and (bool(model and model.uses_neighbours) or bool(_HELD_OUT.search(target)))


def _definition(prediction: Prediction, trace: Trace) -> str:
    """The code that picked the rows: for a variable, its latest assignment."""
    assignment = re.compile(rf"(?:^|;)\s*{re.escape(prediction.named)}\s*(?:<-|=)([^;#]*)")
    earlier = (assignment.search(line) for line in reversed(trace.lines[: prediction.line]))
    return re.sub(r"\s", "", next((found[1] for found in earlier if found), prediction.named))


def _is_the_rest(code: str, shared: int, training_rows: int, test_rows: int) -> bool:
    """Whether the script picks the rows as those left out: d[-train, ], or one fold."""
    all_but = _ALL_BUT.search(code)
    if shared == test_rows == training_rows:
        return False  # the very rows of the fit give the training error
    if all_but and _TRAINING.search(all_but[1]):
        return True
    # All but a few rows are the data less its outliers.
    if shared == test_rows and test_rows > 0.9 * training_rows:
        return False
    if all_but:
        return bool(_SPLIT.fullmatch(all_but[1]))
    return bool(_ONE_FOLD.search(code))


def _overlap(prediction: Prediction) -> _Overlap | None:
    fit, test = prediction.fit, prediction.test
    if fit is None or test is None or prediction.ignored or not len(test.X):
        return None
    with_response = all(rows.y is not None and rows.y.ndim == 1 for rows in (test, fit.rows))
    train_keys, test_keys = _keys(fit.rows, with_response), _keys(test, with_response)
    if set(test_keys).isdisjoint(train_keys):
        return None
    # Without responses, equal rows in equal order may be a fixed design with fresh noise.
    if not with_response and _is_regression(fit) and train_keys == test_keys:
        return None
    frequency = Counter(train_keys)
    covers = frequency.keys() <= set(test_keys)
    # Rows numbered 1, 2, ... on both sides may be two stretches of one grid.
    if fit.rows.names and test.names and (with_response or _is_subset(fit.rows) or _is_subset(test)):
        named = dict(zip(map(_original_name, fit.rows.names), train_keys, strict=True))
        pairs = [(named.get(_original_name(n)), key) for n, key in zip(test.names, test_keys, strict=True)]
        twins = [(ours, theirs) for ours, theirs in pairs if ours is not None]
        if twins and all(ours == theirs for ours, theirs in twins):
            observed = Counter(named.values())
            chance = np.prod([observed[key] / len(named) for key in {key for _, key in twins}])
            # A name from a larger table, on a row like no other, is proof by itself: 1:320 and 320:n share row 320.
            chance *= not (with_response and _is_subset(test) and any(observed[key] == 1 for _, key in twins))
            return _Overlap(prediction, len(twins), float(chance), covers)
    # Names were lost or renumbered, so values must do.
    if not with_response and not _can_tell_rows_apart(fit):
        return None
    # A new row repeats a training row about as often as one training row repeats another.
    repeats = (sum(n for n in frequency.values() if n > 1) + 1) / (len(train_keys) + 1)
    unique_test = set(test_keys)
    hits = len(unique_test & frequency.keys())
    chance = special.bdtrc(hits - 1, len(unique_test), min(1.0, 2 * repeats))
    return _Overlap(prediction, sum(key in frequency for key in test_keys), float(chance), covers)


def _is_regression(fit: Fit) -> bool:
    is_labelled = isinstance(fit.rows.y, pd.Categorical)
    return not is_labelled and (fit.model is None or fit.model.task == "regression")


def _can_tell_rows_apart(fit: Fit) -> bool:
    """Whether equal predictors point to one observation, and not to a designed value or a point of a grid."""
    columns = [np.unique(fit.rows.X[:, j]) for j in fit.rows.features]
    varied = [values for values in columns if len(values) >= 10]
    if not _is_regression(fit):
        return len(columns) >= 2 and bool(varied)
    if any("(" in fit.rows.columns[j] for j in fit.rows.features):
        return False  # the logarithms of designed values look like measurements
    designed = any(np.allclose(np.diff(values), values[1] - values[0]) for values in varied)
    return not designed and any((values != values.round(6)).all() for values in varied)


def _keys(rows: Rows, with_response: bool) -> list[int]:
    """A hash of each row. In single precision, because poly() and scale() rebuild a row with other rounding."""
    values = pd.DataFrame(rows.X.astype(np.float32) + np.float32(0))
    if with_response:
        values["response"] = as_response(rows.y).labels  # a classifier has made a factor of its 0 and 1
    return pd.util.hash_pandas_object(values, index=False).tolist()


def _is_subset(rows: Rows) -> bool:
    """Whether the rows kept the names that they had in a larger table."""
    return rows.names != [str(number) for number in range(1, len(rows.X) + 1)]


def _original_name(name: str | None) -> str:
    """R calls the second copy of row 7 "7.1"."""
    return re.sub(r"\.\d+$", "", name or "")
