# Captures fits and draws: their inputs for Python to work from, and R's answer to compare with.

sent_fits <- utils::hashtab()
latest_fits <- new.env()

# A fitted object is recognised by its numbers, so nothing need be attached to it.
fit_key <- function(object) {
  if (inherits(object, c("lda", "qda"))) {
    return(list(object$means, object$scaling, object$prior))
  }
  list(object$coefficients, object$df.residual, object$residuals[1L])
}

# `describe` stays a promise unless this fit is examined, now or when it predicts.
record_fit <- function(site, value, describe) {
  send <- function() {
    site$send_latest <- NULL
    examine("fit", site, {
      facts <- describe
      run$fits <- run$fits + 1L
      utils::sethash(sent_fits, fit_key(value), run$fits)
      c(list(id = run$fits), facts)
    })
  }
  if (is_examined(site)) {
    send()
  } else {
    site$latest <- value
    site$send_latest <- send
    latest_fits[[site$key]] <- site
  }
}

fit_id <- function(object) {
  key <- fit_key(object)
  for (site in as.list(latest_fits)) {
    if (!is.null(site$send_latest) && identical(fit_key(site$latest), key)) site$send_latest()
  }
  lookup(sent_fits, key)
}

design <- function(x) {
  list(X = bare(x), columns = as.list(colnames(x)), rows = row_names(x))
}

# As one text, which crosses to Python far quicker than a name at a time.
row_names <- function(x) {
  if (!is.null(rownames(x)) && nrow(x) <= MOST_NAMED_ROWS) paste(rownames(x), collapse = "\r")
}

MOST_NAMED_ROWS <- 50000L

labels_of <- function(g) {
  g <- as.factor(g)
  structure(as.integer(g), levels = levels(g), class = "factor")
}

response_of <- function(y) if (is.factor(y) || is.character(y)) labels_of(y) else bare(y)

describe_regression <- function(x, y, weights, offset, value) {
  if (is.null(x) || !ncol(x)) stop("the model has no coefficients")
  c(design(x), list(
    y = response_of(y), weights = bare(weights), offset = bare(offset),
    intercept = attr(value$terms, "intercept") == 1L
  ))
}

after_lm <- function(frame, value, depth) {
  if (!inherits(value, "lm")) {
    return()
  }
  site <- visit("lm", depth)
  if (is_examined(site)) examine_arguments("lm", site, frame, value, except = "tol")
  record_fit(site, value, {
    tol <- if ("tol" %in% eval(quote(...names()), frame)) dot_value("tol", frame)
    inputs <- describe_regression(frame$x, bare(frame$y), frame$w, frame$offset, value)
    c(inputs, list(settings = list(tol = tol), answer = lm_answer(value)))
  })
}

lm_answer <- function(fit) {
  answer <- list(coef = bare(fit$coefficients), fitted = bare(fit$fitted.values), df_residual = fit$df.residual)
  if (is.null(fit$qr) || inherits(fit, "mlm") || fit$rank == 0L) {
    return(answer)
  }
  table <- stats::summary.lm(fit)
  c(answer, list(se = standard_errors(table), sigma = table$sigma, r_squared = table$r.squared))
}

standard_errors <- function(table) {
  replace(rep(NA_real_, length(table$aliased)), !table$aliased, table$coefficients[, 2L])
}

after_glm <- function(frame, value, depth) {
  if (!inherits(value, "glm")) {
    return()
  }
  site <- visit("glm", depth)
  remember_link(site, value, value$linear.predictors)
  # Without `control`, glm passes its other arguments to glm.control, which refuses unknown ones.
  if (is_examined(site) && !is.null(value$call$control)) examine_arguments("glm", site, frame, value)
  record_fit(site, value, {
    if (!identical(frame$method, "glm.fit")) stop("it was fitted by another method than glm.fit")
    settings <- list(
      family = value$family$family, link = value$family$link, start = bare(frame$start),
      etastart = bare(frame$etastart), mustart = bare(frame$mustart), epsilon = frame$control$epsilon,
      maxit = as.integer(frame$control$maxit)
    )
    c(
      describe_regression(frame$X, frame$Y, frame$weights, frame$offset, value),
      list(
        settings = settings, family_given = !is.null(value$call$family), answer = glm_answer(value),
        nudged_coef = if (has_run_away(value, frame$X)) replicate(NUDGES, refit_nudged(frame), simplify = FALSE),
        theta = if (startsWith(settings$family, "Negative Binomial")) environment(value$family$variance)$.Theta
      )
    )
  })
}

NUDGES <- 12L

