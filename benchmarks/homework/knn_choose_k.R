library(class)
library(ISLR2)
set.seed(8)
high <- factor(Auto$mpg > median(Auto$mpg))
X <- as.matrix(Auto[, c("weight", "horsepower", "year")])
in_train <- sample(1:nrow(X), 280)
X_train <- scale(X[in_train, ])
X_test <- scale(X[-in_train, ], center = attr(X_train, "scaled:center"), scale = attr(X_train, "scaled:scale"))
y_train <- high[in_train]
y_test <- high[-in_train]

ks <- c(1, 3, 7, 15, 31)
train_error <- sapply(ks, function(k) mean(knn(X_train, X_train, y_train, k = k) != y_train))
test_error <- sapply(ks, function(k) mean(knn(X_train, X_test, y_train, k = k) != y_test))
round(rbind(ks, train_error, test_error), 4)
plot(ks, test_error, type = "b", ylim = c(0, 0.2))
lines(ks, train_error, lty = 2)
