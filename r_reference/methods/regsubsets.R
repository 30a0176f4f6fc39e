# `force_in` counts from 0.
answer_regsubsets <- function(x, y, new = NULL, nvmax = 8, method = "exhaustive", weights = rep(1, length(y)),
                              intercept = TRUE, force_in = NULL) {
  colnames(x) <- sprintf("x%d", seq_len(ncol(x)))
  forced <- if (length(force_in)) force_in + 1
  search <- function(columns) {
    utils::capture.output(fit <- refusing(leaps::regsubsets(
      columns, y, weights,
      nvmax = nvmax, method = method, intercept = intercept, force.in = forced
    )))
    fit
  }
  fit <- search(x)
  # leaps abandons its search if little of a column is new in absolute terms. Powers of two change no digit.
  units <- if (is_abandoned(fit)) 2^round(40 - log2(apply(abs(x), 2L, max)))
  if (length(units)) fit <- search(sweep(x, 2L, units, `*`))
  # Once it has reordered dependent columns, leaps goes one size past nvmax.
  answer <- subset_quantities(fit, colnames(x), nvmax)
  if (length(units) && length(answer$coef)) answer$coef <- sweep(answer$coef, 2L, c(if (intercept) 1, units), `*`)
  answer
}

is_abandoned <- function(fit) fit$method == "exhaustive" && fit$ier != 0L

subset_terms <- function(fit, columns) c(if (fit$intercept) "(Intercept)", columns)

# Of the best model of each size.
subset_criteria <- function(fit, summary, columns, most = Inf) {
  sizes <- rowSums(summary$which) - fit$intercept
  best <- !duplicated(sizes) & sizes <= most
  has_variance <- fit$nn > fit$np
  c(
    list(which = unname(summary$which[best, subset_terms(fit, columns), drop = FALSE])),
    lapply(summary[c("rss", "rsq", "adjr2", "bic", if (has_variance) "cp")], function(values) unname(values[best]))
  )
}

# A row a model, with 0 for a term that it leaves out.
coef_rows <- function(coefs, terms) {
  rows <- lapply(if (is.list(coefs)) coefs else list(coefs), function(coef) {
    replace(numeric(length(terms)), match(names(coef), terms), coef)
  })
  do.call(rbind, rows)
}

subset_quantities <- function(fit, columns, most = Inf) {
  summary <- summary(fit)
  criteria <- subset_criteria(fit, summary, columns, most)
  firsts <- which(!duplicated(rowSums(summary$which)))[seq_along(criteria$rss)]
  # After reordering, coef() fits other columns than summary() shows. It is checked only where a script calls it.
  c(criteria, if (is.null(fit$reorder)) list(coef = coef_rows(coef(fit, firsts), subset_terms(fit, columns))))
}

# leaps puts forced columns first, so what is asked of a fit later needs the order in which they were given.
columns_searched <- utils::hashtab()

describe_subsets <- function(frame, value, entry) {
  x <- as.matrix(frame$x)
  columns <- colnames(x) %||% setdiff(value$xnames, "(Intercept)")
  forced <- stats::setNames(nm = columns)[frame$force.in] # by name, number or flag
  unsupported <- c(
    "sequential replacement" = value$method == "seqrep", "force.out" = length(frame$force.out) > 0L,
    "a stepwise search that is not nested" = value$method != "exhaustive" && !isTRUE(frame$nested),
    "columns that share a name" = anyDuplicated(columns) > 0L || !all(columns %in% value$xnames)
  )
  if (any(unsupported)) {
    return(list(x = x, y = frame$y, unsupported = not_recomputed(unsupported)))
  }
  utils::sethash(columns_searched, value$xnames, columns)
  answer <- subset_quantities(value, columns)
  settings <- list(
    nvmax = max(rowSums(answer$which)) - value$intercept, method = value$method, intercept = value$intercept,
    weights = frame$wt %||% frame$weights, force_in = if (length(frame$force.in)) which(columns %in% forced) - 1L
  )
  evidence <- list(reordered = !is.null(value$reorder), abandoned = is_abandoned(value))
  list(x = x, y = frame$y, settings = settings, answer = answer, evidence = evidence)
}

# The fit is described first, if it has not been yet.
columns_of_search <- function(fit) {
  fit_id(fit)
  utils::gethash(columns_searched, fit$xnames, setdiff(fit$xnames, "(Intercept)"))
}

describe_subset_coef <- function(frame, value, entry) {
  fit <- entry$object
  rows <- coef_rows(value, subset_terms(fit, columns_of_search(fit)))
  sizes <- rowSums(summary(fit)$which) - fit$intercept
  unsupported <- c("a model that is not the best of its size" = any(duplicated(sizes)[entry$id]))
  list(
    object = fit, settings = list(sizes = sizes[entry$id]), answer = list(coef_at = rows),
    unsupported = not_recomputed(unsupported)
  )
}

describe_subset_summary <- function(frame, value, entry) {
  fit <- entry$object
  list(
    object = fit, answer = subset_criteria(fit, value, columns_of_search(fit)),
    unsupported = not_recomputed(c("criteria for a given df" = !is.null(frame$df)))
  )
}

subsets_probe <- function(name) {
  list(name = name, as = "regsubsets", kind = "fit", method = "regsubsets", describe = describe_subsets)
}

probes_regsubsets <- lapply(
  list(
    subsets_probe("regsubsets.formula"),
    subsets_probe("regsubsets.default"),
    list(
      name = "coef.regsubsets", kind = "query", forces = c("object", "id"), keeps = c("object", "id"),
      describe = describe_subset_coef
    ),
    list(
      name = "summary.regsubsets", kind = "query", forces = "object", keeps = "object",
      describe = describe_subset_summary
    )
  ),
  c,
  package = "leaps"
)
