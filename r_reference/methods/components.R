answer_pcr_path <- function(...) answer_components(pls::pcr, ...)

answer_plsr_path <- function(...) answer_components(pls::plsr, ...)

answer_pcr <- function(...) with_all_components(answer_pcr_path(...))

answer_plsr <- function(...) with_all_components(answer_plsr_path(...))

with_all_components <- function(path) list(coef = path$coef[, ncol(path$coef)], predicted = path$predicted)

answer_components <- function(fitter, x, y, new = NULL, seed = NULL, components = NULL, ...) {
  options <- list(...)
  if (length(options$segments) > 1L) options$segments <- unname(split(seq_along(y), options$segments))
  with_stream(seed, {
    fit <- refusing(do.call(fitter, c(list(y ~ x, data = list(x = x, y = y)), options)))
    asked <- components %||% fit$ncomp
    c(component_quantities(fit), if (!is.null(new)) list(predicted = by_components(predict(fit, new, ncomp = asked))))
  })
}

# pls gives an array of rows by responses by numbers of components.
as_table <- function(values) matrix(values, NROW(values))

by_components <- function(values) if (length(values) == NROW(values)) as.vector(values) else as_table(values)

fold_numbers <- function(segments) rep(seq_along(segments), lengths(segments))[order(unlist(segments))]

component_quantities <- function(fit) {
  fit$na.action <- NULL
  errors <- function(estimate) as.vector(pls::MSEP(fit, estimate)$val)
  c(
    list(
      coef = as_table(coef(fit, seq_len(fit$ncomp), intercept = TRUE)), fitted = as_table(fit$fitted.values),
      x_explained = as.vector(pls::explvar(fit)) / 100,
      r_squared = if (!is.null(fit$model)) as.vector(pls::R2(fit, "train", intercept = FALSE)$val)
    ),
    if (!is.null(fit$validation)) {
      list(msep = errors("CV"), adjusted_msep = errors("adjCV"), segments = fold_numbers(fit$validation$segments))
    }
  )
}

# By the time that pls returns, its own matrix has been scaled.
predictors_in <- function(terms, model_frame) {
  x <- model.matrix(terms, model_frame)
  x[, colnames(x) != "(Intercept)", drop = FALSE]
}

describe_components <- function(frame, value, entry) {
  x <- predictors_in(frame$mt, frame$mf)
  segments <- value$validation$segments
  is_partition <- identical(sort(as.integer(unlist(segments))), seq_len(nrow(x)))
  unsupported <- c(
    "several responses of pls" = NCOL(frame$Y) > 1L, "this method of pls" = value$method %in% c("cppls", "nipalspc"),
    "a given scale" = !is.null(value$scale) && !frame$sdscale, "components without centring" = isFALSE(value$center),
    "segments that are no partition" = length(segments) && !is_partition
  )
  if (any(unsupported)) {
    return(list(x = x, y = frame$Y, unsupported = not_recomputed(unsupported)))
  }
  settings <- list(ncomp = value$ncomp, scale = frame$sdscale)
  if (length(segments)) settings <- c(settings, list(validation = "CV", segments = fold_numbers(segments)))
  list(x = x, y = frame$Y, settings = settings, answer = component_quantities(value))
}

is_about_fits <- function(frame) !is_given("comps", frame) || is.null(frame$comps)

describe_component_prediction <- function(frame, value, entry) {
  fit <- frame$object
  newdata <- if (is_given("newdata", frame)) frame$newdata
  list(
    new = if (is.matrix(newdata)) newdata else if (!is.null(newdata)) predictors_in(frame$Terms, frame$m),
    newdata = if (is.list(newdata)) newdata, used = frame$m, settings = list(components = frame$ncomp),
    answer = list(predicted = by_components(value)),
    unsupported = not_recomputed(c(
      "scores, or single components" = frame$type != "response" || !is_about_fits(frame),
      "predictions padded by na.exclude" = is.null(newdata) && NROW(value) != nrow(fit$scores)
    ))
  )
}

describe_component_coef <- function(frame, value, entry) {
  list(
    settings = list(components = frame$ncomp),
    answer = setNames(list(by_components(value)), if (isTRUE(frame$intercept)) "coef_at" else "slopes_at"),
    unsupported = not_recomputed(c("single components" = !is_about_fits(frame)))
  )
}

component_probe <- function(model) {
  list(
    package = "pls", name = "mvr", as = model, kind = "fit", method = paste0(model, "_path"),
    describe = describe_components,
    when = function(frame, value) inherits(value, "mvr") && endsWith(value$method, "pc") == (model == "pcr")
  )
}

probes_components <- list(
  component_probe("pcr"),
  component_probe("plsr"),
  list(package = "pls", name = "predict.mvr", kind = "prediction", describe = describe_component_prediction),
  list(package = "pls", name = "coef.mvr", kind = "query", describe = describe_component_coef)
)
