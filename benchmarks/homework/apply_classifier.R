library(MASS)
set.seed(574)
make <- function(n) {
  x <- rbind(mvrnorm(n, c(0, 0), diag(2)), mvrnorm(n, c(1.5, -1), diag(2)))
  data.frame(x1 = x[, 1], x2 = x[, 2], y = rep(c(0, 1), each = n))
}
train <- make(80)
test <- make(300)

beta <- glm(y ~ x1 + x2, family = binomial, data = train)$coefficients
classify <- function(row) {
  if (beta[1] + beta[2] * row[1] + beta[3] * row[2] > 0) 1 else 0
}
train_hat <- apply(train[, 1:2], 1, classify)
test_hat <- apply(test[, 1:2], 1, classify)
print(length(which(train_hat != train$y)) / nrow(train))
print(length(which(test_hat != test$y)) / nrow(test))

plot(train$x1, train$x2, col = train$y + 2)
abline(-beta[1] / beta[3], -beta[2] / beta[3])
