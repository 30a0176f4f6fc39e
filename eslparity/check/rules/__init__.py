"""The mistakes that R accepts in silence. A rule is a module with its `CODE` and `find(trace)`."""

from eslparity.check.rules import (
    anova_different_responses,
    argument_ignored,
    boundary_mismatch,
    glm_no_family,
    link_threshold,
    newdata_ignored,
    no_seed,
    response_in_predictors,
    scaled_separately,
    separation,
    train_test_overlap,
)

_MODULES = (
    link_threshold,
    newdata_ignored,
    argument_ignored,
    boundary_mismatch,
    response_in_predictors,
    train_test_overlap,
    scaled_separately,
    anova_different_responses,
    glm_no_family,
    separation,
    no_seed,
)
RULES = {module.CODE: module.find for module in _MODULES}
