answer_glm_nb <- function(x, y, new = NULL, weights = NULL, offset = NULL, new_offset = NULL, intercept = TRUE,
                          link = "log") {
  fit <- refusing(fit_to_arrays(converged_glm_nb, x, y, offset, intercept, list(weights = weights, link = link)))
  glm_nb_quantities(fit, if (!is.null(new)) as_frame(new, new_offset))
}

# Its alternation ends once theta rests, when the coefficients may still move. Each new start takes them further.
converged_glm_nb <- function(...) {
  arguments <- list(..., control = glm.control(1e-13, 100))
  fit <- do.call(MASS::glm.nb, arguments)
  for (restart in 1:8) {
    start <- list(init.theta = fit$theta, etastart = fit$linear.predictors)
    fit <- do.call(MASS::glm.nb, c(arguments, start))
  }
  is_at_rest <- fit$converged && max(abs(fit$linear.predictors - start$etastart)) < 1e-9
  if (is_at_rest) fit else do.call(MASS::glm.nb, c(arguments, start_by_half_steps(fit)))
}

# With a count far out, glm's full steps swing about the optimum, for long or for ever.
start_by_half_steps <- function(fit) {
  eta <- fit$linear.predictors
  theta <- fit$theta
  weights <- fit$prior.weights
  for (step in 1:500) {
    family <- MASS::negative.binomial(theta, fit$family$link)
    ahead <- glm.fit(
      model.matrix(fit), fit$y, weights,
      etastart = eta, offset = fit$offset, family = family, control = list(maxit = 1)
    )
    eta <- (eta + ahead$linear.predictors) / 2
    theta <- MASS::theta.ml(fit$y, family$linkinv(eta), sum(weights), weights, limit = 100, eps = 1e-13)
  }
  list(init.theta = theta, etastart = eta)
}

glm_nb_quantities <- function(fit, new, in_full = TRUE) {
  quantities <- glm_quantities(fit, new, in_full)
  quantities[c("iterations", "converged", "working_weights")] <- NULL
  c(quantities, list(theta = fit$theta, theta_se = fit$SE.theta))
}

probes_glm_nb <- list(
  list(
    package = "MASS", name = "glm.nb", kind = "fit", method = "glm_nb", when = function(frame, value) is.object(value),
    describe = function(frame, value, entry) {
      settings <- list(link = value$family$link, weights = frame$w)
      quantities <- function(fit, in_full) glm_nb_quantities(fit, NULL, in_full)
      evidence <- list(epsilon = frame$control$epsilon, converged = value$converged && is.null(value$th.warn))
      described <- describe_regression(value, frame$X, frame$Y, frame$offset, settings, entry, quantities)
      c(described, list(evidence = evidence))
    }
  )
)
