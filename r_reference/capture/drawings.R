# Captures the straight lines that a script draws once it has a fit, with the points beneath them.

before_new_plot <- function(frame, depth) {
  run$plots <- run$plots + 1L
  run$points <- NULL
}

after_plot_xy <- function(frame, value, depth) {
  if (identical(frame$type, "l")) {
    if (run$fits > 0L) record_line(depth, line_through(frame$xy$x, frame$xy$y))
  } else if (is.null(run$points)) {
    run$points <- frame$xy
  }
}

after_segments <- function(frame, value, depth) {
  if (run$fits > 0L && length(frame$x0) == 1L) {
    record_line(depth, line_through(c(frame$x0, frame$x1), c(frame$y0, frame$y1)))
  }
}

after_abline <- function(frame, value, depth) {
  if (run$fits > 0L && is.null(frame$h)) {
    a <- frame$a
    b <- if (length(a) > 1L && is.null(frame$b)) a[2L] else frame$b
    record_line(depth, if (length(frame$v) == 1L) list(vertical = bare(frame$v)) else sloped(a[1L], b[1L]))
  }
}

after_geom_abline <- function(frame, value, depth) {
  if (run$fits > 0L && is_given("slope", frame) && is_given("intercept", frame)) {
    record_line(depth, sloped(frame$intercept, frame$slope), on_device = FALSE)
  }
}

sloped <- function(intercept, slope) {
  if (is_number(intercept) && is_number(slope)) list(intercept = bare(intercept), slope = bare(slope))
}

line_through <- function(x, y) {
  if (length(x) != length(y) || !all(is.finite(c(x, y)))) {
    return(NULL)
  }
  ends <- c(which.min(x), which.max(x))
  slope <- diff(y[ends]) / diff(x[ends])
  intercept <- y[ends[1L]] - slope * x[ends[1L]]
  if (isTRUE(all(abs(intercept + slope * x - y) <= 1e-9 * max(abs(y))))) sloped(intercept, slope)
}

record_line <- function(depth, line, on_device = TRUE) {
  site <- visit("line", depth)
  if (is_examined(site)) {
    examine("line", site, {
      on_log_axes <- on_device && (graphics::par("xlog") || graphics::par("ylog"))
      points <- if (on_device) run$points
      shown <- seq_len(min(length(points$x), 2000L))
      if (!is.null(line) && !on_log_axes) {
        c(line, list(plot = run$plots, x = bare(points$x[shown]), y = bare(points$y[shown])))
      }
    })
  }
}

is_number <- function(x) length(x) == 1L && is.numeric(x) && !is.object(x) && is.finite(x)
