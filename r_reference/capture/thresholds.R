# Follows log-odds by value, and sees what the script compares them with.
#
# Nothing is attached to the script's objects. We remember the numbers that a binomial fit gave on the link
# scale. While a statement that has to do with such a fit runs, the operators below stand in front of base
# R's for the script's own code, and look at their operands.

links <- new.env()

KEPT_VALUES <- 2e5
KEPT_VECTORS <- 2000L
MISSES <- 25L
LOOKS <- 5000L

remember_link <- function(site, fit, values) {
  family <- fit$family
  if (!is.list(family) || !isTRUE(family$family %in% c("binomial", "quasibinomial") & family$link != "identity")) {
    return()
  }
  memory <- links[[site$key]]
  if (is.null(memory)) memory <- links[[site$key]] <- list2env(list(count = 0L, vectors = list()))
  memory$family <- family
  memory$coef <- fit$coefficients
  keep_values(memory, values)
}

keep_values <- function(memory, values) {
  slots <- max(1L, min(KEPT_VECTORS, KEPT_VALUES %/% max(length(values), 1L)))
  memory$count <- memory$count + 1L
  memory$latest <- memory$vectors[[memory$count %% slots + 1L]] <- as.vector(values)
}

# The memory that holds values of x. One number with all its digits is proof enough.
link_behind <- function(x) {
  if (identical(as.vector(x), run$rounded$values)) {
    return(run$rounded$memory)
  }
  probes <- x[unique(round(seq(length(x), 1L, length.out = min(length(x), 8L))))]
  probes <- probes[is.finite(probes) & probes != round(probes, 6L)]
  memories <- as.list(links)
  for (everything in c(FALSE, TRUE)) {
    pools <- lapply(memories, function(memory) if (everything) unlist(memory$vectors) else memory$latest)
    holder <- function(value) {
      Position(function(pool) any(abs(pool - value) <= 1e-12 * abs(value), na.rm = TRUE), pools)
    }
    found <- vapply(probes, holder, 0L)
    if (!all(is.na(found))) {
      # After abs(), some of the values are the negatives of log-odds.
      folded <- !all(is.na(vapply(-probes[is.na(found)], holder, 0L)))
      return(if (!folded) memories[[found[!is.na(found)][1L]]])
    }
  }
}

# Notes that x is cut at `thresholds`, if it holds log-odds. A call that keeps missing is left alone.
look <- function(x, thresholds, how, depth) {
  call <- sys.call(depth)
  looks <- lookup(run$looks, call, 0L)
  if (looks >= LOOKS) {
    return()
  }
  unobserved({
    x <- unlist(x, use.names = FALSE)
    memory <- link_behind(x)
    if (is.null(memory) && identical(as.double(thresholds), 0)) {
      x <- x + 0.5
      thresholds <- 0.5
      memory <- link_behind(x)
    }
    utils::sethash(run$looks, call, looks + if (is.null(memory)) LOOKS %/% MISSES else 1L)
    if (!is.null(memory) && !"abs" %in% vapply(parts_of(call), head_of, "")) {
      for (threshold in thresholds) count_cut(x, threshold, memory$family, how, locate(depth)$line)
    }
  })
}

count_cut <- function(x, threshold, family, how, line) {
  is_probability <- threshold > 0 && threshold < 1
  # Cuts outside (0, 1) only show that the line knows its scale, so one entry serves each side.
  key <- paste(line, if (is_probability) threshold else sign(threshold - 0.5) + (threshold %in% 0:1) / 2)
  cut <- run$cuts[[key]]
  if (is.null(cut)) {
    if (length(run$cuts) > 200L && is_probability) {
      return()
    }
    cut <- list(line = line, threshold = threshold, how = how, link = family$link, labels = 0, changed = 0)
  }
  if (is_probability) {
    cut$right <- family$linkfun(threshold)
    cut$labels <- cut$labels + sum(!is.na(x))
    cut$changed <- cut$changed + sum((x > threshold) != (x > cut$right), na.rm = TRUE)
  }
  run$cuts[[key]] <- cut
}

finish_following <- function(completed, value, shown) {
  for (cut in run$cuts) do.call(emit, c("cut", cut))
  run$cuts <- list()
  utils::clrhash(run$looks)
}

may_be_log_odds <- function(x) {
  if (is.object(x)) {
    return(is.data.frame(x) && length(x) == 1L && is.double(x[[1L]]))
  }
  is.double(x) && (length(x) > 1L || is_number(x) && x != round(x, 6L))
}

is_number <- function(x) length(x) == 1L && is.numeric(x) && !is.object(x) && is.finite(x)

