# The MATH 574M example, from its seeds alone.
answer_course <- function(rule, train_seed, test_seed, typed = NULL) {
  draw <- function(seed, n) {
    set.seed(seed)
    x <- rbind(MASS::mvrnorm(n, c(2, 1), diag(2)), MASS::mvrnorm(n, c(1, 2), diag(2)))
    data.frame(x1 = x[, 1], x2 = x[, 2], red = rep(0:1, each = n))
  }
  train <- draw(train_seed, 100)
  test <- draw(test_seed, 500)
  fitted <- course_rule(rule, train, typed)
  error <- function(data) mean(fitted$is_red(data) != data$red)
  c(list(train_error = error(train), test_error = error(test)), fitted$quantities)
}

course_rule <- function(rule, train, typed) {
  regression <- function(fit, is_red) {
    list(is_red = is_red, quantities = list(coef = coef(fit), se = sqrt(diag(vcov(fit))), fitted = unname(fitted(fit))))
  }
  switch(rule,
    bayes = list(is_red = function(data) data$x2 > data$x1, quantities = list(x = unname(as.matrix(train[1:2])))),
    typed = list(is_red = function(data) data$x2 > typed[1] + typed[2] * data$x1),
    lm1 = {
      fit <- lm(red ~ x1 + x2, train)
      regression(fit, function(data) predict(fit, data) > 0.5)
    },
    lm2 = {
      fit <- lm(1 - red ~ x1 + x2, train)
      regression(fit, function(data) predict(fit, data) < 0.5)
    },
    logistic = {
      fit <- glm(red ~ x1 + x2, binomial, train)
      rule <- regression(fit, function(data) predict(fit, data, type = "response") > 0.5)
      rule$quantities$iterations <- fit$iter
      rule
    },
    lda = {
      fit <- MASS::lda(red ~ x1 + x2, train)
      quantities <- list(scaling = unname(fit$scaling), posterior = unname(predict(fit)$posterior))
      list(is_red = function(data) predict(fit, data)$class == "1", quantities = quantities)
    }
  )
}

# What predict does with a frame after the predictors were given as one matrix.
answer_matrix_predict <- function(x, y, new) {
  fit <- glm(y ~ x, family = binomial)
  list(predicted = unname(predict(fit, as_frame(new), type = "response")))
}
