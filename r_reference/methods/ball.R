# A radius to the power p is uniform, and the least of n uniforms is Beta(1, n).
answer_nearest_distance <- function(n, p, q, r) {
  list(
    median = qbeta(0.5, 1, n)^(1 / p), quantile = qbeta(q, 1, n)^(1 / p),
    radius_cdf = pbeta(r, p, 1), cdf = pbeta(pbeta(r, p, 1), 1, n)
  )
}

# Each further dimension multiplies the ball's volume by the integral of cos^j over half a turn.
answer_ball_density <- function(p) {
  factor <- function(j) integrate(function(angle) cos(angle)^j, -pi / 2, pi / 2, rel.tol = 1e-13)$value
  list(density = 1 / cumprod(vapply(seq_len(max(p)), factor, 0))[p])
}

answer_ball_sample <- function(n, p, seed) {
  set.seed(seed)
  directions <- matrix(rnorm(n * p), n)
  list(x = directions / apply(directions, 1, norm, "2") * qbeta(runif(n), p, 1), next_uniform = runif(1))
}
