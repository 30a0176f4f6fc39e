"""Which closed forms and laws of the catalog apply to an estimator."""

from collections.abc import Iterator
from dataclasses import replace

from eslparity.catalog.audit_cases import METHODS, cases, with_boundary_rows, without_ties
from eslparity.catalog.entries import ENTRIES
from eslparity.catalog.invariances import Invariances
from eslparity.catalog.law import Law
from eslparity.catalog.samples import Sample, samples
from eslparity.causes.classifiers import vote_shares
from eslparity.parity import Case, Values

_ABOUT_THEORY = ("independence/within-bound",)


def closed_forms(like: str, k: int) -> Iterator[tuple[Case, Values]]:
    """Each case with its answer. The catalog's closed forms for k-NN are not about votes, so it has its own."""
    method = METHODS[like]
    if like == "knn":
        sample = Sample(936, (40 + k, 30 + k), 2)
        inputs = {"x": sample.x, "g": sample.codes, "new": cases(like).default[1].inputs["new"], "k": k}
        case = without_ties(Case("knn/definition", method, inputs))
        yield case, {"shares": vote_shares(case)}
    for form in ENTRIES[method.subject].closed_forms():
        case = form.case
        if case.method is not method or case.inputs.get("family", "binomial") != "binomial":
            continue
        if "new" in case.inputs:
            case = case if like == "lm" else with_boundary_rows(case)
            yield case, form.answer(case).values
        else:
            values = form.answer(case).values
            yield case.changed(new=case.inputs["x"]), {**values, "predicted": values["fitted"]}


def laws(like: str) -> list[Law]:
    own = [law for law in ENTRIES[METHODS[like].subject].laws if law.id not in _ABOUT_THEORY]
    if like != "logit":
        return own
    # R's glm gives no labels, so its laws would leave a bare classifier unchecked.
    on_labels = Invariances(METHODS[like], samples(2), Sample.for_logit, ("labels",)).affine()
    return [*own, replace(on_labels, id="glm/affine-labels")]
