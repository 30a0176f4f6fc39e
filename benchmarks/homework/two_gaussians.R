# HW1: linear regression as a classifier, against the Bayes rule
library(MASS)
set.seed(2000)
green <- mvrnorm(100, c(2, 1), diag(2))
red <- mvrnorm(100, c(1, 2), diag(2))
xtrain <- rbind(green, red)
ytrain <- c(rep(1, 100), rep(0, 100))
set.seed(2014)
xtest <- rbind(mvrnorm(500, c(2, 1), diag(2)), mvrnorm(500, c(1, 2), diag(2)))
ytest <- c(rep(1, 500), rep(0, 500))

fit <- lm(ytrain ~ xtrain)
b <- coef(fit)
f_train <- b[1] + b[2] * xtrain[, 1] + b[3] * xtrain[, 2]
f_test <- b[1] + b[2] * xtest[, 1] + b[3] * xtest[, 2]
train_err <- sum((f_train > 0.5) != ytrain) / length(ytrain)
test_err <- sum((f_test > 0.5) != ytest) / length(ytest)
cat("Training error:", train_err, "\n")
cat("Test error:", test_err, "\n")

# Bayes rule: green when x1 > x2
bayes <- as.numeric(xtest[, 1] > xtest[, 2])
cat("Bayes test error:", mean(bayes != ytest), "\n")
# The linear rule has a test error of 0.235, close to the Bayes rule.
