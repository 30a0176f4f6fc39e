# The formula and the subset are R code. Python's parser has accepted them, so they hold only what it supports.
answer_formula <- function(formula, data, model, family = "gaussian", link = NULL, weights = NULL, subset = NULL,
                           new = NULL) {
  arguments <- list(as.formula(formula, env = formula_functions()), data = data)
  if (!is.null(weights)) arguments$weights <- str2lang(weights)
  if (!is.null(subset)) arguments$subset <- str2lang(subset)
  FROM_FORMULA[[model]](arguments, new, glm_family(family, link))
}

FROM_FORMULA <- list(
  lm = function(arguments, new, family) regression_from_formula(lm, arguments, new, lm_quantities),
  glm = function(arguments, new, family) {
    regression_from_formula(glm, c(arguments, list(family = family)), new, glm_quantities)
  },
  glm_nb = function(arguments, new, family) regression_from_formula(converged_glm_nb, arguments, new, glm_nb_quantities),
  lda = function(arguments, new, family) discriminant_from_formula(MASS::lda, arguments, new),
  qda = function(arguments, new, family) discriminant_from_formula(MASS::qda, arguments, new),
  multinom = function(arguments, new, family) {
    fit <- refusing(do.call(converged_multinom, arguments))
    c(multinom_answer(fit, new), classes_from_formula(fit, arguments, new, without_row_names))
  }
)

regression_from_formula <- function(fitter, arguments, new, quantities) {
  fit <- refusing(do.call(fitter, arguments))
  frame <- model.frame(fit)
  c(
    quantities(fit, new),
    list(
      design = without_row_names(model.matrix(fit)), y = unname(fit[["y"]] %||% model.response(frame, "numeric")),
      weights = unname(weights(fit) %||% rep(1, nrow(frame))), offset = unname(fit$offset %||% numeric(nrow(frame)))
    ),
    if (!is.null(new)) list(new_design = new_design(fit, new))
  )
}

discriminant_from_formula <- function(fitter, arguments, new) {
  fit <- refusing(do.call(fitter, arguments))
  c(discriminant_quantities(fit, new, seed = 1), classes_from_formula(fit, arguments, new, features))
}

classes_from_formula <- function(fit, arguments, new, columns) {
  frame <- do.call(model.frame, arguments)
  list(
    design = columns(model.matrix(fit$terms, frame)), groups = as.character(model.response(frame)),
    new_design = columns(new_design(fit, new))
  )
}

formula_functions <- function() list2env(list(bs = splines::bs, ns = splines::ns), parent = asNamespace("stats"))

features <- function(design) without_row_names(design[, colnames(design) != "(Intercept)", drop = FALSE])

new_design <- function(fit, new) {
  terms <- delete.response(fit$terms)
  frame <- model.frame(terms, new, na.action = na.pass, xlev = fit$xlevels)
  without_row_names(model.matrix(terms, frame, contrasts.arg = fit$contrasts))
}

without_row_names <- function(design) matrix(design, nrow(design), dimnames = list(NULL, colnames(design)))
