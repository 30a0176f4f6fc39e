answer_naive_bayes <- function(x, g, new, categories = 0, laplace = 0) {
  fit <- refusing(e1071::naiveBayes(with_factors(x, categories), factor(g), laplace))
  new <- with_factors(new, categories)
  c(
    naive_bayes_quantities(fit),
    list(posterior = unname(predict(fit, new, type = "raw")), labels = as.character(predict(fit, new)))
  )
}

with_factors <- function(x, categories) {
  frame <- as_frame(x)
  frame[] <- Map(function(column, count) if (count) factor(column, seq_len(count)) else column, frame, categories)
  frame
}

# A class that has no rows is left out.
naive_bayes_quantities <- function(fit) {
  present <- as.vector(fit$apriori > 0)
  tables <- unname(do.call(cbind, fit$tables))
  list(prior = as.vector(proportions(fit$apriori))[present], tables = tables[present, , drop = FALSE])
}

# Each feature as a number, or as the place of its category in the fit's table.
coded_features <- function(fit, data) {
  coded <- function(name) {
    column <- data[[name]]
    if (fit$isnumeric[[name]]) as.double(column) else match(as.character(column), colnames(fit$tables[[name]]))
  }
  do.call(cbind, sapply(names(fit$tables), coded, simplify = FALSE))
}

probes_naive_bayes <- list(
  list(
    package = "e1071", name = "naiveBayes.default", as = "naiveBayes", kind = "fit", method = "naive_bayes",
    describe = function(frame, value, entry) {
      categories <- ifelse(value$isnumeric, 0L, vapply(value$tables, ncol, 0L))
      is_skewed <- frame$laplace > 0 && any(vapply(as.data.frame(frame$x), is.character, NA))
      list(
        unsupported = not_recomputed(c("laplace on a text column, whose chances e1071 lets sum to over 1" = is_skewed)),
        x = coded_features(value, frame$x), y = as.factor(frame$y), answer = naive_bayes_quantities(value),
        settings = list(categories = categories, laplace = frame$laplace)
      )
    }
  ),
  list(
    package = "e1071", name = "predict.naiveBayes", kind = "prediction", forces = c("object", "newdata"),
    keeps = "newdata", examines = examine_prediction,
    describe = function(frame, value, entry) {
      fit <- frame$object
      newdata <- as.data.frame(entry$newdata)
      absent <- setdiff(names(fit$tables), names(newdata))
      newdata[absent] <- NA
      answer <- if (is.matrix(value)) list(posterior = value[, fit$apriori > 0, drop = FALSE]) else list(labels = value)
      list(
        new = coded_features(fit, newdata), settings = list(threshold = frame$threshold),
        answer = answer,
        unsupported = not_recomputed(c("a prediction without some features" = length(absent) > 0L, eps = frame$eps > 0))
      )
    }
  )
)
