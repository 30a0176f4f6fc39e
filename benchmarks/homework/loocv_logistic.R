library(MASS)
d <- birthwt[1:90 * 2, ]
n <- nrow(d)
wrong <- rep(0, n)
for (i in 1:n) {
  g <- glm(low ~ lwt + smoke, data = d[-i, ], family = binomial)
  p <- predict(g, d[i, ], type = "response")
  is_low <- p > 0.5
  if (is_low != (d$low[i] == 1)) {
    wrong[i] <- 1
  }
}
sum(wrong)
loocv_error <- sum(wrong) / n
loocv_error
# LOOCV puts the test error at about 31.1%
