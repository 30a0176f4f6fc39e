COSTS <- list(
  squared = function(y, mu) mean((y - mu)^2), absolute = function(y, mu) mean(abs(y - mu)),
  misclassified = function(y, mu) mean(abs(y - mu) > 0.5)
)

# cv.glm runs the fit's call again on some rows of `data`, so the weights and the offset are columns of it.
answer_cv_glm <- function(x, y, family = "gaussian", link = NULL, weights = NULL, offset = NULL, cost = "squared",
                          seed = NULL, ...) {
  data <- as_frame(x, offset)
  formula <- reformulate(c("1", sub("^shift$", "offset(shift)", names(data))), "y")
  data$y <- y
  data$weights <- weights %||% 1
  arguments <- list(formula, glm_family(family, link), data = quote(data), weights = quote(weights))
  fit <- refusing(do.call("glm", arguments))
  with_stream(seed, refusing(boot::cv.glm(data, fit, COSTS[[cost]], ...))[c("delta", "K")])
}

# A formula's variable that is no column of `data` keeps all its rows in every fold.
has_own_columns <- function(frame) {
  fit <- frame$glmfit
  if (!is.data.frame(frame$data) || !identical(class(fit), c("glm", "lm")) || !is.null(fit$call$subset)) {
    return(FALSE)
  }
  used <- unlist(lapply(list(fit$terms, fit$call$weights, fit$call$offset), all.vars))
  outside <- lapply(setdiff(used, names(frame$data)), get0, environment(fit$terms))
  nrow(frame$data) == length(fit$y) && all(lengths(outside) <= MOST_KNOTS & vapply(outside, is.atomic, NA))
}
MOST_KNOTS <- 9L

# The same columns, with the knots that the rows outside each fold give.
designs_by_fold <- function(fit, data, folds) {
  lapply(sort(unique(folds)), function(fold) {
    learnt <- terms(model.frame(formula(fit$terms), data[folds != fold, , drop = FALSE]))
    model.matrix(learnt, model.frame(learnt, data))
  })
}

MOST_COST_CELLS <- 2e5

# The script's cost is known by what it gives in cv.glm's own calls, since it may do more than give a value. With
# many folds, the later calls on all the rows are not kept.
watch_cost <- function(frame) {
  if (!is_given("cost", frame) || !is.function(frame$cost)) {
    return()
  }
  cost <- frame$cost
  calls <- list()
  cells <- 0
  frame$cost <- function(y, yhat) {
    value <- cost(y, yhat)
    if (cells < MOST_COST_CELLS || length(y) < NROW(frame$data)) {
      cells <<- cells + length(y)
      calls[[length(calls) + 1L]] <<- list(y = y, mu = yhat, cost = value)
    }
    value
  }
}

seen_cost <- function(frame) {
  calls <- if (is_given("cost", frame)) environment(frame$cost)$calls
  joined <- function(part) as.double(unlist(lapply(calls, `[[`, part), use.names = FALSE))
  if (is.null(calls)) {
    return("squared")
  }
  list(y = joined("y"), mu = joined("mu"), cost = joined("cost"), sizes = lengths(lapply(calls, `[[`, "y")))
}

describe_cv_glm <- function(frame, value, entry) {
  fit <- frame$glmfit
  is_plain <- has_own_columns(frame) &&
    isTRUE(all.equal(bare(model.matrix(fit$terms, frame$data)), bare(model.matrix(fit)), tolerance = 1e-10))
  called <- all.names(attr(fit$terms, "variables"))
  has_knots <- any(c("ns", "bs") %in% called)
  unsupported <- not_recomputed(c(
    "cv.glm of a fit to other rows or columns than those of its data" = !is_plain,
    "cv.glm of terms that change with the rows" = has_knots && value$K > 20L || any(c("cut", "rank") %in% called),
    "folds from another generator" = is.null(entry$seed) && value$K < length(fit$y)
  ))
  if (!is.null(unsupported)) {
    return(list(unsupported = unsupported))
  }
  rows <- model.frame(fit)
  y <- model.response(rows)
  settings <- list(
    x = model.matrix(fit), y = if (is.matrix(y)) y else fit$y, intercept = FALSE, weights = model.weights(rows),
    offset = fit$offset, K = value$K, seed = entry$seed, cost = seen_cost(frame),
    designs = if (has_knots) designs_by_fold(fit, frame$data, frame$s)
  )
  list(settings = c(settings, family_settings(fit$family), fit$control[1:2]), answer = value[c("delta", "K")])
}

STATISTICS <- list(
  means = function(x, rows) colMeans(x[rows, , drop = FALSE]), median = function(x, rows) median(x[rows, 1L]),
  regression = function(x, rows) unname(coef(lm(x[rows, 1L] ~ x[rows, -1L])))
)

answer_boot <- function(x, statistic, seed, ...) {
  with_stream(seed, {
    result <- refusing(boot::boot(x, STATISTICS[[statistic]], ...))
    c(result[c("t0", "t")], replicate_summaries(result))
  })
}

replicate_summaries <- function(result) {
  list(bias = unname(colMeans(result$t, na.rm = TRUE) - result$t0), se = apply(result$t, 2L, sd, na.rm = TRUE))
}

describe_boot <- function(frame, value, entry) {
  rows <- NROW(value$data)
  unsupported <- not_recomputed(c(
    "this kind of bootstrap" = value$sim != "ordinary" || frame$simple || !is.null(frame$m) && any(frame$m > 0),
    "a bootstrap within strata or with weights" = length(unique(value$strata)) > 1L || is.matrix(value$weights),
    "resamples from another generator" = is.null(entry$seed), "so large a bootstrap" = rows * sum(value$R) > 2e7
  ))
  if (!is.null(unsupported)) {
    return(list(unsupported = unsupported))
  }
  replicates <- list(t0 = as.double(value$t0), t = value$t)
  list(
    settings = list(
      x = seq_len(rows), statistic = "row_numbers", R = value$R, seed = entry$seed, replicates = replicates
    ),
    answer = c(list(t = frame$i %*% as.double(seq_len(rows))), replicate_summaries(value))
  )
}

probes_resampling <- list(
  list(
    package = "boot", name = "cv.glm", kind = "call", method = "cv_glm", forces = c("data", "glmfit", "K", "cost"),
    prepares = watch_cost, draws = TRUE, opaque = has_own_columns, describe = describe_cv_glm
  ),
  list(
    package = "boot", name = "boot", kind = "call", method = "boot", forces = c("data", "R"), draws = TRUE,
    describe = describe_boot
  )
)
