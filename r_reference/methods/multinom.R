answer_multinom <- function(x, g, new, weights = NULL, intercept = TRUE) {
  fit <- refusing(fit_to_arrays(converged_multinom, x, factor(g), NULL, intercept, list(weights = weights)))
  multinom_answer(fit, as_frame(new))
}

# By default multinom stops at about three digits. Each new start from its last weights forgets a stale curvature.
converged_multinom <- function(...) {
  arguments <- list(..., reltol = 0, abstol = 0, maxit = 1e4, trace = FALSE, MaxNWts = 1e4)
  fit <- do.call(nnet::multinom, arguments)
  for (restart in 1:5) fit <- do.call(nnet::multinom, c(arguments, list(Wts = fit$wts, Hess = TRUE)))
  fit
}

multinom_answer <- function(fit, new) {
  errors <- sqrt(diag(chol2inv(chol(fit$Hessian))))
  c(multinom_quantities(fit), list(
    se = matrix(errors, length(fit$lev) - 1L, byrow = TRUE),
    posterior = class_chances(predict(fit, new, type = "probs"), fit), labels = as.character(predict(fit, new))
  ))
}

multinom_quantities <- function(fit) {
  list(coef = matrix(coef(fit), length(fit$lev) - 1L), deviance = fit$deviance, aic = fit$AIC)
}

# For two classes R gives only the second's, and for one row a vector.
class_chances <- function(chances, fit) {
  if (length(fit$lev) == 2L) unname(cbind(1 - chances, chances)) else matrix(chances, ncol = length(fit$lev))
}

probes_multinom <- list(
  list(
    package = "nnet", name = "multinom", kind = "fit", method = "multinom",
    describe = function(frame, value, entry) {
      y <- model.response(frame$m)
      unsupported <- not_recomputed(c(
        "a response of counts" = is.matrix(y), "weight decay" = any(value$decay > 0), "summ" = frame$summ != 0,
        "an offset in multinom" = !is.null(model.offset(frame$m))
      ))
      list(
        x = model.matrix(value$terms, frame$m, value$contrasts), y = if (!is.matrix(y)) as.factor(y),
        settings = list(weights = model.weights(frame$m), intercept = attr(value$terms, "intercept") == 1L),
        answer = if (is.null(unsupported)) multinom_quantities(value), unsupported = unsupported
      )
    }
  ),
  list(
    package = "nnet", name = "predict.multinom", kind = "prediction", forces = c("object", "newdata"),
    keeps = "newdata", breaks_ties = TRUE, examines = examine_prediction,
    describe = function(frame, value, entry) {
      fit <- frame$object
      kept <- frame$keep %||% TRUE
      answer <- if (is.factor(value)) {
        list(labels = value[kept])
      } else if (length(fit$lev)) {
        list(posterior = class_chances(value, fit)[kept, , drop = FALSE])
      }
      rows <- if (!is.null(entry$newdata)) list(new = frame$X, newdata = entry$newdata, used = frame$m)
      c(list(answer = answer), rows)
    }
  )
)
