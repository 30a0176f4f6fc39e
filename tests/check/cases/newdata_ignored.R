library(MASS)
set.seed(1)
odd <- cars[c(TRUE, FALSE), ]
even <- cars[c(FALSE, TRUE), ]
a <- predict(lm(odd$dist ~ odd$speed), even)  # expect: mistake newdata-ignored
a <- predict(lm(odd[, 2] ~ odd[, 1]), newdata = even)  # expect: mistake newdata-ignored
a <- predict(lm(odd[["dist"]] ~ log(odd[["speed"]])), even)  # expect: mistake newdata-ignored
a <- predict(lm(dist ~ poly(odd$speed, 2), odd), even)  # expect: mistake newdata-ignored
x <- odd$speed
y <- odd$dist
fit <- lm(y ~ x)
a <- suppressWarnings(predict(fit, data.frame(X = 1:3)))  # expect: mistake newdata-ignored
a <- predict(fit, data.frame(even$speed), interval = "confidence")  # expect: mistake newdata-ignored
z <- rnorm(25)
a <- predict(lm(y ~ x + z), data.frame(x = even$speed))  # expect: mistake newdata-ignored
a <- predict(lda(Pima.tr$type ~ Pima.tr$glu), Pima.te[1:200, ])  # expect: mistake newdata-ignored
a <- predict(qda(Pima.tr$type ~ Pima.tr$glu), Pima.te)  # expect: mistake newdata-ignored
attach(odd)
a <- predict(glm(dist ~ speed), list(velocity = even$speed))  # expect: mistake newdata-ignored
detach(odd)
a <- predict(fit, data.frame(speed = x))  # expect: note newdata-ignored

# Right.
a <- predict(fit, data.frame(x = 1:3))
a <- predict(lm(odd$dist ~ odd$speed), odd)
a <- predict(lm(dist ~ poly(speed, 2), odd), even)
degree <- 2
centre <- 15
a <- predict(lm(dist ~ poly(speed - centre, degree), odd), even)
X <- cbind(x, z)
matrix_fit <- lm(y ~ X)
a <- predict(matrix_fit, list(X = X[1:3, ] + 1))
a <- predict(matrix_fit, data.frame(X = I(X + 1)))
a <- predict(lm(dist ~ get("speed"), odd), even)
a <- predict(lm(dist ~ 1, odd), even)
a <- predict(lm(odd$dist ~ speed, odd), even)
X <- X + 1
a <- predict(matrix_fit, data.frame(X))
