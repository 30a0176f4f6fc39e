library(ISLR2)
library(glmnet)
hit <- na.omit(Hitters)
x <- model.matrix(Salary ~ ., hit)[, -1]
y <- log(hit$Salary)
set.seed(21)
train <- sample(1:nrow(x), 180)
test <- (-train)

cv.ridge <- cv.glmnet(x[train, ], y[train], alpha = 0, nfolds = 5)
ridge.pred <- predict(cv.ridge, s = cv.ridge$lambda.min, newx = x[test, ])
ridge.mse <- mean((ridge.pred - y[test])^2)
ridge.mse  # 0.5206

cv.lasso <- cv.glmnet(x[train, ], y[train], alpha = 1, nfolds = 5)
lasso.pred <- predict(cv.lasso, s = cv.lasso$lambda.min, newx = x[test, ])
lasso.mse <- mean((lasso.pred - y[test])^2)
lasso.mse  # 0.5484

lasso.r2 <- 1 - lasso.mse / mean((y[test] - mean(y[test]))^2)
lasso.r2
