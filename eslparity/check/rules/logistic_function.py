"""The logistic function is written without the bracket around its denominator, or with a minus in it.

The result is no probability.

```r
odds <- exp(predict(glm(type ~ glu, binomial, Pima.tr), Pima.te))
mean(odds / 1 + odds)
```
"""

from collections.abc import Iterator

from eslparity.check.flags import Flag
from eslparity.check.numbers.arithmetic import as_value
from eslparity.check.numbers.evidence import Evidence
from eslparity.check.numbers.flow import Flow, same_values
from eslparity.check.trace.steps import Step

CODE = "logistic-function"


def find(evidence: Evidence) -> Iterator[Flag]:
    flow = evidence.flow
    for step in (each for each in evidence.steps if len(each.inputs) == 2):
        left, right = step.inputs[0], flow.source(step.inputs[1])
        if step.op == "+" and left.op == "/" and _are_its_parts(left.inputs[0], left.inputs[1], right):
            cause = "This divides by 1 and then adds the exponential, where the logistic function divides by their sum."
            yield _flag(step, left.inputs[0], right, cause, "Put the denominator in brackets, or call plogis().")
        elif step.op == "/" and right.op == "-" and len(right.inputs) == 2:
            power = flow.source(right.inputs[1])
            if _are_its_parts(left, right.inputs[0], power) and evidence.log_odds.model_of(_exponent(flow, power)):
                cause = "This takes the exponential from 1, where the logistic function adds the two."
                yield _flag(step, left, power, cause, "Write a plus, or call plogis().")


def _are_its_parts(top: Step, one: Step, power: Step) -> bool:
    is_logistic = power.op == "exp" and (top.scalar == 1 or same_values(top.value, power.value))
    return is_logistic and one.op == "literal" and one.scalar == 1 and power.value.cells.size > 0


def _exponent(flow: Flow, power: Step) -> Step:
    exponent = flow.source(power.inputs[0])
    return exponent.inputs[0] if exponent.op == "-" and len(exponent.inputs) == 1 else exponent


def _flag(step: Step, top: Step, power: Step, cause: str, fix: str) -> Flag:
    mended = {step: as_value(top.value.cells / (1 + power.value.cells))}
    return Flag(CODE, "mistake", step, cause, fix=fix, mended=mended)
