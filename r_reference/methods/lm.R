answer_lm <- function(x, y, new = NULL, weights = NULL, offset = NULL, new_offset = NULL, intercept = TRUE,
                      tol = 1e-7, diagnostics = FALSE, others = list()) {
  fit <- refusing(fit_to_arrays(lm, x, y, offset, intercept, list(weights = weights, tol = tol)))
  new <- if (!is.null(new)) as_frame(new, new_offset)
  others <- lapply(others, function(other) fit_to_arrays(lm, other$x, other$y, NULL, TRUE, list()))
  c(
    modifyList(lm_quantities(fit, new), if (diagnostics) diagnostic_quantities(fit, new) else list()),
    if (diagnostics) list(deviance = deviance(fit), se_fit = unname(predict(fit, new, se.fit = TRUE)$se.fit)),
    if (length(others)) deviance_table("nested", do.call(anova, c(list(fit), others)))
  )
}

lm_summary_quantities <- function(summary) {
  list(
    sigma = summary$sigma, r_squared = summary$r.squared, adj_r_squared = summary$adj.r.squared,
    f_statistic = if (is.null(summary$fstatistic)) NA_real_ else summary$fstatistic[["value"]]
  )
}

variance_table <- function(table) {
  headings <- c(anova_df = "Df", anova_squares = "Sum Sq", anova_f = "F value", anova_p = "Pr(>F)")
  lapply(headings, function(heading) setNames(table[[heading]], rownames(table)))
}

lm_quantities <- function(fit, new, in_full = TRUE) {
  if (inherits(fit, "mlm")) {
    return(mlm_quantities(fit, new))
  }
  summary <- summary(fit)
  c(
    coefficient_quantities(fit, summary, in_full),
    lm_summary_quantities(summary),
    if (in_full) c(list(confint = confint(fit), leverages = unname(hatvalues(fit))), variance_table(anova(fit))),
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

probes_lm <- c(
  list(list(
    package = "stats", name = "lm", kind = "fit", method = "lm", when = function(frame, value) inherits(value, "lm"),
    examines = function(site, frame, value) examine_arguments("lm", site, frame, value, except = "tol"),
    describe = function(frame, value, entry) {
      settings <- list(weights = frame$w, tol = if ("tol" %in% eval(quote(...names()), frame)) dot_value("tol", frame))
      quantities <- function(fit, in_full) {
        c(lm_quantities(fit, NULL, in_full), if (!inherits(fit, "mlm")) list(deviance = deviance(fit)))
      }
      describe_regression(value, frame$x, bare(frame$y), frame$offset, settings, entry, quantities)
    }
  )),
  lapply(c("predict.lm", "predict.mlm"), function(name) {
    list(
      package = "stats", name = name, as = "predict.lm", kind = "prediction", examines = examine_prediction,
      describe = function(frame, value, entry) {
        names <- if (inherits(frame$object, "glm")) c("predicted_link", "se_link") else c("predicted", "se_fit")
        describe_estimates(frame, frame, value, names)
      }
    )
  })
)
