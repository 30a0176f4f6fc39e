# R's side of every check. A method named m is answered by answer_m, with the case's inputs as arguments.

answer <- function(method, inputs) {
  RNGkind("default", "default", "default")
  if (capabilities("ICU")) icuSetCollate(locale = "en_US") # the order of levels must not depend on the machine
  tryCatch(
    suppressWarnings(do.call(paste0("answer_", method), inputs, quote = TRUE)),
    refusal = function(problem) list(refusal = conditionMessage(problem))
  )
}

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x # base R has it only from 4.4

# An error inside this is R's answer to the case. Any other error is a fault in these files.
refusing <- function(attempt) {
  tryCatch(attempt, error = function(problem) stop(errorCondition(conditionMessage(problem), class = "refusal")))
}

# The value, and which of the phrases occurred in a warning on the way.
noting_warnings <- function(attempt, phrases) {
  heard <- character()
  value <- withCallingHandlers(attempt, warning = function(w) heard <<- c(heard, conditionMessage(w)))
  list(value = value, warned = vapply(phrases, function(phrase) any(grepl(phrase, heard, fixed = TRUE)), NA))
}

# Columns x1, x2, ..., and the offset as the column shift.
as_frame <- function(x, offset = NULL) {
  frame <- stats::setNames(as.data.frame(x), sprintf("x%d", seq_len(ncol(x))))
  frame$shift <- offset
  frame
}

# Values go into the call as they are, since lm and glm look up weights in the formula's environment.
fit_to_arrays <- function(fitter, x, y, offset, intercept, options) {
  frame <- as_frame(x, offset)
  terms <- c("1", sub("^shift$", "offset(shift)", names(frame)))
  frame$y <- if (is.character(y)) factor(y) else y
  do.call(fitter, c(list(reformulate(terms, "y", intercept), data = frame), options))
}

# Labels are drawn from the stream where they tie, so the next uniform shows that as many draws were taken.
with_stream <- function(seed, quantities) {
  set.seed(if (is.null(seed)) 1 else seed)
  force(quantities)
  if (is.null(seed)) quantities else c(quantities, list(next_uniform = runif(1)))
}

# For a probe's `unsupported`: the first of the named things that applies, if any does.
not_recomputed <- function(things) if (any(things)) paste("eslparity does not recompute", names(which(things))[1L])

examine_prediction <- function(site, frame, value) examine_arguments("predict", site, frame, value)