look_at_comparison <- function(left, right, depth) {
  if (!length(links)) {
    return()
  }
  if (is_number(right) && may_be_log_odds(left)) look(left, right[[1L]], "compare", depth)
  if (is_number(left) && may_be_log_odds(right)) look(right, left[[1L]], "compare", depth)
}

look_at_rounding <- function(x, value, digits = 0, ..., depth) {
  if (!is.double(x) || !may_be_log_odds(x) || !is_number(digits)) {
    return()
  }
  if (digits == 0) {
    if (!is_only_shown(run$statement$code)) look(x, 0.5, "round", depth)
  } else if (length(x) > 1L) {
    memory <- unobserved(link_behind(x))
    if (!is.null(memory)) run$rounded <- list(values = as.vector(value), memory = memory)
  }
}

# `round(score)` or `table(round(score))` on its own line labels nothing.
is_only_shown <- function(code) {
  viewers <- c("print", "head", "tail", "table", "summary", "hist", "range", "sort", "unique", "barplot")
  head_of(code) == "round" ||
    head_of(code) %in% viewers && (length(code) == 2L || head_of(code) != "table") && is_only_shown(code[[2L]])
}

# X %*% coef(fit) is log-odds too.
look_at_product <- function(left, right, value) {
  for (memory in as.list(links)) {
    coef <- as.vector(memory$coef)
    is_coef <- function(side) length(side) == length(coef) && identical(as.vector(side), coef)
    if (is.double(value) && (is_coef(right) || is_coef(left))) keep_values(memory, value)
  }
}

attach_value_probes <- function() {
  attach_probe("base", "cut.default", before = on_entry(before_cut, "x", "breaks"))
  attach_probe("base", "findInterval", before = on_entry(before_find_interval, "vec", "x"))
  attach_probe("graphics", "contour.default", after = after_contour)
}

before_cut <- function(frame, depth) look_at_breaks(frame$x, frame$breaks, 2L, depth)

before_find_interval <- function(frame, depth) look_at_breaks(frame$x, frame$vec, 1L, depth)

after_contour <- function(frame, value, depth) {
  if (run$watching && is.double(frame$z)) look(frame$z, frame$levels, "compare", depth)
}

look_at_breaks <- function(x, breaks, fewest, depth) {
  if (run$watching && is.double(x) && is.numeric(breaks) && length(breaks) >= fewest && !anyNA(breaks)) {
    breaks <- sort(breaks)
    look(x, if (length(breaks) == 3L) breaks[2L] else breaks[is.finite(breaks)], "cut", depth)
  }
}

# The operators live below the global environment, so that they dispatch to the script's own methods.
make_watchers <- function() {
  home <- list2env(list(run = run), parent = globalenv())
  for (name in c("look_at_comparison", "look_at_rounding", "look_at_product")) home[[name]] <- get(name)
  watcher <- function(name, definition) {
    environment(definition) <- list2env(structure(list(get(name, baseenv())), names = name), parent = home)
    definition
  }
  compare <- function(name) {
    definition <- function(e1, e2) {
      list(e1, e2) # in R's order, for either may draw at random
      if (!run$busy) look_at_comparison(e1, e2, sys.nframe())
      NULL
    }
    body(definition)[[4L]] <- call(name, quote(e1), quote(e2))
    watcher(name, definition)
  }
  c(
    sapply(c(">", ">=", "<", "<="), compare),
    round = watcher("round", function(x, ...) {
      value <- round(x, ...)
      if (!run$busy) look_at_rounding(x, value, ..., depth = sys.nframe())
      value
    }),
    sign = watcher("sign", function(x) {
      if (!run$busy) look_at_comparison(x, 0, sys.nframe())
      sign(x)
    }),
    "%*%" = watcher("%*%", function(x, y) {
      value <- x %*% y
      if (!run$busy) look_at_product(x, y, value)
      value
    })
  )
}

# A loop that has nothing to do with a glm runs on base R's operators, at full speed.
follow_statement <- function(code, statement, uses, assigns) {
  linked <- any(uses %in% run$linked_names)
  if (linked) run$linked_names <- union(run$linked_names, assigns)
  repeats <- any(uses %in% c(LOOPS, "sapply", "lapply", "vapply", "apply", "replicate", "mapply", "Map"))
  run$watching <- linked || length(links) > 0L && !repeats
  if (is.null(run$watchers)) run$watchers <- make_watchers()
  rm(list = intersect(names(run$watchers), names(shelf)), envir = shelf)
  if (run$watching) list2env(run$watchers, shelf)
  code
}
