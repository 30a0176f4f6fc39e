# Which arguments of R's functions hold paths, and what each function does to them. meanings.R takes it from there.

PATH_USES <- list(
  base = list(
    unz = c(description = "read"), readRenviron = c(path = "read"), dyn.load = c(x = "read"),
    list.files = c(path = "list"), dir = c(path = "list"), list.dirs = c(path = "list"),
    file.copy = c(from = "copy", to = "write"), file.append = c(file1 = "write", file2 = "read"),
    file.create = c(... = "write"), dir.create = c(path = "create"), file.rename = c(from = "change", to = "write"),
    file.remove = c(... = "change"), unlink = c(x = "unlink"), Sys.chmod = c(paths = "change"),
    Sys.setFileTime = c(path = "change"), file.link = c(from = "change", to = "write"),
    file.symlink = c(from = "change", to = "write"),
    file.exists = c(... = "test"), dir.exists = c(paths = "look"), file.info = c(... = "look"),
    file.access = c(names = "look"), normalizePath = c(path = "look"), path.expand = c(path = "look"),
    Sys.glob = c(paths = "glob")
  ),
  utils = list(
    unzip = c(zipfile = "read", exdir = "create"), untar = c(tarfile = "read", exdir = "create"),
    zip = c(zipfile = "write", files = "copy"), tar = c(tarfile = "write", files = "copy"),
    Rprof = c(filename = "write"), Rprofmem = c(filename = "write")
  ),
  tools = list(md5sum = c(files = "read"), sha256sum = c(files = "read"))
)
CONNECTIONS <- c("file", "gzfile", "bzfile", "xzfile", "zstdfile", "fifo")
FILE_DEVICES <- c(
  "pdf", "png", "jpeg", "bmp", "tiff", "svg", "postscript", "cairo_pdf", "cairo_ps", "xfig", "pictex", "bitmap"
)

# These open files in compiled code.
READING_PACKAGES <- c(
  "readr", "vroom", "readxl", "data.table", "haven", "foreign", "openxlsx", "xlsx", "writexl", "rio", "R.matlab",
  "png", "jpeg", "ggplot2", "knitr", "arrow"
)
READERS <- "^(read|fread$|vroom$|import$|excel_sheets$|include_graphics$)"
WRITERS <- "^(write|fwrite$|vroom_write|export$|ggsave$|saveWorkbook$)"
PATH_ARGUMENTS <- c("input", "file", "path", "filename", "xlsxFile", "data_file", "source", "con", "sink", "target")

redirect_paths <- function() {
  attach_probe("base", "file", before = bquote(
    if (identical(encoding, "native.enc")) encoding <- .(saved_encoding)(description, open, parent.frame())
  ))
  for (name in CONNECTIONS) redirect("base", name, list(description = bquote(.(use_of_mode)(open))))
  for (name in FILE_DEVICES) redirect("grDevices", name, c(file = "write", filename = "write"))
  replace_function("base", "setwd", stay_in_scratch)
  lapply(names(PATH_USES), function(package) {
    when_loaded(package, function() Map(redirect, package, names(PATH_USES[[package]]), PATH_USES[[package]]))
  })
  lapply(READING_PACKAGES, function(package) when_loaded(package, function() redirect_package(package)))
}

redirect_package <- function(package) {
  for (name in grep(paste0(READERS, "|", WRITERS), getNamespaceExports(package), value = TRUE)) {
    work <- asNamespace(package)[[name]]
    arguments <- if (typeof(work) == "closure") intersect(names(formals(work)), PATH_ARGUMENTS)
    use <- if (grepl(READERS, name)) "read" else "write"
    if (length(arguments)) redirect(package, name, structure(rep(use, length(arguments)), names = arguments))
  }
}

# Arguments in `...` cannot be changed, so there R's own function is called with the others.
redirect <- function(package, name, uses) {
  original <- get0(name, asNamespace(package), inherits = FALSE)
  steps <- lapply(intersect(names(uses), names(formals(original %||% function() NULL))), function(argument) {
    path <- as.name(argument)
    if (argument == "...") {
      return(bquote(if (!is.null(.meant <- .(meant_paths)(c(...), .(uses[[argument]])))) return(.(original)(.meant))))
    }
    bquote(if (!missing(.(path)) && !is.null(.meant <- .(meant_paths)(.(path), .(uses[[argument]])))) .(path) <- .meant)
  })
  if (length(steps)) attach_probe(package, name, before = as.call(c(quote(`{`), steps)))
}

# A connection that is not opened at once may later be read or written.
use_of_mode <- function(mode) {
  if (!is.character(mode) || grepl("^$|^r.*[+]", mode[1L])) {
    return("open")
  }
  if (grepl("^[wa]", mode[1L])) "write" else "read"
}

# A caller that is told of Latin-1 converts the text by itself.
saved_encoding <- function(path, mode, caller) {
  is_text <- !run$busy && may_be_path(path) && isTRUE(mode %in% c("", "r", "rt"))
  may_differ <- is_text && (!run$is_utf_8 || grepl("[.](r|rmd|qmd|rnw)([.]txt)?$", path, TRUE, useBytes = TRUE))
  if (may_differ && !identical(get0("encoding", caller, inherits = FALSE), "latin1")) {
    return(unobserved(ask("encoding", path)) %||% "native.enc")
  }
  "native.enc"
}
