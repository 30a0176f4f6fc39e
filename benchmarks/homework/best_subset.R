library(leaps)
library(ISLR2)
set.seed(6)
is.train <- sample(c(TRUE, FALSE), nrow(College), replace = TRUE)
college.train <- College[is.train, ]
college.test <- College[!is.train, ]

best <- regsubsets(Outstate ~ ., data = college.train, nvmax = 6, method = "forward")
test.mat <- model.matrix(Outstate ~ ., data = college.test)
val.errors <- rep(NA, 6)
for (i in 1:6) {
  coefi <- coef(best, id = i)
  pred <- test.mat[, names(coefi)] %*% coefi
  val.errors[i] <- mean((college.test$Outstate - pred)^2)
}
val.errors
sqrt(val.errors[6])
which.min(summary(best)$bic)
