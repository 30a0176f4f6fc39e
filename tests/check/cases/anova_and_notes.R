library(MASS)
x <- rnorm(60)  # expect: note no-seed
y <- x + rnorm(60)
set.seed(1)
small <- lm(y ~ x)
suppressWarnings(anova(small, lm(exp(y) ~ x + I(x^2))))  # expect: mistake anova-different-responses
y <- y + rnorm(60)
anova(small, lm(y ~ poly(x, 2)), test = "F")  # expect: mistake anova-different-responses
hit <- rbinom(60, 1, 0.5)
first <- glm(hit ~ 1, binomial)
hit <- rbinom(60, 1, 0.5)
anova(first, glm(hit ~ x, binomial), test = "Chisq")  # expect: mistake anova-different-responses
a <- glm(am ~ wt, data = mtcars)  # expect: note glm-no-family
a <- suppressWarnings(glm(Species == "setosa" ~ Petal.Length, binomial, iris))  # expect: note separation
a <- suppressWarnings(glm(am ~ factor(gear), binomial, mtcars))  # expect: note separation

# Right.
anova(lm(mpg ~ wt, mtcars), lm(mpg ~ wt + hp, mtcars), lm(mpg ~ wt * hp, mtcars))
anova(lm(mpg ~ wt, mtcars), lm(mpg ~ wt + hp, mtcars[order(mtcars$hp), ]))
anova(glm(am ~ 1, binomial, mtcars), glm(am ~ wt, binomial, mtcars))
anova(small)
a <- glm(am ~ wt, gaussian, mtcars)
a <- glm(mpg ~ wt, data = mtcars)
a <- suppressWarnings(glm(Species == "virginica" ~ ., binomial, iris))
