"""The public surface of the eslparity that is imported, as plain data. released.json holds that of 0.1.0."""

import contextlib
import inspect
import io
import json
from pathlib import Path

import numpy as np
import typer
from sklearn.linear_model import LinearRegression

import eslparity as ep
from eslparity.cli import app


def results():
    """One object of each class that a public function returns."""
    rng = ep.RStream(1)
    model = ep.GaussianModel([[0, 0], [1, 1]], np.eye(2))
    x, g = model.sample(20, rng)
    y = rng.rnorm(40)
    fits = {name: getattr(ep, name)(x, g) for name in ("lda", "qda", "independence_rule", "least_squares_classifier")}
    return {
        **{f"{name}()": fit for name, fit in fits.items()},
        **{f"{name}().predict()": fit.predict(x) for name, fit in fits.items()},
        "lm()": ep.lm(x, y),
        "lm().summary()": ep.lm(x, y).summary(),
        "lm(several responses)": ep.lm(y, x),
        "glm()": ep.glm(x, g, "binomial"),
        "knn()": ep.knn(x, x, g),
        "RStream()": rng,
        "GaussianModel()": model,
        "Mixture()": ep.Mixture.draw(rng),
        "Boundary()": model.boundary(),
        "bias_variance()": ep.bias_variance(x, x, lambda rows: rows[:, 0], 1.0),
        "dimension_experiment()": ep.dimension_experiment(rng, [2], 5, 2),
        "audit()": ep.testing.audit(LinearRegression(), "lm"),
    }


def members(objects):
    """By qualified name: the parameters of what can be called, and None for the rest."""
    found = {}
    for module in (ep, ep.formula, ep.figures, ep.testing):
        found |= {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    for owner, result in objects.items():
        public = (name for name in dir(result) if not name.startswith("_"))
        found |= {f"{owner}.{name}": getattr(result, name) for name in public}
    return {name: _parameters(member) for name, member in found.items()}


def _parameters(member):
    if not callable(member) or (inspect.isclass(member) and issubclass(member, Exception)):
        return None
    signature = inspect.signature(member)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    return [f"{'*' * (each.kind == each.KEYWORD_ONLY)}{each}" for each in bare]


def flags(command=None, name="eslparity"):
    """By command and flag: the default."""
    command = command or typer.main.get_command(app)
    found = {f"{name} {each.opts[0]}": "required" if each.required else str(each.default) for each in command.params}
    for word, inner in getattr(command, "commands", {}).items():
        found |= {f"{name} {word}": ""} | flags(inner, f"{name} {word}")
    return found


def keys(document, path):
    """By path: the keys of each object, in order, with the types of their values."""
    found = {}
    if isinstance(document, list) and document:
        found |= keys(document[0], f"{path}[]")
    elif isinstance(document, dict):
        found[path] = {key: type(value).__name__ for key, value in document.items()}
        for key, value in document.items():
            found |= keys(value, f"{path}.{key}")
    return found


def report(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        app([*map(str, arguments), "--json"], standalone_mode=False)
    return keys(json.loads(out.getvalue()), arguments[0])


def reports(folder: Path):
    """The keys of each command's JSON, and the columns of the CSV."""
    (script := folder / "a.R").write_text("fit <- lm(dist ~ speed, cars)\nglm(am ~ wt, data = mtcars)\n")
    (data := folder / "a.csv").write_text("y,x\n1,1\n3,2\n2,3\n5,4\n")
    found = report("verify", "--r", "recorded", "-k", "decision") | report("verify", "--r", "recorded", "-k", "course")
    found |= report("compare", data, "--formula", "y ~ x", "--model", "lm")
    found |= report("check", script, "--csv", marks := folder / "marks.csv")
    header = marks.read_text(encoding="utf-8-sig").splitlines()[0]
    return found | {"check --csv": dict.fromkeys(header.split(","), "str")}
