"""What numpy would misread in silence gives R's answer or an InputError, in every model."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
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


def fit(name, x, response, **options):
    extra = {"rng": ep.RStream(1)} if "rng" in inspect.signature(getattr(ep, name)).parameters else {}
    return getattr(ep, name)(x, response, **extra, **options)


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


SORTED = X.sort_values("a")
BY_ROW = ("weights", "offset", "etastart", "mustart", "foldid", "segments")


@pytest.mark.parametrize("name", MODELS)
def test_pandas_objects_in_different_orders_are_not_paired(name):
    response = pd.Series(MODELS[name])
    with pytest.raises(ep.InputError, match=r"X and [yg] have different indexes"):
        fit(name, SORTED, response)
    parameters = inspect.signature(getattr(ep, name)).parameters
    for option in (each for each in BY_ROW if each in parameters or (each, name) == ("weights", "cv_glmnet")):
        with pytest.raises(ep.InputError, match=f"and {option} have different indexes"):
            fit(name, SORTED, response.to_numpy(), **{option: X["c"]})


@pytest.mark.parametrize(
    "call",
    [
        lambda: ep.knn(SORTED, X, pd.Series(G)),
        lambda: ep.knn_cv(SORTED, pd.Series(G)),
        lambda: ep.knn_mean(SORTED, X, X["c"]),
        lambda: ep.best_constant(SORTED["a"], "squared", X["c"]),
        lambda: ep.lm(X.to_numpy(), SORTED["a"], weights=X["c"]),
        lambda: ep.lm(X, Y, offset=X["c"]).predict(SORTED, offset=X["c"]),
        lambda: ep.lm(X, Y).predict(SORTED, interval="prediction", weights=X["c"]),
        lambda: ep.glm(X, Y, "poisson").predict(SORTED, type="link", offset=X["c"]),
    ],
)
def test_nor_are_they_by_neighbours_or_in_a_prediction(call):
    with pytest.raises(ep.InputError, match="different indexes"):
        call()


def test_the_advice_on_different_indexes_gives_the_right_fit():
    np.testing.assert_allclose(ep.lm(SORTED, pd.Series(Y).loc[SORTED.index]).coef, ep.lm(X, Y).coef)


@pytest.mark.parametrize("name", ["lm", "glm", "glm_nb", "multinom", "lda", "qda", "regsubsets", "pcr", "plsr"])
def test_labels_of_the_index_are_no_row_numbers(name):
    data = X.assign(y=Y)
    for labels in (data.index[1:], pd.Index([5, 3, 9, 1]), data.index[1:].to_series()):
        with pytest.raises(ep.InputError, match=r"subset=data\.index\.isin\(labels\)"):
            getattr(ep.formula, name)("y ~ a + b", data, subset=labels)


def test_a_condition_on_the_index_chooses_those_rows():
    data = SORTED.assign(y=Y)
    for chosen in (data.index.isin(range(5, 20)), pd.Index(data.index.isin(range(5, 20)))):
        ours = ep.formula.lm("y ~ a", data, subset=chosen).coef
        np.testing.assert_allclose(ours, ep.formula.lm("y ~ a", data.loc[range(5, 20)]).coef)


FLAGS = pd.DataFrame({"high": X["a"] > 0, "even": Y % 2 == 0})


@pytest.mark.parametrize(
    "flags",
    [
        FLAGS,
        FLAGS.astype("boolean"),
        FLAGS.astype(object),
        FLAGS.set_axis([0, 1], axis=1),
        FLAGS.to_numpy(),
        pl.DataFrame(FLAGS.to_dict("list")),
    ],
    ids=["pandas", "nullable", "objects", "unnamed", "numpy", "polars"],
)
def test_naive_bayes_takes_booleans_for_a_factor(run_r, flags):
    expected = run_r('predict(e1071::naiveBayes(x, factor(g)), x, type = "raw")', x=FLAGS, g=np.array(G))
    np.testing.assert_allclose(ep.naive_bayes(flags, G).predict(flags).posterior, expected)


def test_naive_bayes_reads_each_column_of_a_polars_frame_by_its_type():
    mixed = FLAGS.assign(b=X["b"], size=np.tile(["s", "m", "l"], 8))
    frame = pl.DataFrame(mixed.to_dict("list"))
    expected = ep.naive_bayes(mixed, G).predict(mixed).posterior
    for x in (frame, frame.cast({"size": pl.Categorical}), frame.cast({"size": pl.Enum(["s", "m", "l"])})):
        np.testing.assert_allclose(ep.naive_bayes(x, G).predict(x).posterior, expected)
    assert ep.naive_bayes(frame["high"], G).categories["high"].tolist() == [False, True]
    with pytest.raises(ep.InputError, match="missing"):
        ep.naive_bayes(pl.DataFrame({"high": [None, *FLAGS["high"][1:]]}), G)


def test_a_polars_enum_keeps_its_order():
    labels = pl.Series("g", G, pl.Enum(["yes", "no"]))
    for given in (labels, labels.to_frame()):
        np.testing.assert_allclose(ep.glm(X, given, "binomial").coef, -ep.glm(X, G, "binomial").coef)
