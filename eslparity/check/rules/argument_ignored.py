"""A named argument of `predict`, `lm`, `glm`, `lda`, `qda` or `subset` falls into `...` unread: `data =` for
`newdata =`, `class = "response"`, `priors =`, `family =` in `lm`, or `=` for `==`.

```r
september <- subset(airquality, Month = 9)
```

It is a note if the argument that was meant would change nothing, and is then given once.
"""

from collections.abc import Iterator

from eslparity.check.flags import Flag, count, mistake_if
from eslparity.check.trace import Trace
from eslparity.check.trace.observations import IgnoredArgument

CODE = "argument-ignored"


def find(trace: Trace) -> Iterator[Flag]:
    harmless: set[tuple[str, str]] = set()
    for argument in trace.all(IgnoredArgument):
        matters = argument.matters
        if matters is False and (argument.callee, argument.name) in harmless:
            continue
        if matters is False:
            harmless.add((argument.callee, argument.name))
        effect, fix = _advice(argument)
        if not matters:
            effect = "Whether that changes the result is not known." if matters is None else "Nothing changes."
        cause = f"{argument.callee}() has no argument {argument.name}, and ignored it."
        yield Flag(CODE, mistake_if(matters), argument, cause, effect, fix)


def _advice(argument: IgnoredArgument) -> tuple[str, str]:
    """The effect if the argument matters, and the fix."""
    name, code = argument.name, argument.code[:60]
    meant, rows, rows_meant = argument.meant, argument.rows, argument.rows_meant
    if meant is None:
        return "", "Remove it."
    if meant == "==":
        effect = f"{count(rows, 'row')} are kept, not {rows_meant:,}." if rows else "No row is left out by it."
        return effect, f"Write {name} == {code}."
    if meant == "column":
        return "It predicted the training rows.", f"Write newdata = data.frame({name} = {code})."
    if meant == "glm":
        return "The fit is least squares.", "Call glm() instead."
    if meant == "type":
        return "The values are on the link scale, not the response's.", 'Write type = "response".'
    effect = f"R used the default for {meant}."
    if meant == "newdata" and rows:
        effect = f"It predicted the {count(rows, 'training row')}, not the {count(rows_meant, 'row')} passed."
    return effect, f"Write {meant} = {code}."
