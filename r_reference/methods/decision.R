answer_decision <- function(posterior, loss) {
  losses <- t(apply(posterior, 1, function(chances) apply(loss, 2, weighted.mean, chances)))
  list(expected_loss = losses, decisions = apply(losses, 1, which.min) - 1L)
}

answer_best_constant <- function(y, weights) {
  repeated <- rep(y, weights)
  list(squared = mean(repeated), absolute = median(repeated))
}
