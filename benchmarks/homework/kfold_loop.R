# 5-fold CV written out
library(ISLR2)
set.seed(3)
K <- 5
folds <- sample(rep(1:K, length.out = nrow(Credit)))
cv.mse <- numeric(K)
for (k in 1:K) {
  trn <- Credit[folds != k, ]
  val <- Credit[folds == k, ]
  mod <- lm(Balance ~ Income + Rating + Student, data = trn)
  yhat <- predict(mod, newdata = val)
  cv.mse[k] <- mean((val$Balance - yhat)^2)
}
cv.mse
cv.est <- mean(cv.mse)
cv.se <- sd(cv.mse) / sqrt(K)
print(paste("CV estimate of the MSE:", round(cv.est, 1)))
print(paste("its standard error:", round(cv.se, 1)))
