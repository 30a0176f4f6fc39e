# Captures predictions, with what is needed to tell whether they are about the rows that were passed.

after_predict_lm <- function(frame, value, depth) {
  caller <- if (inherits(frame$object, "glm")) sys.frame(sys.parents()[depth])
  if (!is.null(caller) && exists(".inner", caller, inherits = FALSE)) {
    caller$.inner <- frame # predict.glm reports the call, and needs this frame's design matrix
    return()
  }
  site <- visit("predict.lm", depth)
  is_glm <- inherits(frame$object, "glm")
  if (is_glm && identical(frame$type, "response")) remember_link(site, frame$object, estimate_in(value))
  if (is_examined(site)) {
    examine_arguments("predict", site, frame, value)
    examine("prediction", site, describe_prediction(frame, frame, value, if (is_glm) "link" else "response"))
  }
}

after_predict_glm <- function(frame, value, depth) {
  site <- visit("predict.glm", depth)
  if (frame$type == "link") remember_link(site, frame$object, estimate_in(value))
  if (is_examined(site)) {
    examine_arguments("predict", site, frame, value)
    examine("prediction", site, describe_prediction(frame, frame$.inner, value, frame$type))
  }
}

estimate_in <- function(value) if (is.list(value)) value$fit else value

# `working` is the frame in which the design matrix was built.
describe_prediction <- function(frame, working, value, type) {
  is_written <- function(name) !is.null(written_argument(name, depth_of(frame)))
  by_term <- identical(frame$type, "terms")
  interval <- if (!by_term && !is.null(working$interval) && working$interval[1L] != "none") working$interval
  with_se <- !by_term && is.list(value)
  if (by_term && !is.null(frame$terms)) stop("eslparity does not recompute a choice of terms")
  if ((with_se || !is.null(interval)) && (is_written("scale") || is_written("dispersion"))) {
    stop("eslparity does not recompute standard errors from a given dispersion")
  }
  if (isTRUE(startsWith(as.character(frame$rankdeficient), "NA"))) stop("eslparity does not mark non-estimable rows")
  object <- frame$object
  newdata <- if (is_given("newdata", frame)) frame$newdata
  estimate <- estimate_in(value)
  answer <- list(
    fit = bare(if (is.null(interval)) estimate else estimate[, "fit"]), se = if (with_se) bare(value$se.fit),
    limits = if (!is.null(interval)) bare(estimate)
  )
  future <- identical(interval, "prediction")
  settings <- list(
    type = type, interval = interval, level = if (!is.null(interval)) working$level,
    term_of_column = if (by_term) attr(working$X, "assign"),
    future_variance = if (future && is_written("pred.var")) bare(working$pred.var),
    future_weights = if (future && !is_written("pred.var")) bare(working$weights)
  )
  facts <- list(fit = fit_id(object), class = class(object)[1L], settings = settings, answer = answer)
  if (is.null(newdata)) {
    return(facts)
  }
  c(facts, list(
    test = c(design(working$X), list(offset = bare(working$offset), y = truth_in(newdata, object$terms))),
    named = name_of_argument("newdata", frame), ignored = ignored_predictors(object, newdata, working$m)
  ))
}

after_predict_discriminant <- function(model) {
  what <- paste0("predict.", model)
  function(frame, value, depth) {
    site <- visit(what, depth)
    excuse_tie_breaks(frame$.entry$seed)
    if (is_examined(site)) {
      examine_arguments("predict", site, frame, value)
      examine("prediction", site, describe_classification(frame, value))
    }
  }
}

describe_classification <- function(frame, value) {
  object <- frame$object
  newdata <- frame$.entry$newdata
  # By now `newdata` is a model frame or a matrix, so nothing of the script's is evaluated again.
  x <- if (is.null(object$terms)) as.matrix(frame$newdata) else discriminant_design(object, frame$newdata)
  settings <- list(
    prior = if (!identical(frame$prior, object$prior)) bare(frame$prior), method = frame$method,
    dimen = if (isTRUE(frame$dimen < length(object$svd))) frame$dimen
  )
  list(
    fit = fit_id(object), class = class(object)[1L], settings = settings, seed = frame$.entry$seed,
    answer = c(class_answer(value), list(scores = bare(value$x))),
    test = c(design(x), list(y = truth_in(newdata, object$terms))),
    named = if (!is.null(newdata)) name_of_argument("newdata", frame),
    ignored = if (!is.null(newdata)) ignored_predictors(object, newdata, frame$newdata)
  )
}

