# Base R has no Independence Rule. Each feature gets its own one-way lm, and the densities are multiplied.
answer_independence <- function(x, g, new, prior = NULL, shrinkage = 0) {
  g <- factor(g)
  refusing(stopifnot(apply(x, 2, function(feature) any(tapply(feature, g, var) > 0))))
  if (is.null(prior)) prior <- as.vector(proportions(table(g)))
  kept <- rep_len(pmax(1 - shrinkage, 0), ncol(x))
  fits <- lapply(seq_len(ncol(x)), function(j) lm(x[, j] ~ g - 1))
  means <- unname(t(t(sapply(fits, coef)) * kept))
  sds <- vapply(fits, sigma, 0)
  log_joint <- vapply(
    seq_along(prior),
    function(k) log(prior[k]) + colSums(dnorm(t(new), means[k, ], sds, log = TRUE)),
    numeric(nrow(new))
  )
  posterior <- normalised(matrix(log_joint, nrow(new)))
  list(means = means, variances = sds^2, posterior = posterior, labels = levels(g)[max.col(posterior, "first")])
}

normalised <- function(log_joint) proportions(exp(log_joint - apply(log_joint, 1, max)), 1)

# The bound is the rule's worst risk over all directions of the mean difference, so R searches for that.
answer_independence_risk <- function(difference, covariance) {
  risk_along <- function(delta) {
    means <- rbind(0, delta)
    integrated_risk(means, covariance, c(0.5, 0.5), log_odds(means, diag(diag(covariance)), c(0.5, 0.5)))
  }
  distance <- sqrt(mahalanobis(difference, c(0, 0), covariance))
  at_angle <- function(angle) risk_along(distance * drop(c(cos(angle), sin(angle)) %*% chol(covariance)))
  angles <- seq(0.01, pi, length.out = 24)
  near <- angles[which.max(vapply(angles, at_angle, 0))]
  worst <- optimize(at_angle, near + c(-0.15, 0.15), maximum = TRUE, tol = 1e-8)
  list(risk = risk_along(difference), bound = worst$objective)
}