has_run_away <- function(fit, x) {
  endsWith(fit$family$family, "binomial") && max(abs(fit$linear.predictors)) > 1e4 && length(x) <= 1e5
}

refit_nudged <- function(frame) {
  x <- frame$X * (1 + .Machine$double.eps * sample(-2:2, length(frame$X), replace = TRUE))
  given <- mget(c("weights", "start", "etastart", "mustart", "offset", "family", "control"), frame)
  bare(do.call(stats::glm.fit, c(list(x, frame$Y), given))$coefficients)
}

glm_answer <- function(fit) {
  table <- stats::summary.glm(fit)
  list(
    coef = bare(fit$coefficients), se = standard_errors(table), fitted = bare(fit$fitted.values),
    working_weights = bare(fit$weights), dispersion = table$dispersion, deviance = fit$deviance,
    null_deviance = fit$null.deviance, aic = fit$aic, df_residual = fit$df.residual, iterations = fit$iter,
    converged = fit$converged
  )
}

after_discriminant <- function(model) {
  force(model)
  function(frame, value, depth) {
    site <- visit(model, depth)
    if (frame$CV) excuse_tie_breaks(frame$.entry$seed)
    if (is_examined(site)) examine_arguments(model, site, frame, value)
    record_fit(site, value, {
      settings <- list(prior = bare(frame$prior), method = frame$method, tol = frame$tol)
      answer <- if (frame$CV) class_answer(value) else discriminant_answer(value)
      c(design(as.matrix(frame$.entry$x)), list(
        y = labels_of(frame$g), settings = settings, prior_given = prior_was_given(frame),
        leave_one_out = as.logical(frame$CV), seed = frame$.entry$seed, answer = answer
      ))
    })
  }
}

# By now `prior` has been overwritten. Python works out the default for itself.
prior_was_given <- function(frame) !identical(as.vector(frame$prior), as.vector(frame$proportions))

discriminant_answer <- function(fit) {
  list(
    prior = bare(fit$prior), means = bare(fit$means), scaling = if (inherits(fit, "lda")) bare(fit$scaling),
    svd = bare(fit$svd), log_determinants = bare(fit$ldet)
  )
}

class_answer <- function(value) list(labels = labels_of(value$class), posterior = bare(value$posterior))

# knn.cv has no test rows, and knn1 has no settings.
after_knn <- function(what) {
  force(what)
  function(frame, value, depth) {
    site <- visit(what, depth)
    excuse_tie_breaks(frame$.entry$seed)
    if (is_examined(site)) {
      examine("knn", site, list(
        train = c(design(frame$train), list(y = labels_of(frame$cl))),
        test = design(frame$test %||% frame$train),
        settings = list(k = frame$k %||% 1, l = frame$l %||% 0, use_all = isTRUE(as.logical(frame$use.all))),
        named = if (what != "knn.cv") name_of_argument("test", frame), seed = frame$.entry$seed,
        seeded = run$seeded, answer = list(labels = labels_of(value), prob = attr(value, "prob"))
      ))
    }
  }
}

after_mvrnorm <- function(frame, value, depth) {
  site <- visit("mvrnorm", depth)
  if (is_examined(site)) {
    examine("draw", site, list(
      n = frame$n, mu = bare(drop(frame$mu)), sigma = bare(as.matrix(frame$Sigma)),
      empirical = as.logical(frame$empirical), seed = frame$.entry$seed,
      answer = list(draws = bare(value), seed = current_seed())
    ))
  }
}

after_scale <- function(frame, value, depth) {
  # lda and qda centre their data with scale(), but never divide.
  if (!is.null(attr(value, "scaled:scale")) && run$scalings_left > 0L) {
    run$scalings_left <- run$scalings_left - 1L
    unobserved(emit(
      "scaling",
      centre = bare(attr(value, "scaled:center")), spread = bare(attr(value, "scaled:scale")),
      rows = nrow(value), first_rows = bare(value[seq_len(min(nrow(value), 5L)), , drop = FALSE])
    ))
  }
}

after_anova <- function(frame, value, depth) {
  site <- visit("anova", depth)
  if (is_examined(site)) {
    examine("anova", site, {
      fits <- if (inherits(frame$object, "lm")) eval(quote(list(object, ...)), frame) else frame$.entry
      list(fits = lapply(unname(Filter(function(fit) inherits(fit, "lm"), fits)), function(fit) {
        y <- if (inherits(fit, "glm")) fit$y else fit$fitted.values + fit$residuals
        list(response = deparse1(fit$terms[[2L]]), y = bare(y))
      }))
    })
  }
}
