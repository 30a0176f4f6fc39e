answer_knn <- function(x, g, new, k, seed = NULL) {
  g <- as.factor(g)
  vote <- function(classes) refusing(class::knn(x, new, classes, k, prob = TRUE))
  # knn gives only the winner's share, so each class is set against the rest.
  share_of <- function(level) {
    contest <- vote(g == level)
    ifelse(contest == "TRUE", attr(contest, "prob"), 1 - attr(contest, "prob"))
  }
  shares <- matrix(vapply(levels(g), share_of, numeric(nrow(new))), nrow(new))
  with_stream(seed, {
    winners <- vote(g)
    list(labels = as.character(winners), prob = attr(winners, "prob"), shares = shares)
  })
}

answer_knn_mean <- function(x, y, new, k) {
  list(predicted = drop(neighbour_weights(x, new, k) %*% y))
}

# A row for each new point, with 1 / k on its k nearest rows of x.
neighbour_weights <- function(x, new, k) {
  distances <- as.matrix(dist(rbind(new, x)))[seq_len(nrow(new)), -seq_len(nrow(new)), drop = FALSE]
  unname(t(apply(distances, 1, rank) <= k)) / k
}
