"""What a number may be about: a scoring, a fit or a single prediction, each with its right values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from eslparity.check.numbers import statistics
from eslparity.check.numbers.by_hand import HandPrediction
from eslparity.check.numbers.flow import Flow, Model
from eslparity.check.numbers.reported import LONGEST
from eslparity.check.numbers.scorings import Scorer, Scoring, is_vector
from eslparity.check.numbers.summaries import Known
from eslparity.check.trace.steps import Step

_MOST_IMPLIED = 8
_RESPONSE_TYPES = ("response", "class", "probs", "prob", "terms", "coefficients", "nonzero")


@dataclass(frozen=True, eq=False)
class Subject:
    known: Known
    about: str
    """Such as 'of the lda on line 4'."""
    anchor: Step | None = None
    """The step from which the script's own arithmetic starts."""
    scoring: Scoring | None = None
    model: Model | None = None
    """If these are the statistics of its fit."""


def gives_log_odds(flow: Flow, step: Step) -> bool:
    """Whether this is a prediction on the link scale of a model for two classes."""
    model = flow.origins[step].model
    if step.role != "predict" or model is None or not is_logistic(model):
        return False
    kind = step.arg("type", 1 + (step.arg("newdata") is None)) if model.fit and model.fit.answer else step.arg("type")
    return kind is None or (kind.text is not None and not any(each.startswith(kind.text) for each in _RESPONSE_TYPES))


def is_logistic(model: Model) -> bool:
    if model.fit and model.fit.is_binomial:
        return model.fit.settings.get("link") != "identity"
    family = model.step.arg("family") or model.step.arg("distribution")
    named = family and (family.text or family.label)
    return model.step.op != "train" and bool(named and named.startswith(("binomial", "bernoulli")))


def name_model(model: Model | None) -> str:
    return (
        f"the {model.fit.function if model.fit else model.step.op} on line {model.step.line}" if model else "the models"
    )


class Subjects:
    def __init__(self, flow: Flow, scorer: Scorer, scorings: Sequence[Scoring], hands: Sequence[HandPrediction]):
        self._flow, self._scorer = flow, scorer
        self._scorings = {scoring.step: scoring for scoring in scorings}
        self._hands = {hand.step: hand for hand in hands if not hand.lacks_intercept}
        self._of_scoring = cache(_of_scoring)
        self._of_fit = cache(_of_fit)
        self._implied = cache(scorer.implied)
        self._narrowed = cache(scorer.narrowed)
        self.of = cache(self._subjects)

    def _subjects(self, step: Step) -> list[Subject]:
        """The nearest first."""
        origins = self._flow.origins

        def is_start(each: Step) -> bool:
            is_sound = each in self._scorings and self._scorings[each].is_sound
            return is_sound or bool(each.role) or not origins[each]

        behind = sorted(filter(origins.get, self._flow.behind(step, is_start)), key=lambda each: -each.order)
        explicit = [self._scorings[each] for each in behind if each in self._scorings and self._scorings[each].is_sound]
        picks = [each for each in behind if each.op == "[" and each.value.rows > 1]
        explicit = [next(filter(None, (self._narrowed(each, pick) for pick in picks)), each) for each in explicit]
        subjects = [self._of_scoring(scoring) for scoring in explicit]
        if not explicit and len(origins[step].predictions) <= 1:
            guesses = [each for each in behind if is_vector(each) and each.value.rows > step.value.rows]
            implied = filter(None, map(self._implied, map(self._flow.source, guesses[:_MOST_IMPLIED])))
            subjects += [self._of_scoring(scoring) for scoring in dict.fromkeys(implied)]
            subjects += [subject for each in behind for subject in self._of_prediction(each)]
        model = origins[step].model
        is_of_training = all(scoring.truth and scoring.truth.is_training for scoring in explicit)
        if model and model.fit and model.fit.answer and is_of_training and (explicit or not origins[step].predictions):
            subjects.append(self._of_fit(model))
        return subjects

    def _of_prediction(self, step: Step) -> Iterator[Subject]:
        model, hand = self._flow.origins[step].model, self._hands.get(step)
        is_link = is_logistic(hand.model) if hand else gives_log_odds(self._flow, step)
        values = hand.used if hand else step.value.cells.ravel()
        if not (hand or is_link) or not 0 < len(values) <= LONGEST:
            return
        known: Known = {"prediction": values}
        if is_link:
            is_probit = model and model.fit and model.fit.settings.get("link") == "probit"
            chance = (special.ndtr if is_probit else special.expit)(values)
            known = {"log-odds": values, "odds": np.exp(values), "probability": np.append(chance, 1 - chance)}
        yield Subject(known, f"by {name_model(hand.model if hand else model)}", step)


def _of_scoring(scoring: Scoring) -> Subject:
    rows = "" if scoring.truth is None else " on its training rows" if scoring.truth.is_training else " on new rows"
    against = f", against {scoring.other.label}" if scoring.against == "presumed" and scoring.other else ""
    return Subject(scoring.known, f"of {name_model(scoring.origin.model)}{rows}{against}", scoring.step, scoring)


def _of_fit(model: Model) -> Subject:
    assert model.fit
    return Subject(statistics.of_fit(model.fit), f"of {name_model(model)}", model=model)
