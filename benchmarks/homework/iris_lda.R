library(MASS)
set.seed(17)
s <- sample(150, 90)
a <- iris[s, ]
b <- iris[-s, ]
z <- lda(Species ~ Sepal.Length + Sepal.Width, a)
w <- predict(z, b)$class
t1 <- table(b$Species, w)
t1
sum(diag(t1)) / sum(t1)
diag(t1) / rowSums(t1)

z2 <- qda(Species ~ Sepal.Length + Sepal.Width, a)
t2 <- table(b$Species, predict(z2, b)$class)
t2
100 * (1 - sum(diag(t2)) / nrow(b))
