# validation set approach for mpg
library(ISLR2)
set.seed(11)
n <- nrow(Auto)
tr <- sample(n, 250)

fit1 <- lm(mpg ~ weight, data = Auto, subset = tr)
fit2 <- lm(mpg ~ weight + I(weight^2), data = Auto, subset = tr)
fit3 <- lm(mpg ~ poly(weight, 2) + year, data = Auto, subset = tr)

mean((Auto$mpg - predict(fit1, Auto))[-tr]^2)
## [1] 18.73242
mean((Auto$mpg - predict(fit2, Auto))[-tr]^2)
## [1] 17.10212
mean((Auto$mpg - predict(fit3, Auto))[-tr]^2)
## [1] 9.168643
# adding year helps a lot more than the square does
