# Lints the files on the command line. Run it through lint_r.py, which finds R.

defined_in <- function(path) {
  assigns <- function(statement) is.call(statement) && identical(statement[[1L]], quote(`<-`))
  targets <- lapply(Filter(assigns, as.list(parse(path, keep.source = FALSE))), `[[`, 2L)
  as.character(Filter(is.name, targets))
}

# The files of r_reference are loaded into one environment, so a name from any of them is not undefined.
shared <- attach(NULL, name = "r_reference")
for (path in list.files("r_reference", "[.]R$", recursive = TRUE, full.names = TRUE)) {
  for (name in defined_in(path)) shared[[name]] <- function(...) NULL
}
shared$deliver <- function(...) NULL # the worker defines it

options(lintr.linter_file = normalizePath(".lintr"))
files <- commandArgs(trailingOnly = TRUE)
found <- 0L
for (path in files) {
  for (lint in lintr::lint(path)) {
    place <- sub(paste0(getwd(), "/"), "", path, fixed = TRUE)
    cat(sprintf("%s:%d:%d %s %s\n", place, lint$line_number, lint$column_number, lint$linter, lint$message))
    found <- found + 1L
  }
}
cat(sprintf("lintr: %d findings in %d files\n", found, length(files)))
quit(status = as.integer(found > 0L))
