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
    unobserved(emit("download", file = basename(destfile), line = current_line()))
    invisible(0L)
  })
  replace_function("base", "url", function(description, open = "", ...) base::file(description, open))
  replace_function("base", "browser", skipped("console-only", "browser"))
  for (name in c("debug", "debugonce")) replace_function("base", name, skipped("console-only", name))
  replace_function("base", "undebug", function(...) invisible())
  replace_function("utils", "recover", skipped("console-only", "recover"))
  replace_function("base", "file.choose", function(...) refuse("console-only", "file.choose()"))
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

INSTALLERS <- c("install_github", "install_version", "install_url", "biocLite", "pkg_install")

# Calls into packages that need not be installed for us to know what they would do.
is_stood_in_for <- function(code) {
  installs <- head_of(code) %in% INSTALLERS || is.call(code) && deparse1(code[[1L]]) == "BiocManager::install"
  if (installs) note("install-skipped", paste0(head_of(code), "()"), run$statement$first)
  installs
}

leave <- function(save = "default", status = 0, ...) {
  if (in_forked_child()) tools::pskill(Sys.getpid(), tools::SIGKILL)
  leaving <- unobserved(list(line = current_line(), status = status, left = 0L))
  if (!is.null(run$document)) {
    run$leaving <- leaving # knitr goes on, so that the statements left can be counted
    invokeRestart("eslparity_leave")
  }
  unobserved({
    emit("quit", line = leaving$line, status = status, left = run$left)
    run$completed <- TRUE
    close_statement()
    finish()
  })
}
