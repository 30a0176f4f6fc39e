# The formula and the subset are R code. Python's parser has accepted them, so they hold only what it supports.
answer_formula <- function(formula, data, model, family = "gaussian", link = NULL, weights = NULL, subset = NULL,
                           new = NULL) {
  fitter <- list(lm = lm, glm = glm, lda = MASS::lda, qda = MASS::qda)[[model]]
  arguments <- list(as.formula(formula, env = formula_functions()), data = data)
  if (!is.null(weights)) arguments$weights <- str2lang(weights)
  if (!is.null(subset)) arguments$subset <- str2lang(subset)
  if (model == "glm") arguments$family <- glm_family(family, link)
  fit <- refusing(do.call(fitter, arguments))
  if (model %in% c("lda", "qda")) {
    frame <- do.call(model.frame, arguments)
    return(c(
      discriminant_quantities(fit, new, seed = 1),
      list(
        design = features(model.matrix(fit$terms, frame)), groups = as.character(model.response(frame)),
        new_design = features(new_design(fit, new))
      )
    ))
  }
  frame <- model.frame(fit)
  c(
    if (model == "lm") lm_quantities(fit, new) else glm_quantities(fit, new),
    list(
      design = without_row_names(model.matrix(fit)),
      y = unname(if (model == "lm") model.response(frame, "numeric") else fit$y),
      weights = if (is.null(weights(fit))) rep(1, nrow(frame)) else unname(weights(fit)),
      offset = if (is.null(fit$offset)) numeric(nrow(frame)) else unname(fit$offset)
    ),
    if (!is.null(new)) list(new_design = new_design(fit, new))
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
