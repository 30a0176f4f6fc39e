glm_warnings <- c(
  diverged = "did not converge", boundary = "boundary value", extreme = "numerically 0", fractional = "non-integer #"
)

answer_glm <- function(x, y, family, link = NULL, new = NULL, weights = NULL, offset = NULL, new_offset = NULL,
                       intercept = TRUE, start = NULL, profile = FALSE) {
  options <- list(family = glm_family(family, link), weights = weights, start = start)
  fit <- refusing(fit_to_arrays(glm, x, y, offset, intercept, options))
  c(
    glm_quantities(fit, if (!is.null(new)) as_frame(new, new_offset)),
    list(warned = warnings_of(fit, start)),
    if (profile) list(profile = unname(refusing(matrix(suppressMessages(confint(fit)), ncol = 2))))
  )
}

glm_family <- function(family, link) {
  do.call(getExportedValue("stats", family), if (is.null(link)) list() else list(link = link))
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

glm_quantities <- function(fit, new) {
  summary <- summary(fit)
  c(
    coefficient_quantities(fit, summary),
    list(
      deviance = deviance(fit), null_deviance = fit$null.deviance, df_null = fit$df.null,
      dispersion = summary$dispersion, iterations = fit$iter, converged = fit$converged,
      working_weights = unname(fit$weights), wald = confint.default(fit)
    ),
    if (!is.null(new)) {
      list(
        predicted_link = unname(refusing(predict(fit, new, type = "link"))),
        predicted = unname(predict(fit, new, type = "response"))
      )
    }
  )
}
