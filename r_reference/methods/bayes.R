# Two Gaussian classes in two features, from dnorm and integrate.
answer_bayes <- function(means, covariance, prior, loss, new, rule) {
  posterior <- normalised(log_joint_density(new, means, covariance, prior))
  best <- log_odds(means, covariance, prior * c(loss[1, 2] - loss[1, 1], loss[2, 1] - loss[2, 2]))
  list(
    posterior = posterior, decisions = max.col(-posterior %*% loss, "first") - 1L, boundary = best,
    bayes_risk = integrated_risk(means, covariance, prior, best, loss),
    risk = integrated_risk(means, covariance, prior, rule, loss),
    least_squares = moment_matched_lm(means, covariance, prior)
  )
}

# The density of x1, times that of x2 given x1.
log_joint_density <- function(x, means, covariance, prior) {
  of_class <- function(k) {
    second <- second_given_first(x[, 1], means[k, ], covariance)
    log(prior[k]) + dnorm(x[, 1], means[k, 1], sqrt(covariance[1, 1]), log = TRUE) +
      dnorm(x[, 2], second$mean, second$sd, log = TRUE)
  }
  cbind(of_class(1), of_class(2), deparse.level = 0)
}

second_given_first <- function(x1, mean, covariance) {
  slope <- covariance[1, 2] / covariance[1, 1]
  list(mean = mean[2] + slope * (x1 - mean[1]), sd = sqrt(covariance[2, 2] - slope * covariance[1, 2]))
}

# The log-odds are linear, so three points give their intercept and slopes.
log_odds <- function(means, covariance, prior) {
  at <- drop(log_joint_density(rbind(0, diag(2)), means, covariance, prior) %*% c(-1, 1))
  unname(c(at[1], at[-1] - at[1]))
}

# Of the rule that picks the second class where rule[1] + rule[2] x1 + rule[3] x2 > 0.
integrated_risk <- function(means, covariance, prior, rule, loss = 1 - diag(2)) {
  if (abs(rule[3]) < abs(rule[2])) {
    return(integrated_risk(means[, 2:1], covariance[2:1, 2:1], prior, rule[c(1, 3, 2)], loss))
  }
  picks_second <- function(k) {
    slice <- function(z) {
      x1 <- means[k, 1] + sqrt(covariance[1, 1]) * z
      second <- second_given_first(x1, means[k, ], covariance)
      dnorm(z) * pnorm(-(rule[1] + rule[2] * x1) / rule[3], second$mean, second$sd, lower.tail = rule[3] < 0)
    }
    integrate(slice, -12, 12, rel.tol = 1e-13)$value
  }
  chance <- vapply(1:2, picks_second, 0)
  sum(prior * ((1 - chance) * loss[, 1] + chance * loss[, 2]))
}

# Least squares sees only means and covariances, so four points a class stand in for the population.
moment_matched_lm <- function(means, covariance, prior) {
  spread <- sqrt(2) * rbind(chol(covariance), -chol(covariance))
  x <- rbind(sweep(spread, 2, means[1, ], "+"), sweep(spread, 2, means[2, ], "+"))
  unname(coef(lm(rep(0:1, each = 4) ~ x, weights = rep(prior, each = 4))))
}
