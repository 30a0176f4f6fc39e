# By simulation: many training sets at the same inputs, and a new response for each.
answer_bias_variance <- function(x, new, sigma, k, repeats, seed) {
  truth <- function(points) sin(2 * points[, 1]) + rowSums(points)
  noisy <- function(points) matrix(rnorm(nrow(points) * repeats, truth(points), sigma), nrow(points))
  set.seed(seed)
  y <- noisy(x)
  predictions <- if (is.null(k)) {
    unname(predict(fit_to_arrays(lm, x, y, NULL, TRUE, list()), as_frame(new)))
  } else {
    neighbour_weights(x, new, k) %*% y
  }
  list(
    bias = rowMeans(predictions) - truth(new), variance = apply(predictions, 1, var),
    error = rowMeans((predictions - noisy(new))^2)
  )
}
