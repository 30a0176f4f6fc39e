"""The ESL mixture."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from eslparity import theory
from eslparity.catalog.entry import ClosedForm, Entry
from eslparity.catalog.law import Law, ask, carries_over, unchanged
from eslparity.catalog.samples import mixing, normals, seeds
from eslparity.parity import Agreement, Answer, Case, Close, Comparisons, Method, Source, Values, WithinErrorBars
from eslparity.rng import RStream

SEED = 38
"""The study note sets none. This one gives classes that overlap about as much as the book's."""
_SIMULATED = 20_000


def _generate(seed: int, n: int) -> Values:
    rng = RStream(seed)
    mixture = theory.Mixture.draw(rng)
    x, _ = mixture.sample(n, rng)
    drawn = {"centres": mixture.centres.reshape(-1, 2), "x": x, "next_uniform": rng.runif(1)}
    return drawn | dict(_bayes_rule(mixture.centres, x))


def _bayes_rule(centres: Any, new: Any) -> Values:
    mixture = theory.Mixture(centres)
    return {"posterior": mixture.posterior(new), "decisions": mixture.predict(new), "bayes_risk": mixture.bayes_risk()}


def _comparisons(inputs: Values, reference: Values) -> Comparisons:
    return {"centres": Close.beside(1.0), "x": Close.beside(1.0), "bayes_risk": Close().approximate()}


MIXTURE = Method("mixture", "mixture", _generate, _comparisons)
GIVEN_CENTRES = Method("given_centres", "mixture", _bayes_rule, _comparisons)


def _cases() -> Iterator[Case]:
    yield Case("mixture/generated", MIXTURE, {"seed": SEED, "n": 100})


def _one_centre_each(centres: Any, new: Any) -> Values:
    blue, orange = centres[:, 0]
    log_odds = 5 * (new - (blue + orange) / 2) @ (orange - blue)
    return {
        "posterior": special.expit(np.outer(log_odds, [-1, 1])),
        "bayes_risk": special.ndtr(-np.sqrt(5) * np.linalg.norm(orange - blue) / 2),
    }


def _simulated_risk(seed: int) -> Values:
    rng = RStream(seed)
    mixture = theory.Mixture.draw(rng)
    x, g = mixture.sample(_SIMULATED // 2, rng)
    return {"bayes_risk": np.mean(mixture.predict(x) != g)}


def _binomial_bars(inputs: Values, reference: Values) -> Comparisons:
    risk = reference["bayes_risk"]
    return {"bayes_risk": WithinErrorBars(np.sqrt(risk * (1 - risk) / _SIMULATED))}


def _closed_forms() -> Iterator[ClosedForm]:
    inputs = {"centres": np.array([[[1.0, 0.2]], [[0.3, 1.0]]]), "new": normals(RStream(101), 12, 2)}
    yield ClosedForm(Case("mixture/one-centre-each", GIVEN_CENTRES, inputs), _one_centre_each)
    simulation = Case(
        "mixture/simulated-risk", Method("simulated", "mixture", _simulated_risk, _binomial_bars), {"seed": SEED}
    )
    yield ClosedForm(simulation, lambda seed: {"bayes_risk": theory.Mixture.draw(RStream(seed)).bayes_risk()})


def _rotate_and_swap(source: Source, seed: int) -> Agreement:
    """Turning the plane changes nothing, although the quadrature's grid does not turn with it."""
    rng = RStream(seed)
    case = Case("mixture/generated", GIVEN_CENTRES, {"centres": normals(rng, 2, 4, 2) / 2, "new": normals(rng, 8, 2)})
    turn = mixing(rng, 2, 1)
    after = ask(source, case.changed(centres=case.inputs["centres"][::-1] @ turn, new=case.inputs["new"] @ turn))
    before = Answer(ask(source, case).values, approximate=True)
    return carries_over(before, after, {"posterior": np.fliplr, "decisions": lambda d: 1 - d, "bayes_risk": unchanged})


ENTRY = Entry("mixture", _cases, _closed_forms, (Law("mixture/rotate-and-swap", seeds, _rotate_and_swap),))
