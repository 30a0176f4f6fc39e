# Paths that led somewhere on the author's machine. Python knows the submitted files, so it is asked.

READING_PACKAGES <- c(
  "readr", "vroom", "readxl", "data.table", "haven", "foreign", "openxlsx", "xlsx", "writexl", "rio", "R.matlab",
  "png", "jpeg", "ggplot2", "knitr"
)
READERS <- "^(read|fread$|vroom$|import$|excel_sheets$|include_graphics$)"
WRITERS <- "^(write|fwrite$|export$|ggsave$)"
PATH_ARGUMENTS <- c("input", "file", "path", "filename", "xlsxFile", "data_file", "source", "con")
FILE_DEVICES <- c("pdf", "png", "jpeg", "bmp", "tiff", "svg", "postscript", "cairo_pdf")

redirect_paths <- function() {
  for (name in c("file", "gzfile", "bzfile", "xzfile")) redirect("base", name, "description", quote(open))
  redirect("base", "unz", "description", "r")
  redirect("utils", "unzip", "zipfile", "r")
  for (name in c("list.files", "dir")) redirect("base", name, "path", "folder")
  for (name in FILE_DEVICES) redirect("grDevices", name, names(formals(asNamespace("grDevices")[[name]]))[1L], "w")
  replace_function("base", "setwd", stay_in_scratch(setwd))
  replace_function("base", "file.exists", exists_here(file.exists))
  lapply(READING_PACKAGES, function(package) when_loaded(package, function() redirect_package(package)))
}

redirect_package <- function(package) {
  for (name in grep(paste0(READERS, "|", WRITERS), getNamespaceExports(package), value = TRUE)) {
    work <- asNamespace(package)[[name]]
    argument <- if (typeof(work) == "closure") intersect(names(formals(work)), PATH_ARGUMENTS)[1L]
    if (isTRUE(!is.na(argument))) redirect(package, name, argument, if (grepl(READERS, name)) "r" else "w")
  }
}

redirect <- function(package, name, argument, mode) {
  path <- as.name(argument)
  attach_probe(package, name, before = bquote(
    if (!missing(.(path)) && !is.null(.meant <- .(meant_path)(.(path), .(mode)))) .(path) <- .meant
  ))
}

# NULL if the path is to stay as it is. `mode` is a connection's, or "folder".
meant_path <- function(path, mode) {
  if (run$busy || !may_be_path(path) || !is.character(mode)) {
    return(NULL)
  }
  if (grepl("^[wa]", mode[1L])) {
    lost <- !dir.exists(dirname(path)) || startsWith(path, "~")
    return(if (lost) only_meaning("write", path))
  }
  if (is_there(path) || is_rs_own(path)) {
    return(NULL)
  }
  meant <- only_meaning(if (identical(mode, "folder")) mode else "read", path)
  if (is.null(meant) && grepl("^(https?|ftps?)://", path)) refuse("download-skipped", "Reading from the network")
  meant
}

# R's own, from before they are replaced.
is_there <- file.exists
enter_folder <- setwd

may_be_path <- function(path) {
  is.character(path) && length(path) == 1L && !is.object(path) && !is.na(path) &&
    nchar(path, "bytes") < 1000L && !grepl("^$|^stdin$|^clipboard$|^file:|\n", path, useBytes = TRUE)
}

is_rs_own <- function(path) any(startsWith(path, c(R.home(), .libPaths(), tempdir())))

only_meaning <- function(about, path) {
  meant <- unobserved(ask(about, path))
  shown <- sub(run$mirror, "", path, fixed = TRUE)
  if (length(meant$paths) > 1L && about != "folder") {
    refuse("ambiguous-path", paste(shown, "could mean", paste(meant$shown, collapse = " or ")))
  }
  if (length(meant$paths) != 1L) {
    return(NULL)
  }
  # A file that was only copied late, or a folder that was made for it, is where the script says.
  if (!is_there(path) && (about != "write" || !dir.exists(dirname(path))) || startsWith(path, "~")) {
    unobserved(emit("path", wanted = shown, meant = meant$shown[[1L]], line = locate(sys.nframe())$line))
  }
  meant$paths[[1L]]
}

ask <- function(about, path, ...) {
  in_hex <- function(text) paste(charToRaw(text), collapse = "")
  question <- list(about = about, path = in_hex(path), working = in_hex(getwd() %||% run$scratch), ...)
  if (!in_forked_child()) deliver("question", portable(lapply(question, as.character)))
}

# A script may test for a file of the author's machine before it reads it.
exists_here <- function(original) {
  force(original)
  function(...) {
    found <- original(...)
    if (!run$busy && identical(found, FALSE) && may_be_path(..1) && grepl("^([A-Za-z]:|~/|/Users/)", ..1)) {
      found <- !grepl("/[.]", ..1) && length(unobserved(ask("read", ..1))$paths) > 0L
    }
    found
  }
}

# Any folder means its scratch copy. `~` means the author's home, which is not this one.
stay_in_scratch <- function(change_folder) {
  force(change_folder)
  function(dir) {
    wanted <- tryCatch(dir, error = function(problem) NULL)
    if (may_be_path(wanted) && dir.exists(wanted) && !startsWith(wanted, "~")) {
      wanted <- normalizePath(wanted)
      as_it_is <- is_rs_own(wanted) || in_forked_child() || identical(wanted, getwd())
      return(change_folder(if (as_it_is) wanted else unobserved(ask("enter", wanted))$paths[[1L]]))
    }
    meant <- if (may_be_path(wanted)) only_meaning("folder", wanted)
    if (is.null(meant)) unobserved(note("setwd-ignored", "setwd()"))
    change_folder(meant %||% getwd())
  }
}
