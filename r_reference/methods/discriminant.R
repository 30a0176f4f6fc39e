answer_lda <- function(x, g, new, prior = NULL, method = "moment", leave_one_out = FALSE, seed = NULL, ...) {
  answer_discriminant(MASS::lda, list(x, factor(g), method = method), new, prior, leave_one_out, seed, ...)
}

answer_qda <- function(x, g, new, prior = NULL, method = "moment", leave_one_out = FALSE, seed = NULL, ...) {
  answer_discriminant(MASS::qda, list(x, factor(g), method = method), new, prior, leave_one_out, seed, ...)
}

answer_discriminant <- function(fitter, arguments, new, prior, leave_one_out, seed, ...) {
  arguments$prior <- prior
  fit <- refusing(noting_warnings(do.call(fitter, arguments), "collinear"))
  c(
    discriminant_quantities(fit$value, new, seed, ...),
    list(collinear = unname(fit$warned)),
    if (leave_one_out) list(left_out = unname(do.call(fitter, c(arguments, CV = TRUE))$posterior))
  )
}

discriminant_quantities <- function(fit, new, seed, prior_to_predict = fit$prior, ...) {
  predicted <- function() refusing(predict(fit, new, prior_to_predict, ...))
  with_stream(seed, c(class_parameters(fit), classification_quantities(predicted())))
}

class_parameters <- function(fit) {
  c(
    list(prior = fit$prior, means = unname(fit$means)),
    if (inherits(fit, "lda")) list(scaling = unname(fit$scaling), svd = fit$svd) else list(log_determinants = fit$ldet)
  )
}

classification_quantities <- function(predicted) {
  c(
    list(posterior = unname(predicted$posterior), labels = as.character(predicted$class)),
    if (!is.null(predicted$x)) list(scores = unname(predicted$x))
  )
}

describe_discriminant <- function(frame, value, entry) {
  # By now `prior` has been overwritten. Python works out the default for itself.
  is_default <- identical(as.vector(frame$prior), as.vector(frame$proportions))
  settings <- list(prior = if (!is_default) as.double(frame$prior), method = frame$method, tol = frame$tol)
  described <- list(x = entry$x, y = frame$g)
  if (!frame$CV) {
    return(c(described, list(settings = settings, answer = class_parameters(value))))
  }
  settings <- c(settings, list(leave_one_out = TRUE, seed = entry$seed))
  c(described, list(settings = settings, answer = list(left_out = value$posterior, labels = value$class)))
}

describe_classification <- function(frame, value, entry) {
  fit <- frame$object
  # By now `newdata` is a model frame or a matrix, so nothing of the script's is evaluated again.
  x <- frame$newdata
  if (!is.null(fit$terms)) {
    x <- model.matrix(delete.response(fit$terms), x, contrasts.arg = fit$contrasts)
    x <- x[, colnames(x) != "(Intercept)", drop = FALSE]
  }
  settings <- list(
    prior_to_predict = if (!identical(frame$prior, fit$prior)) frame$prior, seed = entry$seed,
    dimen = if (isTRUE(frame$dimen < length(fit$svd))) frame$dimen
  )
  list(
    new = if (is.null(dim(x))) matrix(x, ncol = ncol(fit$means)) else x, newdata = entry$newdata,
    used = if (!is.null(entry$newdata)) frame$newdata, settings = settings, answer = classification_quantities(value),
    unsupported = not_recomputed(setNames(frame$method != "plug-in", sprintf('method = "%s"', frame$method)))
  )
}

discriminant_probes <- function(model) {
  list(
    list(
      package = "MASS", name = paste0(model, ".default"), as = model, kind = "fit", method = model,
      forces = c("x", "grouping"), keeps = "x", breaks_ties = TRUE, describe = describe_discriminant,
      examines = function(site, frame, value) examine_arguments(model, site, frame, value)
    ),
    list(
      package = "MASS", name = paste0("predict.", model), kind = "prediction", forces = c("object", "newdata"),
      keeps = "newdata", breaks_ties = TRUE, examines = examine_prediction, describe = describe_classification
    )
  )
}

probes_discriminant <- c(discriminant_probes("lda"), discriminant_probes("qda"))
