# Fits: which are sent, how they are recognised later, and what the rules need to know of scale and anova.

sent_fits <- utils::hashtab()
latest_fits <- new.env()

# A fitted object is recognised by its numbers, so nothing need be attached to it.
fit_key <- function(object) {
  parts <- if (is.list(object)) unclass(object) else list()
  numbers <- parts[vapply(parts, is.double, NA)]
  if (!length(numbers)) {
    return(if (is.list(object)) rapply(parts, identity, c("numeric", "matrix", "table"), how = "unlist") else object)
  }
  lapply(numbers, function(part) .subset(part, seq_len(if (length(part) > 256L) 8L else length(part))))
}

next_fit_id <- function() run$fits <- run$fits + 1L

# `objects` are the fit and any part of it that answers for it. `describe` stays a promise unless this fit is examined,
# now or when it predicts.
record_fit <- function(site, objects, describe) {
  send <- function() {
    site$send_latest <- NULL
    examine("fit", site, {
      facts <- describe
      if (!is.null(facts)) {
        next_fit_id()
        for (object in objects) utils::sethash(sent_fits, fit_key(object), run$fits)
        c(list(id = run$fits), facts)
      }
    })
  }
  if (is_examined(site)) {
    send()
  } else {
    site$latest <- objects
    site$send_latest <- send
    latest_fits[[site$key]] <- site
  }
}

fit_id <- function(object) {
  key <- fit_key(object)
  for (site in as.list(latest_fits)) {
    is_it <- !is.null(site$send_latest) && any(vapply(site$latest, function(each) identical(fit_key(each), key), NA))
    if (is_it) site$send_latest()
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
