library(MASS)
library(class)
set.seed(1)
rows <- sample(150, 100)
flowers <- data.matrix(iris)
a <- knn(flowers[rows, ], flowers[-rows, ], iris$Species[rows], 5)  # expect: mistake response-in-predictors
scaled <- scale(birthwt[, c("low", "age", "lwt")])
a <- knn(scaled[rows, ], scaled[-rows, ], birthwt$low[rows], 3)  # expect: mistake response-in-predictors
price <- Boston$medv
a <- lm(price ~ ., Boston)  # expect: mistake response-in-predictors
a <- lm(Boston$medv ~ as.matrix(Boston))  # expect: mistake response-in-predictors
a <- lm(log_price ~ ., transform(Boston, log_price = log(medv)))  # expect: mistake response-in-predictors
towns <- transform(Boston, high = crim > median(crim))
a <- lda(high ~ ., towns)  # expect: mistake response-in-predictors
a <- qda(high ~ crim + nox, towns, subset = sample(506, 300))  # expect: mistake response-in-predictors
a <- lda(low ~ age + lwt + bwt, birthwt)  # expect: mistake response-in-predictors
women <- transform(Pima.tr, ill = as.integer(type == "Yes"))
a <- suppressWarnings(glm(ill ~ ., binomial, women))  # expect: mistake response-in-predictors, note separation

# Right.
a <- lm(medv ~ ., Boston)
a <- lm(log(medv) ~ ., Boston)
a <- lda(high ~ . - crim, towns)
a <- lda(Species ~ ., droplevels(iris[1:100, ]))
a <- lda(Species == "setosa" ~ ., iris)
x1 <- rnorm(200)
x2 <- rnorm(200)
a <- knn(cbind(x1, x2), cbind(0.1, 0.2), x1 > 0)
resample <- sample(200, replace = TRUE)
a <- lda(cbind(x1, x2)[resample, ], x1[resample] > 0)
a <- lm(I(2 * x1 + 1) ~ x1 + x2)
a <- lm(x1 + rnorm(200, sd = 0.01) ~ x1 + x2)
