"""The trace, with what has been worked out from it. Each part is worked out once, for all the rules."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from eslparity.check.numbers import scales
from eslparity.check.numbers.by_hand import HandPrediction, find_predictions
from eslparity.check.numbers.flow import Flow
from eslparity.check.numbers.meanings import Meanings
from eslparity.check.numbers.prose import Sentence, sentences
from eslparity.check.numbers.randomness import Draws, Reproducibility
from eslparity.check.numbers.reported import Reported, find_reported
from eslparity.check.numbers.rows import Lineages
from eslparity.check.numbers.scorings import Scorer, Scoring
from eslparity.check.numbers.slip import Slip
from eslparity.check.numbers.stated import Stated, find_stated
from eslparity.check.numbers.subjects import Subjects
from eslparity.check.numbers.typed import TypedRatio, find_typed
from eslparity.check.numbers.verdicts import Verdicts
from eslparity.check.trace import Trace
from eslparity.check.trace.calls import Fit
from eslparity.check.trace.events import Event
from eslparity.check.trace.statements import Failure
from eslparity.check.trace.steps import Step

_FEWEST_ASTRAY = 3


@dataclass
class Evidence(Trace):
    recomputed: Collection[int | None] = ()
    """The lines whose calls all agreed with Python's."""

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.steps, self.fits)

    @cached_property
    def lineages(self) -> Lineages:
        return Lineages(self.flow)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.flow, self.lineages)

    @cached_property
    def scorings(self) -> list[Scoring]:
        return list(self.scorer.explicit())

    def scorings_after(self, step: Step) -> list[Scoring]:
        later = set(self.flow.after(step))
        return [scoring for scoring in self.scorings if scoring.step in later]

    def steps_of(self, event: Event) -> list[Step]:
        """The calls of models where something was observed: those that fit or, unless it is a fit, that predict."""
        here = [
            step for step in self.steps if step.role and (step.line, step.statement) == (event.line, event.statement)
        ]
        fits = [step for step in here if step.role != "predict"]
        return fits if isinstance(event, Fit) else [step for step in here if step.role != "fit"] or fits

    @cached_property
    def cuts(self) -> list[scales.Cut]:
        return list(scales.find_cuts(self.flow))

    @cached_property
    def log_odds(self) -> scales.Pool:
        return scales.log_odds(self.flow, self.hands)

    @cached_property
    def probabilities(self) -> scales.Pool:
        return scales.probabilities(self.flow, self.log_odds)

    @cached_property
    def hands(self) -> list[HandPrediction]:
        return list(find_predictions(self.flow, self.lineages))

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects(self.flow, self.scorer, self.scorings, self.hands)

    @cached_property
    def meanings(self) -> Meanings:
        return Meanings(self.flow, self.subjects, self.recomputed)

    @cached_property
    def reported(self) -> list[Reported]:
        """With or without a model in their origin."""
        return list(find_reported(self, self.flow))

    @cached_property
    def slips(self) -> dict[Reported, Slip]:
        verdicts = Verdicts(self.flow, self.subjects, self.meanings)
        followed = (each for each in self.reported if self.flow.origins[each.step])
        return {each: slip for each in followed if (slip := verdicts.slip_in(each))}

    def reported_after(self, step: Step) -> list[Reported]:
        later = set(self.flow.after(step))
        return [each for each in self.reported if each.step in later]

    @cached_property
    def sentences(self) -> list[Sentence]:
        return list(sentences(self))

    @cached_property
    def stated(self) -> list[Stated]:
        return list(find_stated(self, self.flow, self.reported, self.subjects, self.meanings))

    @cached_property
    def typed(self) -> list[TypedRatio]:
        return list(find_typed(self.flow, self.reported, self.scorings, self.meanings))

    @cached_property
    def draws(self) -> Draws:
        return Draws(self.flow, {each.statement for each in self.all(Failure)})

    @cached_property
    def quoted(self) -> list[tuple[Step, bool]]:
        """Each value that the script states or retypes, and whether it does so rightly."""
        return [(each.step, each.holds) for each in self.stated] + [
            (each.table.step, not each.cause) for each in self.typed
        ]

    def reproducibility(self, step: Step) -> Reproducibility:
        own = self.draws.reproducibility(step)
        if own == "doubtful" and self.draws.behind(step)[-1] in self._proved_draws:
            return "sure"
        return "doubtful" if own == "sure" and self._had_other_draws and self.draws.behind(step) else own

    @cached_property
    def _proved_draws(self) -> set[Step]:
        """Those that were the author's too, since a long number that follows from them is quoted rightly."""
        telling = (each.step for each in self.stated if each.holds and each.figure.digits >= 4)
        return {draw for step in telling for draw in self.draws.behind(step)}

    @cached_property
    def _had_other_draws(self) -> bool:
        """If most of the random results that are quoted fail, the author's stream was not ours."""
        verdicts = dict(
            sorted(((step, holds) for step, holds in self.quoted if self.draws.behind(step)), key=lambda each: each[1])
        )
        failing = sum(not holds for holds in verdicts.values())
        return failing >= _FEWEST_ASTRAY and 2 * failing > len(verdicts)
