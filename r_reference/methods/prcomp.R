answer_prcomp <- function(x, new = NULL, scale = FALSE, center = TRUE, rank = NULL) {
  fit <- refusing(prcomp(x, center = center, scale. = scale, rank. = rank))
  c(axis_quantities(fit, nrow(x)), if (!is.null(new)) list(new_scores = spanned_axes(predict(fit, new), fit, nrow(x))))
}

# Centred rows span one dimension fewer than their number. An axis beyond that is arbitrary.
spanned_axes <- function(values, fit, rows) {
  unname(values[, seq_len(min(ncol(values), rows - !isFALSE(fit$center))), drop = FALSE])
}

axis_quantities <- function(fit, rows) {
  c(
    list(sdev = fit$sdev, explained = fit$sdev^2 / sum(fit$sdev^2), rotation = spanned_axes(fit$rotation, fit, rows)),
    if (!is.null(fit[["x"]])) list(scores = spanned_axes(fit$x, fit, rows))
  )
}

describe_axes <- function(frame, value, entry) {
  x <- as.matrix(entry$x)
  is_flag <- function(option) is.logical(option) && length(option) == 1L
  list(
    x = x, settings = list(center = frame$center, scale = frame$scale., rank = ncol(value$rotation)),
    answer = axis_quantities(value, nrow(x)),
    unsupported = not_recomputed(c("a given centre or scale" = !is_flag(frame$center) || !is_flag(frame$scale.)))
  )
}

describe_new_scores <- function(frame, value, entry) {
  # A fit to wide data has as many standard deviations as rows. For any other, the count of rows sets no limit.
  fit <- frame$object
  rows <- if (is.null(fit[["x"]])) length(fit$sdev) + (length(fit$sdev) == nrow(fit$rotation)) else nrow(fit$x)
  list(
    new = if (is_given("newdata", frame)) as.matrix(frame$newdata),
    answer = list(new_scores = spanned_axes(value, fit, rows))
  )
}

probes_prcomp <- list(
  list(
    package = "stats", name = "prcomp.default", as = "prcomp", kind = "fit", method = "prcomp", forces = "x",
    keeps = "x", describe = describe_axes
  ),
  list(package = "stats", name = "predict.prcomp", kind = "prediction", describe = describe_new_scores)
)
