"""What numpy would misread in silence gives R's answer or an InputError, in every model."""

import inspect

import numpy as np
import pandas as pd
import pytest

import eslparity as ep
from eslparity.models.collation import collation_key

rng = ep.RStream(1)
X = pd.DataFrame({"a": rng.rnorm(24), "b": rng.rnorm(24), "c": np.tile([4.0, 6, 8], 8)})
Y = rng.rbinom(24, 20, 0.3).astype(float)
G = ["yes", "no", "no", "no"] * 6


def takes(name, second):
    found = getattr(ep, name)
    return inspect.isfunction(found) and list(inspect.signature(found).parameters)[:2] == ["X", second]


def fit(name, x, response):
    extra = {"rng": ep.RStream(1)} if "rng" in inspect.signature(getattr(ep, name)).parameters else {}
    return getattr(ep, name)(x, response, **extra)


CLASSIFIERS = [name for name in ep.__all__ if takes(name, "g")]
MODELS = {name: Y for name in ep.__all__ if takes(name, "y")} | dict.fromkeys(CLASSIFIERS, G)


def masked(values):
    array = np.ma.array(np.asarray(values))
    array[2] = np.ma.masked
    return array


def test_the_models_are_found():
    assert {"lm", "glm", "lda", "qda", "independence_rule"} <= set(MODELS)


@pytest.mark.parametrize("name", MODELS)
def test_a_mask_is_not_ignored(name):
    for x, response in ((masked(X), MODELS[name]), (list(masked(X)), MODELS[name]), (X, masked(MODELS[name]))):
        with pytest.raises(ep.InputError, match=r"\[2(, 0)?\] is masked"):
            fit(name, x, response)


def test_a_mask_that_hides_nothing_is_harmless():
    np.testing.assert_array_equal(ep.lm(np.ma.array(X), np.ma.array(Y, mask=False)).coef, ep.lm(X, Y).coef)


def test_a_formula_drops_the_row_of_a_masked_weight_as_r_drops_na():
    data, weights = X.assign(y=Y), np.arange(1, 25)
    expected = ep.formula.lm("y ~ a", data.drop(2), weights=np.delete(weights, 2))
    np.testing.assert_array_equal(ep.formula.lm("y ~ a", data, weights=masked(weights)).coef, expected.coef)
    assert ep.formula.lm("y ~ a", data, subset=masked(weights > 0)).nobs == 23


# Naive Bayes takes factors, and its own tests hold those against R.
@pytest.mark.parametrize("name", sorted(set(MODELS) - {"naive_bayes"}))
def test_categories_that_look_like_numbers_are_no_slope(name):
    for x in (X.astype({"c": "category"}), X["c"].astype("category"), X.astype({"c": str})):
        with pytest.raises(ep.InputError, match=r"eslparity\.formula"):
            fit(name, x, MODELS[name])


@pytest.mark.parametrize("holder", [list, tuple, pd.Series, lambda labels: [[label] for label in labels]])
@pytest.mark.parametrize("gap", [np.nan, None, pd.NA, np.float32("nan")])
def test_a_gap_among_text_labels_is_no_class(holder, gap):
    labels = holder([*G[:-1], gap])
    for name in CLASSIFIERS:
        with pytest.raises(ep.InputError, match="missing"):
            fit(name, X, labels)
    for call in (lambda: ep.glm(X, labels, "binomial"), lambda: ep.knn(X, X, labels)):
        with pytest.raises(ep.InputError, match="missing"):
            call()


def test_a_gap_that_numpy_has_already_made_text_gets_a_warning():
    with pytest.warns(ep.FitWarning, match="the text 'nan'"):
        ep.knn(X, X, np.array([*G[:-1], np.nan]))


def test_a_frame_of_one_categorical_column_keeps_its_order():
    labels = pd.DataFrame({"g": pd.Categorical(G, ["yes", "no"])})
    assert ep.lda(X, labels).levels.tolist() == ["yes", "no"]
    np.testing.assert_allclose(ep.glm(X, labels, "binomial").coef, -ep.glm(X, G, "binomial").coef)


def test_a_row_is_matched_by_name():
    line, rule = ep.lm(X, Y), ep.lda(X, G)
    shuffled = X.assign(g=G).rename(index=str)[["c", "g", "a", "b"]].iloc[5]
    for row in (shuffled, shuffled.to_dict(), X.iloc[5].reset_index(drop=True)):
        np.testing.assert_array_equal(line.predict(row), line.predict(X.iloc[[5]]))
        np.testing.assert_array_equal(rule.predict(row).posterior, rule.predict(X.iloc[[5]]).posterior)
    with pytest.raises(ep.InputError, match="no value named 'b'"):
        line.predict(shuffled.drop("b"))
    with pytest.raises(ep.InputError, match="a name twice"):
        line.predict(shuffled.rename({"g": "a"}))


def test_for_one_feature_a_series_is_a_column_or_a_row():
    line = ep.lm(X["a"], Y)
    np.testing.assert_allclose(line.predict(X["a"].rename(index={0: "a"})), line.fitted)
    np.testing.assert_allclose(line.predict(X.iloc[3]), line.fitted[[3]])


@pytest.mark.parametrize("labels", [G, [int(g == "no") for g in G], [g == "no" for g in G]])
def test_a_prior_is_matched_by_name(labels):
    plain = ep.lda(X, labels)
    for shares in (found := pd.Series(labels).value_counts(normalize=True), found[::-1], found.to_dict()):
        np.testing.assert_array_equal(ep.lda(X, labels, shares).prior, plain.prior)
        np.testing.assert_array_equal(plain.predict(X, prior=shares).posterior, plain.predict(X).posterior)


def test_a_prior_with_other_names_is_refused_and_one_with_none_is_in_order():
    with pytest.raises(ep.InputError, match="prior has no value named 'no'"):
        ep.qda(X, G, pd.Series({"No": 0.1, "yes": 0.9}))
    assert ep.qda(X, G, pd.Series([0.1, 0.9])).prior.tolist() == [0.1, 0.9]


def test_levels_sort_as_in_r(run_r):
    letters = [chr(code) for code in (*range(32, 127), *range(0xC0, 0x180))] + list("βЁжйиかカ中€≤")
    draws = ep.RStream(2)
    words = {"".join(draws.sample(pool, 3, replace=True)) for pool in (letters, letters[:95]) for _ in range(1500)}
    words |= {"Łódź", "Lublin", "Malmö", "Ørsted", "Oslo", "œuf", "oeuf", "of", "Straße", "Strasse", "ab", "Ab", "aB"}
    expected = run_r('icuSetCollate(locale = "en_US"); levels(factor(x))', x=np.array(sorted(words), dtype=object))
    assert sorted(words, key=collation_key) == list(expected)
