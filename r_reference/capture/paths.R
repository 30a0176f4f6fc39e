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
  ggplot2 = list(ggsave = c(filename = "write", path = "fill")),
  tools = list(md5sum = c(files = "read"), sha256sum = c(files = "read"))
)
CONNECTIONS <- c("file", "gzfile", "bzfile", "xzfile", "zstdfile", "fifo")
FILE_DEVICES <- c(
  "pdf", "png", "jpeg", "bmp", "tiff", "svg", "postscript", "cairo_pdf", "cairo_ps", "xfig", "pictex", "bitmap"
)

# These open files in compiled code.
READING_PACKAGES <- c(
  "readr", "vroom", "readxl", "data.table", "haven", "foreign", "openxlsx", "xlsx", "writexl", "rio", "R.matlab",
  "png", "jpeg", "knitr", "arrow"
)
PARSING_PACKAGES <- c("readr", "vroom")
READERS <- "^(read|fread$|vroom$|import$|excel_sheets$|include_graphics$)"
WRITERS <- "^(write|fwrite$|vroom_write|export$|saveWorkbook$)"
PATH_ARGUMENTS <- c("input", "file", "path", "filename", "xlsxFile", "data_file", "source", "con", "sink", "target")

redirect_paths <- function() {
  as_saved <- bquote(encoding <- .(uncompiled)(.(saved_encoding), environment(), description))
  attach_probe("base", "file", before = as_saved)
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
    use <- if (!grepl(READERS, name)) "write" else if (package %in% PARSING_PACKAGES) "parse" else "read"
    if (length(arguments)) redirect(package, name, structure(rep(use, length(arguments)), names = arguments))
  }
}

# Arguments in `...` cannot be changed, so there R's own function is called with the others.
redirect <- function(package, name, uses) {
  original <- get0(name, asNamespace(package), inherits = FALSE)
  steps <- lapply(intersect(names(uses), names(formals(original %||% function() NULL))), function(argument) {
    path <- as.name(argument)
    given <- if (argument == "...") quote(c(...)) else path
    is_another <- bquote(!is.null(.meant <- .(uncompiled)(.(meant_paths), .(given), .(uses[[argument]]))))
    if (argument == "...") {
      return(bquote(if (.(is_another)) return(.(original)(.meant))))
    }
    bquote(if (!missing(.(path)) && .(is_another)) .(path) <- .meant)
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

# The script's own code in the arguments runs first, as it would have. Compiling ours anew for each script of a class
# would cost far more than it saves.
uncompiled <- function(work, first, second) {
  force(first)
  force(second)
  jit <- compiler::enableJIT(0L)
  on.exit(compiler::enableJIT(jit))
  work(first, second)
}

# For a call of file(). A caller that is told of Latin-1 converts the text by itself.
saved_encoding <- function(frame, path) {
  is_text <- !run$busy && may_be_path(path) && isTRUE(frame$open %in% c("", "r", "rt"))
  may_differ <- is_text && (!run$is_utf_8 || grepl("[.](r|rmd|qmd|rnw)([.]txt)?$", path, TRUE, useBytes = TRUE))
  if (!may_differ || !identical(frame$encoding, "native.enc")) {
    return(frame$encoding)
  }
  caller <- do.call(parent.frame, list(), envir = frame)
  is_told <- identical(get0("encoding", caller, inherits = FALSE), "latin1")
  (if (!is_told) unobserved(ask("encoding", path))) %||% "native.enc"
}
