# Pictures of a script's plots, for a page. The script draws on the devices that it would have had anyway, and
# each finished page is replayed on another.

watch_plots <- function() {
  run$pages <- list()
  run$picture_lines <- integer()
  if (run$most_plots > 0L) {
    dir.create(run$pictures)
    options(device = function(...) {
      grDevices::pdf(...)
      grDevices::dev.control("enable")
    })
    setHook("before.plot.new", function() turn_page(graphics::par("page")))
    setHook("before.grid.newpage", function() turn_page(TRUE))
    attach_probe("grDevices", "dev.off", before = bquote(.(turn_page)(which == grDevices::dev.cur())))
  }
}

turn_page <- function(is_new) {
  if (!run$busy && grDevices::dev.cur() > 1L && !in_forked_child() && is_new) {
    look_at_page()
    unobserved({
      keep_page(as.character(grDevices::dev.cur()))
      grDevices::dev.control("enable") # which also forgets the page
    })
  }
}

# A page belongs to the last statement that drew on it.
look_at_page <- function() {
  if (length(run$picture_lines) < run$most_plots && grDevices::dev.cur() > 1L) {
    unobserved({
      device <- as.character(grDevices::dev.cur())
      plot <- grDevices::recordPlot()
      marks <- sum(vapply(plot[[1L]], is_mark, NA))
      if (marks > (run$pages[[device]]$marks %||% 0L)) {
        run$pages[[device]] <- list(plot = plot, marks = marks, line = run$statement$last, size = grDevices::dev.size())
      }
    })
  }
}

is_mark <- function(step) {
  routine <- step[[2L]][[1L]]
  if (is.list(routine) && is.character(routine$name)) {
    return(!grepl("^(C_par|C_layout|palette2?|C_strWidth|C_strHeight|C_clip)$", routine$name))
  }
  !identical(routine, quote(requireNamespace))
}

keep_page <- function(device) {
  page <- run$pages[[device]]
  run$pages[[device]] <- NULL
  if (is.null(page) || sum(run$picture_lines == page$line) >= run$most_plots / 3L) {
    return()
  }
  current <- grDevices::dev.cur()
  draft <- file.path(run$pictures, "draft.png")
  grDevices::png(draft, page$size[1L], page$size[2L], "in", res = 560 / max(page$size, 7))
  tryCatch(grDevices::replayPlot(page$plot), finally = {
    grDevices::dev.off()
    if (current > 1L) grDevices::dev.set(current)
  })
  run$picture_lines <- c(run$picture_lines, page$line)
  file.rename(draft, file.path(run$pictures, sprintf("%03d-%d.png", length(run$picture_lines), page$line)))
}

keep_plots <- function() for (device in names(run$pages)) unobserved(keep_page(device))
