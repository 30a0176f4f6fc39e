"""An argument falls into `...`, and the function never looks at it."""

from collections.abc import Iterator

from eslparity.check.captures import Facts, Run
from eslparity.check.flags import Flag, count, mistake_if

CODE = "argument-ignored"


def find(run: Run) -> Iterator[Flag]:
    for facts in run.events["argument"]:
        matters = facts["weight"].get("matters")
        effect, fix = _advice(facts["name"], facts["code"][:60], facts["weight"])
        if not matters:
            effect = "Whether that changes the result is not known." if matters is None else "Nothing changes."
        cause = f"{facts['callee']}() has no argument {facts['name']}, and ignored it."
        yield Flag(CODE, mistake_if(matters), facts, cause, effect, fix)


def _advice(name: str, code: str, weight: Facts) -> tuple[str, str]:
    """The effect if the argument matters, and the fix."""
    meant, rows, rows_meant = weight.get("meant"), weight.get("rows"), weight.get("rows_meant")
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
        effect = f"It predicted the {count(rows, 'training row')}, not the {count(rows_meant or 0, 'row')} passed."
    return effect, f"Write {meant} = {code}."
