library(MASS)
set.seed(1)
fit <- stats::glm(type ~ glu + bmi, family = binomial, data = Pima.tr)
score <- predict(fit, Pima.te)
a <- ifelse(score > 0.5, "Yes", "No")  # expect: mistake link-threshold
a <- 0.5 < score  # expect: mistake link-threshold
a <- as.numeric(score <= 1 / 2)  # expect: mistake link-threshold
a[score >= .5] <- 7  # expect: mistake link-threshold
a <- round(score)  # expect: mistake link-threshold
table(round(score), Pima.te$type)  # expect: mistake link-threshold
a <- cut(score, c(-Inf, 0.5, Inf), c("No", "Yes"))  # expect: mistake link-threshold
a <- findInterval(score, 0.5)  # expect: mistake link-threshold
a <- fit$linear.predictors > 0.5  # expect: mistake link-threshold
a <- predict(fit) > 0.5  # expect: mistake link-threshold
a <- predict(fit, Pima.te, se.fit = TRUE)$fit > 0.5  # expect: mistake link-threshold
a <- sign(score - 0.5)  # expect: mistake link-threshold
surface <- matrix(predict(fit, expand.grid(glu = 6:20 * 10, bmi = 20:50)), 15)
contour(surface, levels = 0.5)  # expect: mistake link-threshold
a <- score - 0.5 > 0  # expect: mistake link-threshold
a <- round(score, 2) > 0.5  # expect: mistake link-threshold
a <- sort(score)[100:300] > 0.5  # expect: mistake link-threshold
a <- sapply(score, function(s) if (s > 0.5) 1 else 0)  # expect: mistake link-threshold
a <- sapply(score, ">", 0.5)  # expect: mistake link-threshold
a <- with(data.frame(s = score), s > 0.5)  # expect: mistake link-threshold
a <- subset(cbind(Pima.te, s = score), s > 0.5)  # expect: mistake link-threshold
a <- cbind(1, Pima.te$glu + 1, Pima.te$bmi) %*% coef(fit) > 0.5  # expect: mistake link-threshold
b <- coef(fit)
a <- b[1] + b[2] * Pima.tr$glu + b[3] * Pima.tr$bmi > 0.5  # expect: mistake link-threshold
cutoff <- 0.5
a <- which(score > cutoff)  # expect: mistake link-threshold
a <- fit |>
  predict(Pima.te) |>
  round()  # expect: mistake link-threshold
label <- function(p) p > 0.5  # expect: mistake link-threshold
a <- label(score)
error_of <- function(model, rows) {
  p <- predict(model, rows, type = "response")
  right <- mean(p > 0.5)
  p <- predict(model, rows)
  wrong <- mean(p > 0.5)  # expect: mistake link-threshold
  c(right, wrong)
}
for (i in 1:3) error_of(fit, Pima.te)
for (i in 1:40) {
  p <- predict(fit, Pima.te[i, ], type = "response")
  if (p > 0.5) a <- 1
  p <- predict(fit, Pima.te[i, ])
  if (p > 0.5) a <- 1  # expect: mistake link-threshold
}
folds <- sapply(1:60, function(i) predict(glm(type ~ glu, binomial, Pima.tr[-i, ]), Pima.tr[i, ]))
mean((folds > 0.5) != (Pima.tr$type[1:60] == "Yes"))  # expect: mistake link-threshold
probit <- update(fit, family = binomial("probit"))
a <- predict(probit, Pima.te) > 0.5  # expect: mistake link-threshold
a <- score > 0.25  # expect: note link-threshold
a <- score[abs(score) > 2] > 0.5  # expect: note link-threshold
a <- score > 0.5  # eslparity: ignore link-threshold

# Right.
a <- score > 0
a <- sign(score)
contour(surface, levels = 0)
contour(surface)
a <- plogis(score) > 0.5
a <- exp(score) / (1 + exp(score)) > 0.5
a <- fitted(fit) > 0.5
a <- round(predict(fit, Pima.te, type = "response"))
a <- score > qlogis(0.6)
a <- score > median(score)
a <- abs(score) < 0.5
margin <- abs(score)
a <- margin < 0.5
a <- score > -0.5 & score < 0.5
for (level in seq(-3, 3, 0.5)) a <- mean(score > level)
a <- sapply(sort(score), function(level) mean(score >= level))
a <- cut(score, seq(-6, 6, 0.5))
a <- cut(score, 4)
a <- round(score, 2)
head(round(score))
a <- runif(100) > 0.5
a <- predict(lm(I(type == "Yes") ~ glu, Pima.tr), Pima.te) > 0.5
a <- predict(glm(npreg ~ glu, poisson, Pima.tr), Pima.te) > 0.5
a <- predict(lda(type ~ glu + bmi, Pima.tr), Pima.te)$posterior[, 2] > 0.5
