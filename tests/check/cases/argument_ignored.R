library(MASS)
set.seed(1)
fit <- glm(type ~ glu + bmi, binomial, Pima.tr)
line <- lm(bmi ~ skin, Pima.tr)
fisher <- MASS::lda(type ~ glu + bmi, Pima.tr)
a <- predict(fit, Pima.te, class = "response")  # expect: mistake argument-ignored
a <- predict(fit, Pima.te, method = "response")  # expect: mistake argument-ignored
a <- predict(fit, Pima.te, Type = "response")  # expect: mistake argument-ignored
a <- predict(fit, data = Pima.te, type = "response")  # expect: mistake argument-ignored
a <- predict(line, new.data = Pima.te)  # expect: mistake argument-ignored
a <- predict(line, newData = data.frame(skin = 30))  # expect: mistake argument-ignored
a <- predict(line, skin = 30)  # expect: mistake argument-ignored
a <- predict(fisher, data = Pima.te)  # expect: mistake argument-ignored
a <- predict(line, Pima.te, intervals = "prediction")  # expect: mistake argument-ignored
a <- sapply(list(line, line), predict, data = Pima.te)  # expect: mistake argument-ignored
score <- function(model, ...) predict(model, ...)  # expect: mistake argument-ignored
a <- score(line, data = Pima.te)
a <- lda(type ~ glu, Pima.tr, priors = c(0.5, 0.5))  # expect: mistake argument-ignored
a <- qda(type ~ glu, Pima.tr, cv = TRUE)  # expect: mistake argument-ignored
a <- lm(am ~ wt, mtcars, family = binomial)  # expect: mistake argument-ignored
a <- lm(mpg ~ wt, mtcars, wieghts = 1 / mtcars$hp)  # expect: mistake argument-ignored
a <- lm(mpg ~ wt, mtcars, Subset = cyl > 4)  # expect: mistake argument-ignored
a <- subset(mtcars, cyl = 4)  # expect: mistake argument-ignored
a <- subset(mtcars, hp > 100, am = 1)  # expect: mistake argument-ignored
a <- predict(line, skin = Pima.tr$skin)  # expect: note argument-ignored
a <- predict(line, data = Pima.tr)  # expect: note argument-ignored
a <- predict(fisher, Pima.te, type = "response")  # expect: note argument-ignored
a <- predict(fit, Pima.te, type = "response", family = binomial)  # expect: note argument-ignored
a <- lda(Species ~ ., iris, priors = rep(1 / 3, 3))  # expect: note argument-ignored
a <- lm(mpg ~ wt, mtcars, family = gaussian)  # expect: note argument-ignored
a <- subset(mtcars[mtcars$cyl == 4, ], cyl = 4)  # expect: note argument-ignored
a <- predict(line, data = stop("never evaluated"))  # expect: note argument-ignored

# Right.
a <- predict(fit, new = Pima.te, ty = "resp")
a <- predict(line, Pima.te, type = "response", interval = "prediction", level = 0.9)
a <- lm(mpg ~ wt, mtcars, tol = 1e-9)
a <- glm(am ~ wt, binomial, mtcars, maxit = 50)
a <- lda(type ~ glu, Pima.tr, prior = c(0.5, 0.5), CV = TRUE, subset = age > 22)
a <- subset(mtcars, cyl == 4, select = mpg)
