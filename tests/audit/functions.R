# Right functions, as students write them. test_functions.py makes the wrong ones from these.

my_lm <- function(x, y) {
  design <- qr(cbind(1, x))
  variance <- sum(qr.resid(design, y)^2) / (length(y) - design$rank)
  cbind(estimate = qr.coef(design, y), se = sqrt(variance * diag(chol2inv(qr.R(design)))))
}

my_logit <- function(x, y) {
  design <- cbind(1, x)
  beta <- rep(0, ncol(design))
  for (pass in 1:30) {
    p <- plogis(drop(design %*% beta))
    beta <- beta + solve(crossprod(design, design * p * (1 - p)), crossprod(design, y - p))
  }
  beta
}

my_lda <- function(x, y, new) {
  y <- factor(y)
  means <- rowsum(x, y) / tabulate(y)
  pooled <- crossprod(x - means[y, , drop = FALSE]) / (nrow(x) - nlevels(y))
  scores <- vapply(levels(y), function(k) log(mean(y == k)) - mahalanobis(new, means[k, ], pooled) / 2, new[, 1L])
  odds <- exp(scores - apply(scores, 1L, max))
  list(class = factor(levels(y)[max.col(scores, "first")], levels(y)), posterior = odds / rowSums(odds))
}

my_knn <- function(test, train, response, k) {
  apply(test, 1L, function(row) names(which.max(table(response[order(colSums((t(train) - row)^2))[1:k]]))))
}

my_bayes <- function(x, y, new) {
  scores <- vapply(split(as.data.frame(x), y), function(own) {
    colSums(dnorm(t(new), colMeans(own), vapply(own, sd, 0), log = TRUE)) + log(nrow(own))
  }, new[, 1L])
  colnames(scores)[max.col(scores, "first")]
}

my_pcr <- function(x, y, new, ncomp) {
  centre <- colMeans(x)
  axes <- svd(scale(x, centre, FALSE))$v[, 1:ncomp, drop = FALSE]
  mean(y) + scale(new, centre, FALSE) %*% axes %*% qr.solve(scale(x, centre, FALSE) %*% axes, y - mean(y))
}

by_formula <- function(x, y) {
  coef(lm(y ~ ., data.frame(x, y)))
}

stop("top-level code is not run")
