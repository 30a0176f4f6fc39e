answer_lm <- function(x, y, new = NULL, weights = NULL, offset = NULL, new_offset = NULL, intercept = TRUE,
                      tol = 1e-7) {
  fit <- refusing(fit_to_arrays(lm, x, y, offset, intercept, list(weights = weights, tol = tol)))
  lm_quantities(fit, if (!is.null(new)) as_frame(new, new_offset))
}

lm_quantities <- function(fit, new) {
  if (inherits(fit, "mlm")) {
    return(mlm_quantities(fit, new))
  }
  summary <- summary(fit)
  table <- anova(fit)
  by_term <- function(column) stats::setNames(table[[column]], rownames(table))
  c(
    coefficient_quantities(fit, summary),
    list(
      sigma = summary$sigma, r_squared = summary$r.squared, adj_r_squared = summary$adj.r.squared,
      f_statistic = if (is.null(summary$fstatistic)) NA_real_ else summary$fstatistic[["value"]],
      confint = confint(fit), leverages = unname(hatvalues(fit)),
      anova_df = by_term("Df"), anova_squares = by_term("Sum Sq"), anova_f = by_term("F value"),
      anova_p = by_term("Pr(>F)")
    ),
    if (!is.null(new)) list(predicted = unname(refusing(predict(fit, new)))),
    # With no estimable coefficient, R gives its intervals a row for each training row.
    if (!is.null(new) && fit$rank > 0) {
      list(
        confidence = unname(predict(fit, new, interval = "confidence")),
        prediction = unname(predict(fit, new, interval = "prediction"))
      )
    }
  )
}

mlm_quantities <- function(fit, new) {
  errors <- matrix(vapply(summary(fit), table_column, coef(fit)[, 1], 2), ncol = ncol(coef(fit)))
  c(
    list(coef = unname(coef(fit)), se = errors, fitted = unname(fitted(fit))),
    if (!is.null(new)) list(predicted = unname(refusing(predict(fit, new))))
  )
}

answer_nested <- function(x, y, sizes) {
  fits <- lapply(sizes, function(size) lm(y ~ x[, seq_len(size)]))
  list(table = as.matrix(do.call(anova, fits)))
}
