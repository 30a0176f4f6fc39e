# What a script may do at a console but not in an unattended run: open a window, install, download.

install_stand_ins <- function() {
  skipped <- function(code, name) {
    force(code)
    force(name)
    function(...) invisible(skip(code, name))
  }
  for (name in c("fix", "View", "?", "help", "help.search", "??", "data.entry", "browseURL", "vignette")) {
    replace_function("utils", name, skipped("console-only", name))
  }
  for (name in c("install.packages", "update.packages", "remove.packages", "chooseCRANmirror")) {
    replace_function("utils", name, skipped("install-skipped", name))
  }
  replace_function("utils", "edit", function(name = NULL, ...) {
    skip("console-only", "edit")
    invisible(name)
  })
  replace_function("utils", "download.file", function(url, destfile, ...) {
    unobserved(emit("download", file = basename(destfile), line = locate(sys.nframe())$line))
    invisible(0L)
  })
  replace_function("base", "url", function(...) refuse("download-skipped", "Reading from the network"))
  attach_probe("base", "file", before = bquote(.(refuse_address)(description)))
  replace_function("base", "file.choose", function(...) refuse("console-only", "file.choose()"))
  replace_function("base", "setwd", stay_in_scratch(setwd))
  for (name in c("q", "quit")) replace_function("base", name, leave)
  for (name in c("windows", "win.graph", "quartz", "X11", "x11")) {
    replace_function("grDevices", name, function(...) grDevices::pdf(NULL))
  }
}

skip <- function(code, name) {
  unobserved(note(code, if (startsWith(name, "?")) name else paste0(name, "()")))
}

# For a call whose value the script needs. The statement fails, and Python knows why.
refuse <- function(code, what) stop(errorCondition(what, stand_in = code))

refuse_address <- function(description) {
  if (is.character(description) && any(grepl("^(https?|ftps?)://", description))) {
    refuse("download-skipped", "Reading from the network")
  }
}

INSTALLERS <- c("install_github", "install_version", "install_url", "biocLite", "pkg_install")

# Calls into packages that need not be installed for us to know what they would do.
is_stood_in_for <- function(code) {
  installs <- head_of(code) %in% INSTALLERS || is.call(code) && deparse1(code[[1L]]) == "BiocManager::install"
  if (installs) note("install-skipped", paste0(head_of(code), "()"), run$statement$first)
  installs
}

# The script's own folder means its scratch copy. `~` means the author's home, which is not this one.
stay_in_scratch <- function(change_folder) {
  force(change_folder)
  function(dir) {
    wanted <- tryCatch(dir, error = function(problem) NULL)
    if (!is.character(wanted) || length(wanted) != 1L || !dir.exists(wanted) || startsWith(wanted, "~")) {
      unobserved(note("setwd-ignored", "setwd()"))
      return(invisible(getwd()))
    }
    wanted <- paste0(normalizePath(wanted), "/")
    if (startsWith(wanted, paste0(run$original, "/")) && !startsWith(wanted, paste0(run$worker, "/"))) {
      wanted <- paste0(run$scratch, substring(wanted, nchar(run$original) + 1L))
      dir.create(wanted, showWarnings = FALSE, recursive = TRUE)
    }
    change_folder(wanted)
  }
}

leave <- function(save = "default", status = 0, ...) {
  if (in_forked_child()) tools::pskill(Sys.getpid(), tools::SIGKILL)
  unobserved({
    emit("quit", line = locate(sys.nframe())$line, status = status, left = length(run$queue) - run$position)
    run$completed <- TRUE
    close_statement()
    finish()
  })
}
