answer_mixture <- function(seed, n) {
  set.seed(seed)
  centres <- list(MASS::mvrnorm(10, c(1, 0), diag(2)), MASS::mvrnorm(10, c(0, 1), diag(2)))
  draw <- function(own) own[sample(10, n, TRUE), ] + MASS::mvrnorm(n, c(0, 0), diag(2) / 5)
  x <- do.call(rbind, lapply(centres, draw))
  densities <- sapply(centres, mixture_density, x[, 1], x[, 2])
  list(
    centres = do.call(rbind, centres), x = x, next_uniform = runif(1), posterior = proportions(densities, 1),
    decisions = max.col(densities, "first") - 1L, bayes_risk = mixture_risk(centres)
  )
}

mixture_density <- function(centres, x1, x2) {
  around <- function(centre) dnorm(x1, centre[1], sqrt(1 / 5)) * dnorm(x2, centre[2], sqrt(1 / 5))
  rowMeans(apply(centres, 1, around))
}

# The midpoint rule on min(f0, f1) / 2. The kink along the boundary falls anywhere in a cell, so errors cancel.
mixture_risk <- function(centres, step = 0.004) {
  every <- do.call(rbind, centres)
  along <- function(j) seq(min(every[, j]) - 3, max(every[, j]) + 3, by = step)
  on_grid <- function(own) {
    factors <- lapply(1:2, function(j) outer(along(j), own[, j], dnorm, sd = sqrt(1 / 5)))
    tcrossprod(factors[[1]], factors[[2]]) / nrow(own)
  }
  sum(pmin(on_grid(centres[[1]]), on_grid(centres[[2]]))) * step^2 / 2
}
