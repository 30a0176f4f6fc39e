# Which package has a function or data set that a script could not find.

MISSING_NAME <- "(object|could not find function) ['\"\u2018\u201c]([^'\"\u2019\u201d]+)"

# The installed packages that have it. A variable is looked for among data sets, a function among exports.
providers_for <- function(message) {
  missed <- regmatches(message, regexec(MISSING_NAME, message))[[1L]]
  if (!length(missed) || !grepl("not f(ou|i)nd", message)) {
    return(NULL)
  }
  kind <- if (missed[2L] == "object" && !grepl("mode 'function'", message)) "data" else "functions"
  if (is.null(run$offered[[kind]])) {
    folders <- list.dirs(.libPaths(), recursive = FALSE)
    run$offered[[kind]] <- structure(lapply(folders, names_in, kind), names = basename(folders))
  }
  names(Filter(function(offered) missed[3L] %in% offered, run$offered[[kind]]))
}

# Read from the package's folder, since loading it could change the script's run.
names_in <- function(folder, kind) {
  read <- function(...) if (file.exists(file.path(folder, ...))) readRDS(file.path(folder, ...))
  if (kind == "data") {
    return(unique(c(unlist(read("data", "Rdata.rds")), sub(" .*", "", read("Meta", "data.rds")[, 1L]))))
  }
  namespace <- read("Meta", "nsInfo.rds")
  patterns <- namespace$exportPatterns
  defined <- if (length(patterns)) names(read("R", paste0(basename(folder), ".rdx"))$variables)
  unique(c(namespace$exports, namespace$exportMethods, unlist(lapply(patterns, grep, defined, value = TRUE))))
}
