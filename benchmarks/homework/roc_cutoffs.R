library(MASS)
fit <- glm(type ~ ., data = Pima.tr, family = binomial)
score <- predict(fit, Pima.te, type = "response")
sick <- Pima.te$type == "Yes"

for (cut in c(0.3, 0.5, 0.7)) {
  flagged <- score > cut
  tpr <- sum(flagged & sick) / sum(sick)
  fpr <- sum(flagged & !sick) / sum(!sick)
  cat("cutoff", cut, "TPR", round(tpr, 3), "FPR", round(fpr, 3), "\n")
}

# area under the curve from the ranks
n1 <- sum(sick)
n0 <- sum(!sick)
auc <- (sum(rank(score)[sick]) - n1 * (n1 + 1) / 2) / (n1 * n0)
cat("AUC =", auc, "\n")
brier <- mean((score - sick)^2)
cat("Brier score =", brier, "\n")
