library(MASS)
set.seed(7)
X <- rbind(mvrnorm(60, c(3, 1), diag(2)), mvrnorm(90, c(1, 4), diag(c(1, 3))))
d <- data.frame(x1 = X[, 1], x2 = X[, 2], y = rep(0:1, c(60, 90)))
b <- coef(lm(y ~ x1 + x2, d))
plot(d$x1, d$x2)
abline((b[1] - 0.5) / b[3], -b[2] / b[3])  # expect: mistake boundary-mismatch
abline(-b[1] / b[3], -b[2] / b[3])  # expect: mistake boundary-mismatch
abline(a = (0.5 - b[1]) / b[3], b = b[2] / b[3])  # expect: mistake boundary-mismatch
abline(coef = c((0.5 - b[1]) / b[2], -b[3] / b[2]))  # expect: mistake boundary-mismatch
abline(c(0.5 - b[1] / b[3], -b[2] / b[3]))  # expect: mistake boundary-mismatch
curve((0.5 - b[1] + b[2] * x) / b[3], add = TRUE)  # expect: mistake boundary-mismatch
lines(0:5, (-b[1] - b[2] * 0:5) / b[3])  # expect: mistake boundary-mismatch
segments(0, -b[1] / b[3], 5, (-b[1] - 5 * b[2]) / b[3])  # expect: mistake boundary-mismatch
suppressWarnings(abline(lm(y ~ x1 + x2, d)))  # expect: mistake boundary-mismatch
typed <- round(b, 3)
abline((0.5 - typed[1]) / typed[3], typed[2] / typed[3])  # expect: mistake boundary-mismatch
g <- coef(glm(y ~ x1 + x2, binomial, d))
plot(x2 ~ x1, d)
abline((0.5 - g[1]) / g[3], -g[2] / g[3])  # expect: mistake boundary-mismatch
slope <- g[2] / g[3]
abline(g[1] / g[3], slope)  # expect: mistake boundary-mismatch
fisher <- lda(X, d$y)
w <- fisher$scaling
middle <- sum(colMeans(fisher$means) * w)
abline(middle / w[2], w[1] / w[2])  # expect: mistake boundary-mismatch
stopping <- lm(dist ~ speed, cars)
plot(cars)
abline(coef(stopping)[2], coef(stopping)[1])  # expect: mistake boundary-mismatch
abline(17.5791, 3.9324)  # expect: mistake boundary-mismatch
abline(lm(speed ~ dist, cars))  # expect: mistake boundary-mismatch
suppressWarnings(abline(lm(dist ~ poly(speed, 2), cars)))  # expect: mistake boundary-mismatch
dose <- coef(glm(am ~ wt, binomial, mtcars))
plot(am ~ wt, mtcars)
abline(v = dose[1] / dose[2])  # expect: mistake boundary-mismatch

# Right.
abline(v = -dose[1] / dose[2])
plot(d$x1, d$x2)
abline((0.5 - b[1]) / b[3], -b[2] / b[3])
abline((0.5 - typed[1]) / typed[3], -typed[2] / typed[3])
abline(-g[1] / g[3], -g[2] / g[3])
for (level in c(-0.5, 0, 0.5)) abline((level - g[1]) / g[3], -g[2] / g[3])
abline((qlogis(0.25) - g[1]) / g[3], -g[2] / g[3])
abline(middle / w[2], -w[1] / w[2])
abline(0, w[2] / w[1])
abline(0, 1)
abline(-0.25, 1.33)
abline(h = 0.5, v = mean(d$x1))
swapped <- coef(lm(1 - y ~ x1 + x2, d))
abline((0.5 - swapped[1]) / swapped[3], -swapped[2] / swapped[3])
signs <- coef(lm(2 * y - 1 ~ x1 + x2, d))
abline(-signs[1] / signs[3], -signs[2] / signs[3])
plot(d$x2, d$x1)
abline((0.5 - b[1]) / b[2], -b[3] / b[2])
plot(cars)
abline(stopping)
abline(-17.58, 3.93)
abline(coef(stopping) + c(2 * sigma(stopping), 0))
lines(cars$speed, fitted(stopping))
inverse <- coef(lm(speed ~ dist, cars))
abline(-inverse[1] / inverse[2], 1 / inverse[2])
groups <- coef(lm(mpg ~ wt + am, mtcars))
plot(mpg ~ wt, mtcars)
abline(groups[1], groups[2])
abline(groups[1] + groups[3], groups[2])
plot(y ~ x1, d)
abline(b[1], b[2])
