answer_indicator <- function(x, g, new) {
  g <- factor(g)
  fit <- fit_to_arrays(lm, x, class_indicators(g), NULL, TRUE, list())
  scores <- unname(predict(fit, as_frame(new)))
  list(scores = scores, labels = levels(g)[max.col(scores, "first")])
}

class_indicators <- function(g) unname(model.matrix(~ g - 1))
