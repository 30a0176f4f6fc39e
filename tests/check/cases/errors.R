library(absent)  # expect: error missing-package
absent::f(1)
fit <- from_absent(cars)
summary(fit)
d <- read.csv("https://example.org/a.csv")  # expect: note download-skipped
summary(d)
download.file("https://example.org/b.csv", "b.csv")  # expect: note download-skipped
b <- read.csv("b.csv")
remotes::install_github("some/where")  # expect: note install-skipped
setwd(dirname(rstudioapi::getActiveDocumentContext()$path))  # expect: note setwd-ignored
windows()
fails <- function() {
  1 + "a"  # expect: error script-error
}
fails()
endless <- function(n) endless(n + 1)
endless(1)  # expect: error script-error
big <- numeric(1e10)  # expect: error memory-limit
train <- test <- cars
train <- cars[, "typo"]  # expect: error script-error
stale <- predict(lm(dist ~ speed, train), test)
for (i in 1:2) fit <- stop("first loop")  # expect: error script-error
for (i in 1:2) fit <- glm(am ~ wt, data = mtcars)  # expect: note glm-no-family
try(stop("handled"), silent = TRUE)
last <- lm(dist ~ speed, cars); lm(dist ∼ speed, cars)  # expect: error syntax-error
never <- lm(dist ~ 1, cars)
