library(ISLR2)
library(MASS)
set.seed(123)
oj <- OJ
oj$mm <- as.integer(oj$Purchase == "MM")
split <- runif(nrow(oj)) < 0.75
fit <- lda(mm ~ LoyalCH + SalePriceMM + SalePriceCH, data = oj[split, ])
post <- predict(fit, oj[!split, ])$posterior[, 2]
predicted <- as.integer(post > 0.4)
actual <- oj$mm[!split]

tp <- sum(predicted == 1 & actual == 1)
fp <- sum(predicted == 1 & actual == 0)
fn <- sum(predicted == 0 & actual == 1)
prec <- tp / (tp + fp)
rec <- tp / (tp + fn)
f1 <- 2 * prec * rec / (prec + rec)
cat("Precision:", round(prec, 3), " Recall:", round(rec, 3), " F1:", round(f1, 3), "\n")
cat("Error rate:", mean(abs(predicted - actual)), "\n")
