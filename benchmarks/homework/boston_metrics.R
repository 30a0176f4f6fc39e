library(MASS)

rmse <- function(actual, predicted) sqrt(mean((actual - predicted)^2))
mae <- function(actual, predicted) mean(abs(actual - predicted))
rsq <- function(actual, predicted) {
  1 - sum((actual - predicted)^2) / sum((actual - mean(actual))^2)
}

set.seed(432)
idx <- sample(nrow(Boston), size = 0.8 * nrow(Boston))
bos_trn <- Boston[idx, ]
bos_tst <- Boston[-idx, ]

small <- lm(medv ~ lstat + rm, data = bos_trn)
big <- lm(medv ~ ., data = bos_trn)
pred_small <- predict(small, bos_tst)
pred_big <- predict(big, bos_tst)

results <- data.frame(
  model = c("small", "big"),
  test_rmse = c(rmse(bos_tst$medv, pred_small), rmse(bos_tst$medv, pred_big)),
  test_mae = c(mae(bos_tst$medv, pred_small), mae(bos_tst$medv, pred_big)),
  test_r2 = c(rsq(bos_tst$medv, pred_small), rsq(bos_tst$medv, pred_big))
)
print(results)
