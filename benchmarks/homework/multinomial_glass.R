library(nnet)
library(MASS)
set.seed(12)
glass <- droplevels(subset(fgl, type %in% c("WinF", "WinNF", "Head")))
test_id <- sample(nrow(glass), 55)
glass_test <- glass[test_id, ]
glass_train <- glass[-test_id, ]

mn <- multinom(type ~ Na + Mg + Al, data = glass_train, trace = FALSE)
P <- predict(mn, glass_test, type = "probs")
label <- colnames(P)[apply(P, 1, which.max)]
n_right <- sum(label == glass_test$type)
n_right
pct_correct <- n_right / nrow(glass_test) * 100
pct_correct
# 40 of the 55 test fragments are classified correctly (72.7%)
