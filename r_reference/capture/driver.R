# Runs a script at R's own top level, so that printing, warnings and frames are Rscript's.
#
# The console holds one line for each statement. That line calls `advance`, which turns the next statement
# into a promise, and then forces the promise.

CONSOLE_LINE <- "{.eslparity_advance(); .eslparity_statement}"

# Always on the search path, just before base, and out of reach of rm(list = ls()).
shelf <- as.environment("Autoloads")

prepare <- function(request, console) {
  list2env(request$settings, run)
  run$pid <- Sys.getpid()
  jit <- compiler::enableJIT(0L)
  on.exit(compiler::enableJIT(jit))
  run$queue <- unlist(lapply(request$chunks, read_chunk), recursive = FALSE)
  run$position <- 0L
  run$chunk_defaults <- list()
  entries <- lapply(run$queue, function(statement) c(CONSOLE_LINE, statement$input, ""))
  writeLines(c(SETUP_LINE, unlist(entries), CONSOLE_LINE), console)

  setwd(run$scratch)
  options(keep.source = FALSE, device = grDevices::pdf)
  mem.maxVSize(run$memory_megabytes)
  if (length(request$params)) assign("params", lapply(request$params, unlist), globalenv())
  start_stream(run$sample_kind)
  attach_probes()
  install_stand_ins()
  addTaskCallback(function(code, value, succeeded, visible) { # runs after each statement that does not fail
    run$last_value <- value
    run$visible <- visible
    run$completed <- TRUE
  })
  shelf$.eslparity_advance <- advance
  shelf$.eslparity_remember <- remember_condition
}

SETUP_LINE <- "globalCallingHandlers(error = .eslparity_remember, warning = .eslparity_remember)"

advance <- function() {
  run$busy <- FALSE # a stack overflow may have cut our own code short
  code <- unobserved(
    {
      close_statement()
      open_statement()
    },
    function(problem) call("stop", paste("eslparity could not run this:", conditionMessage(problem)))
  )
  do.call(delayedAssign, list(".eslparity_statement", code, globalenv(), shelf))
}

NOTHING <- quote(invisible(.Last.value))

open_statement <- function() {
  run$position <- run$position + 1L
  if (run$position > length(run$queue)) finish()
  statement <- run$statement <- run$queue[[run$position]]
  run$error <- run$error_line <- run$warning <- NULL
  run$completed <- run$visible <- FALSE
  run$last_value <- NULL
  run$shortcuts <- list()
  options(error = expression(NULL)) # with any handler, R carries on after an error
  if (statement$number == 1L) run$chunk <- chunk_options(statement)
  if (!statement$number %in% seq_len(statement$of)[run$chunk$eval]) {
    return(NOTHING)
  }
  code <- statement$code
  # A sum of several hundred terms runs, but nests too deeply for us to walk.
  uses <- tryCatch(names_used(code), stackOverflowError = function(problem) all.names(code))
  assigns <- tryCatch(names_assigned(code), stackOverflowError = function(problem) character())
  run$assigned <- union(run$assigned, assigns)
  run$statement$uses <- uses
  emit(
    "statement",
    line = statement$first, last = statement$last, uses = uses, assigns = as.character(assigns),
    may_fail = isTRUE(run$chunk$error), inline = isTRUE(run$chunk$inline)
  )
  if (!is.null(statement$syntax_error)) {
    emit("syntax_error", line = statement$first, last = statement$last, message = statement$syntax_error)
    return(NOTHING)
  }
  if (sets_chunk_defaults(code) || is_stood_in_for(code)) {
    return(NOTHING)
  }
  code <- follow_statement(code, statement, uses, assigns)
  if (head_of(code) %in% c(LOOPS, "if", "{") && any(LOOPS %in% all.names(code))) {
    # The JIT would compile the loop anyway, but would drop the lines of its body.
    braced <- structure(call("{", code), srcref = list(statement$span, statement$span))
    return(compiler::compile(braced, globalenv(), list(suppressAll = TRUE)))
  }
  if (isTRUE(run$chunk$inline)) call("invisible", code) else code
}

close_statement <- function() {
  if (is.null(run$statement)) {
    return()
  }
  if (!run$completed) report_failure()
  send_counts()
  finish_following(run$completed, run$last_value, run$visible || isTRUE(run$chunk$inline))
  if (!any(c("library", "require") %in% run$statement$uses)) report_unseeded_draws()
  expect_current_seed()
}

finish <- function() {
  flush(stdout())
  emit("end")
  Sys.sleep(Inf) # Python ends the process
}

chunk_options <- function(statement) {
  written <- lapply(statement$options, function(text) {
    tryCatch(as.list(str2lang(sprintf("alist(%s)", text)))[-1L], error = function(problem) NULL)
  })
  chosen <- list(eval = TRUE)
  for (given in c(list(run$chunk_defaults), written)) {
    for (name in intersect(names(given), c("eval", "error", "inline"))) {
      chosen[[name]] <- tryCatch(eval(given[[name]], globalenv()), error = function(problem) chosen[[name]])
    }
  }
  chosen
}

# The set-up chunk of nearly every R Markdown file. It speaks to knitr, whose part we play.
sets_chunk_defaults <- function(code) {
  setter <- if (is.call(code)) deparse1(code[[1L]]) else ""
  if (grepl("^(knitr::)?opts_chunk\\$set$", setter)) {
    run$chunk_defaults <- utils::modifyList(run$chunk_defaults, as.list(code)[-1L])
  }
  grepl("^(knitr::)?opts_(chunk|knit)\\$set$", setter)
}

# Sees the conditions that the script does not handle itself. The stack may be nearly full, so it does little.
remember_condition <- function(condition) {
  if (run$busy) {
    return()
  }
  if (inherits(condition, "error")) {
    run$error <- condition
    if (!inherits(condition, "stackOverflowError")) run$error_line <- unobserved(failing_line(sys.nframe()))
    return()
  }
  run$warning <- conditionMessage(condition)
  if (startsWith(run$warning[1L], "there is no package called")) {
    unobserved(emit("absent_package", message = run$warning, line = run$statement$first))
  }
}

report_failure <- function() {
  # An overflow of the C stack reaches no calling handler.
  message <- if (is.null(run$error)) sub("^Error: ", "", geterrmessage()) else conditionMessage(run$error)
  emit(
    "failure",
    line = run$error_line %||% run$statement$first, message = paste(message, collapse = " "),
    warning = run$warning, stand_in = run$error[["stand_in"]]
  )
}
