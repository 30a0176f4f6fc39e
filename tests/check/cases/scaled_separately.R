library(MASS)
library(class)
set.seed(1)
train <- Pima.tr[1:7]
test <- Pima.te[1:7]
y <- Pima.tr$type
a <- knn(scale(train), scale(test), y, 5)  # expect: mistake scaled-separately
z <- function(x) (x - mean(x)) / sd(x)
a <- knn(sapply(train, z), apply(test, 2, z), y, 5)  # expect: mistake scaled-separately
unit <- function(x) (x - min(x)) / diff(range(x))
a <- knn(sapply(train[2:5], unit), sapply(test[2:5], unit), y, 5)  # expect: mistake scaled-separately
a <- predict(lda(scale(train), y), scale(test))  # expect: mistake scaled-separately
fit <- glm(y ~ glu + bmi, binomial, data.frame(scale(train)))
a <- predict(fit, data.frame(scale(test)), type = "response")  # expect: mistake scaled-separately
a <- predict(lm(bmi ~ z(skin), train), test)  # expect: mistake scaled-separately
two <- iris[1:100, 1:4]
odd <- c(TRUE, FALSE)
a <- knn(scale(two[odd, ]), scale(two[!odd, ]), iris$Species[1:100][odd])  # expect: note scaled-separately

# Right.
ours <- scale(train)
a <- knn(ours, scale(test, attr(ours, "scaled:center"), attr(ours, "scaled:scale")), y, 5)
both <- scale(rbind(train, test))
a <- knn(both[1:200, ], both[-(1:200), ], y, 5)
both <- sapply(rbind(train, test), unit)
a <- knn(both[1:200, ], both[-(1:200), ], y, 5)
a <- knn(scale(train), scale(train), y, 5)
a <- predict(lm(bmi ~ scale(skin), train), test)
a <- knn(ours[, 2:3], expand.grid(-3:3, -3:3), y, 5)
a <- knn(sapply(train[2:3], unit), expand.grid(0:20 / 20, 0:20 / 20), y, 5)