discriminant_design <- function(object, model_frame) {
  terms <- stats::delete.response(object$terms)
  x <- stats::model.matrix(terms, model_frame, contrasts.arg = object$contrasts)
  x[, colnames(x) != "(Intercept)", drop = FALSE]
}

# The responses of the rows to predict, where they came along.
truth_in <- function(newdata, terms) {
  if (is.null(terms) || !is.data.frame(newdata)) {
    return(NULL)
  }
  response <- terms[[2L]]
  if (is_pure(response) && all(variables_in(response) %in% names(newdata))) {
    tryCatch(response_of(eval(response, newdata, baseenv())), error = function(problem) NULL)
  }
}

# What the script calls an argument, followed out through the parameters of its own functions.
name_of_argument <- function(name, frame) {
  depth <- depth_of(frame)
  code <- written_argument(name, depth)
  parents <- sys.parents()
  while (is.name(code) && (depth <- parents[depth]) > 0L) {
    outer <- written_argument(as.character(code), depth)
    if (is.null(outer)) break
    code <- outer
  }
  if (is.language(code)) substr(deparse1(code, nlines = 3L), 1L, 200L) else ""
}

depth_of <- function(frame) min(which(vapply(sys.frames(), identical, NA, frame)))

written_argument <- function(name, depth) {
  work <- sys.function(depth)
  if (typeof(work) == "closure" && name %in% names(formals(work))) {
    match.call(work, sys.call(depth), envir = sys.frame(sys.parents()[depth]))[[name]]
  }
}

OPAQUE <- c("get", "get0", "mget", "eval", "evalq", "with", "do.call")

# The predictors that R could not look up in `newdata`, with the values that it used instead.
ignored_predictors <- function(object, newdata, used) {
  if (is.null(object$terms) || !is.list(newdata)) {
    return(NULL)
  }
  terms <- stats::delete.response(object$terms)
  predictors <- as.list(attr(terms, "variables"))[-1L]
  in_model <- if (length(attr(terms, "factors"))) rowSums(attr(terms, "factors")) > 0
  ignored <- which(as.logical(in_model) & vapply(predictors, is_ignored, NA, newdata, environment(terms)))
  if (!length(ignored)) {
    return(NULL)
  }
  offered <- unlist(lapply(newdata, columns_of), recursive = FALSE)
  lapply(unname(ignored), function(i) {
    name <- deparse1(predictors[[i]])
    values <- used[[name]]
    trained <- object$model[[name]]
    list(
      name = name, rows_given = NROW(if (is.data.frame(newdata)) newdata else newdata[[1L]]),
      in_newdata = is_among(values, offered) || is_built_from(predictors[[i]], offered, environment(terms)),
      as_in_training = is.null(trained) || all(unlist(columns_of(trained)) %in% unlist(columns_of(values)))
    )
  })
}

is_ignored <- function(predictor, newdata, home) {
  variables <- variables_in(predictor)
  called <- setdiff(all.names(predictor), all.vars(predictor))
  if (any(variables %in% names(newdata)) || any(called %in% OPAQUE) || !length(variables)) {
    return(FALSE)
  }
  own_function <- vapply(called, function(name) {
    work <- get0(name, home, mode = "function")
    typeof(work) == "closure" && !isNamespace(topenv(environment(work)))
  }, NA)
  # `d$x` with d itself as newdata means exactly what it says.
  is_newdata <- vapply(variables, function(name) identical(get0(name, home), newdata), NA)
  !any(own_function) && !any(is_newdata)
}

columns_of <- function(values) {
  if (is.data.frame(values)) {
    return(unlist(lapply(values, columns_of), recursive = FALSE))
  }
  if (!is.numeric(values)) {
    return(list(as.character(values)))
  }
  unname(split(signif(as.double(values), 10L), rep(seq_len(NCOL(values)), each = NROW(values))))
}

is_among <- function(values, offered) {
  all(vapply(columns_of(values), function(column) any(vapply(offered, identical, NA, column)), NA))
}

# For log(x) or poly(d$x, 2), whose own values would be in no column.
is_built_from <- function(predictor, offered, home) {
  if (!is.call(predictor) || head_of(predictor) %in% c("$", "[", "[[")) {
    values <- if (is_pure(predictor)) eval(predictor, home)
    return(length(values) == 1L || !is.null(values) && is_among(values, offered))
  }
  all(vapply(parts_of(predictor), is_built_from, NA, offered, home))
}
