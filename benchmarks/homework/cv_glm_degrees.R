library(boot)
set.seed(1)
x <- rnorm(80)
y <- 1 + x - 1.5 * x^2 + rnorm(80)
dat <- data.frame(x, y)

errs <- c()
for (d in 1:3) {
  g <- glm(y ~ poly(x, d), data = dat)
  errs[d] <- cv.glm(dat, g, K = 5)$delta[1]
}
errs

# leave-one-out for the quadratic, by the leverage shortcut
quad <- lm(y ~ x + I(x^2), data = dat)
h <- hatvalues(quad)
loocv <- mean((residuals(quad) / (1 - h))^2)
loocv  # 0.8175
