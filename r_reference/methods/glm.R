glm_warnings <- c(
  diverged = "did not converge", boundary = "boundary value", extreme = "numerically 0", fractional = "non-integer #"
)

answer_glm <- function(x, y, family, link = NULL, new = NULL, weights = NULL, offset = NULL, new_offset = NULL,
                       intercept = TRUE, start = NULL, profile = FALSE, theta = NULL, variance = NULL,
                       diagnostics = FALSE, others = list(), test = NULL) {
  options <- list(family = glm_family(family, link, theta, variance), weights = weights, start = start)
  fit <- refusing(fit_to_arrays(glm, x, y, offset, intercept, options))
  new <- if (!is.null(new)) as_frame(new, new_offset)
  others <- lapply(others, function(other) fit_to_arrays(glm, other$x, other$y, NULL, TRUE, options["family"]))
  c(
    glm_quantities(fit, new),
    list(warned = warnings_of(fit, start)),
    if (profile) list(profile = unname(refusing(matrix(suppressMessages(confint(fit)), ncol = 2)))),
    if (diagnostics) glm_diagnostics(fit, new, test),
    if (length(others)) deviance_table("nested", do.call(anova, c(list(fit), others, list(test = test))))
  )
}

glm_diagnostics <- function(fit, new, test) {
  error <- function(type) unname(predict(fit, new, type = type, se.fit = TRUE)$se.fit)
  c(
    diagnostic_quantities(fit, new), list(se_link = error("link"), se_fit = error("response")),
    deviance_table("anova", refusing(anova(fit, test = test)))
  )
}

glm_family <- function(family, link, theta = NULL, variance = NULL) {
  maker <- getExportedValue(if (is.null(theta)) "stats" else "MASS", family)
  do.call(maker, Filter(length, list(link = link, theta = theta, variance = variance)))
}

# From a fit of the model alone: with an offset, glm() adds the warnings of its null model.
warnings_of <- function(fit, start) {
  frame <- model.frame(fit)
  refit <- function() {
    glm.fit(
      model.matrix(fit), model.response(frame), model.weights(frame), start,
      offset = fit$offset, family = fit$family
    )
  }
  noting_warnings(refit(), glm_warnings)$warned
}

glm_summary_quantities <- function(summary) {
  list(
    deviance = summary$deviance, null_deviance = summary$null.deviance, df_null = summary$df.null,
    dispersion = summary$dispersion, iterations = summary$iter
  )
}

glm_quantities <- function(fit, new, in_full = TRUE) {
  summary <- summary(fit)
  c(
    coefficient_quantities(fit, summary, in_full),
    glm_summary_quantities(summary),
    list(converged = fit$converged, working_weights = unname(fit$weights)),
    if (in_full) list(wald = confint.default(fit)),
    if (!is.null(new)) {
      list(
        predicted_link = unname(refusing(predict(fit, new, type = "link"))),
        predicted = unname(predict(fit, new, type = "response"))
      )
    }
  )
}

family_settings <- function(family) {
  theta <- if (startsWith(family$family, "Negative Binomial")) environment(family$variance)$.Theta
  list(
    family = if (is.null(theta)) family$family else "negative.binomial", link = family$link, theta = theta,
    variance = if (family$family == "quasi") family$varfun
  )
}

describe_glm <- function(frame, value, entry) {
  if (!identical(frame$method, "glm.fit")) stop("it was fitted by another method than glm.fit")
  settings <- c(
    if (!is.null(value$call$family)) family_settings(value$family),
    mget(c("weights", "start", "etastart", "mustart"), frame), frame$control[c("epsilon", "maxit")]
  )
  quantities <- function(fit, in_full) glm_quantities(fit, NULL, in_full)
  nudged <- if (has_run_away(value, frame$X)) replicate(NUDGES, refit_nudged(frame), simplify = FALSE)
  described <- describe_regression(value, frame$X, frame$Y, frame$offset, settings, entry, quantities)
  c(described, list(evidence = list(nudged_coef = nudged)))
}

NUDGES <- 12L

has_run_away <- function(fit, x) {
  endsWith(fit$family$family, "binomial") && max(abs(fit$linear.predictors)) > 1e4 && length(x) <= 1e5
}

refit_nudged <- function(frame) {
  x <- frame$X * (1 + .Machine$double.eps * sample(-2:2, length(frame$X), replace = TRUE))
  given <- mget(c("weights", "start", "etastart", "mustart", "offset", "family", "control"), frame)
  do.call(glm.fit, c(list(x, frame$Y), given))$coefficients
}

probes_glm <- list(
  list(
    package = "stats", name = "glm", kind = "fit", method = "glm", when = function(frame, value) inherits(value, "glm"),
    # Without `control`, glm passes its other arguments to glm.control, which refuses unknown ones.
    examines = function(site, frame, value) {
      if (!is.null(value$call$control)) examine_arguments("glm", site, frame, value)
    },
    describe = describe_glm
  ),
  list(
    package = "stats", name = "predict.glm", kind = "prediction", forces = c("object", "newdata"), opaque = TRUE,
    examines = examine_prediction,
    describe = function(frame, value, entry) {
      names <- if (frame$type == "link") c("predicted_link", "se_link") else c("predicted", "se_fit")
      describe_estimates(frame, entry$inner, value, names)
    }
  )
)
