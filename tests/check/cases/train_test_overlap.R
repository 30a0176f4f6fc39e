library(MASS)
library(class)
set.seed(1)
train <- Boston[sample(506, 250), ]
test <- Boston[sample(506, 250), ]
a <- predict(lm(medv ~ lstat, train), test)  # expect: mistake train-test-overlap
rows <- sample(506, 250)
everything <- lm(medv ~ poly(lstat, 2), Boston)
a <- predict(everything, Boston[-rows, ])  # expect: mistake train-test-overlap
Boston.test <- Boston[-rows, ]
a <- predict(everything, newdata = Boston.test)  # expect: mistake train-test-overlap
is_train <- seq_len(506) %in% rows
part <- lm(medv ~ lstat + rm, Boston, subset = is_train)
a <- predict(part, Boston[-is_train, ])  # expect: mistake minus-on-mask
later <- Boston[!is_train, ]
a <- predict(everything, later)  # expect: mistake train-test-overlap
X <- unname(as.matrix(Pima.te[, 1:7]))
first <- sample(332, 200)
second <- sample(332, 100)
a <- knn(X[first, ], X[second, ], Pima.te$type[first], 3)  # expect: mistake train-test-overlap
x <- rnorm(80)
test_rows <- 41:80
a <- predict(lm(rnorm(80) ~ x), data.frame(x = x[test_rows]))  # expect: mistake train-test-overlap
draw <- function() {
  set.seed(5)
  mvrnorm(50, c(0, 0), diag(2))
}
xTrain <- draw()
xTest <- draw()
a <- predict(lda(xTrain, rep(1:2, 25)), xTest)  # expect: mistake train-test-overlap
fold <- sample(rep(1:5, length.out = 200))
for (k in 1:5) {
  fit <- glm(type ~ glu, binomial, Pima.tr)
  a <- predict(fit, Pima.tr[fold == k, ], type = "response")  # expect: mistake train-test-overlap
}
for (i in 1:30) {
  held_out <- cars[i, ]
  a <- predict(lm(dist ~ speed, cars), held_out)  # expect: mistake train-test-overlap
}

# Right.
a <- predict(part, Boston[!is_train, ])
a <- (Boston$medv - predict(part, Boston))[-rows]
a <- predict(part, Boston[rows, ])
a <- predict(everything, Boston[1:5, ])
a <- predict(everything, Boston[Boston$chas == 1, ])
a <- predict(everything, Boston[-c(369, 372), ])
by_river <- Boston$nox > 0.5
a <- predict(everything, Boston[!by_river, ])
idx <- sample(506, 100)
a <- predict(lm(medv ~ lstat, Boston[-idx, ]), Boston[-idx, ])
folds <- split(1:50, 1:5)
for (k in 1:5) a <- predict(lm(dist ~ speed, cars[-folds[[k]], ]), cars[-folds[[k]], ])
test_rows <- -rows
a <- predict(part, Boston[-test_rows, ])
error_on <- function(model, test) mean((predict(model, test) - test$medv)^2)
a <- error_on(lm(medv ~ lstat, train), train)
a <- knn(train = X[first, ], test = X[first, ], Pima.te$type[first], 3)
a <- knn(X[first, ], X, Pima.te$type[first], 3)
a <- knn(X[first, ], X[-first, ], Pima.te$type[first], 3)
for (k in 1:5) a <- predict(glm(type ~ glu, binomial, Pima.tr[fold != k, ]), Pima.tr[fold == k, ])
for (i in 1:50) {
  test <- cars[i, ]
  a <- predict(lm(dist ~ speed, cars[-i, ]), test)
}
a <- boot::cv.glm(Pima.tr, glm(type ~ glu, binomial, Pima.tr), K = 5)
test <- Boston
for (b in 1:5) a <- predict(lm(medv ~ lstat, Boston[sample(506, replace = TRUE), ]), test)
survey <- function() data.frame(a = rbinom(300, 1, 0.5), b = sample(3, 300, TRUE), y = rbinom(300, 1, 0.5))
train <- survey()
test <- survey()
a <- predict(glm(y ~ a + b, binomial, train), test)
a <- knn(train[1:2], test[1:2], train$y, 5)
train <- data.frame(x = 1:30, y = rnorm(30))
test <- data.frame(x = 1:30, y = rnorm(30))
a <- predict(lm(y ~ x, train), test)
test_years <- data.frame(x = 1:40)
a <- predict(lm(y ~ x, train), test_years)
a <- predict(lm(medv ~ lstat, Boston[!is_train, ]), Boston[!is_train, ])
test_grid <- data.frame(x = seq(1, 30, 0.5))
a <- predict(lm(y ~ x, train), test_grid)
test_grid <- expand.grid(seq(4, 8, 0.1), seq(2, 4.5, 0.1))
a <- knn(iris[1:2], test_grid, iris$Species, 5)
half <- sample(150, 75)
a <- knn(unname(as.matrix(iris[half, 1:2])), unname(as.matrix(iris[-half, 1:2])), iris$Species[half], 5)
