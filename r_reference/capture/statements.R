# Cuts a chunk of code into statements, and says which names each one uses and assigns.

LOOPS <- c("for", "while", "repeat")

# A syntax error becomes the chunk's last statement, so that what precedes it still runs.
read_chunk <- function(chunk) {
  lines <- c(character(chunk$first_line - 1), unlist(chunk$lines))
  typed <- console_input(lines)
  lines[unlist(typed)] <- ""
  parsed <- parse_lines(lines)
  broken <- NULL
  if (inherits(parsed, "error")) {
    message <- conditionMessage(parsed)
    reported <- as.integer(regmatches(message, regexec(":([0-9]+):[0-9]+", message))[[1L]][2L])
    failing <- min(reported, length(lines), na.rm = TRUE)
    sound <- failing - 1L
    while (inherits(parsed <- parse_lines(lines[seq_len(sound)]), "error")) sound <- sound - 1L
    unfinished <- grepl("end of input|INCOMPLETE_STRING", message)
    line <- if (unfinished) sound + 1L else failing
    broken <- list(list(first = line, last = max(line, which(nzchar(lines))), syntax_error = message))
  }
  index_calls(parsed)
  statements <- lapply(seq_along(parsed), function(i) {
    span <- attr(parsed, "srcref")[[i]]
    input <- unlist(chunk$lines)[typed[[as.character(span[3L])]] - chunk$first_line + 1]
    list(code = without_source(parsed[[i]]), span = span, first = span[1L], last = span[3L], input = input)
  })
  lapply(c(statements, broken), c, may_fail = isTRUE(chunk$may_fail))
}

parse_lines <- function(lines) {
  if (!length(lines)) lines <- ""
  tryCatch(
    parse(text = lines, srcfile = srcfilecopy("script", lines), keep.source = TRUE, encoding = "UTF-8"),
    error = identity
  )
}

# After a bare scan(), Rscript reads the script's next lines as data, up to a blank one.
console_input <- function(lines) {
  readers <- grep("^[^#]*\\bscan\\(\\s*((what\\s*=|,).*)?\\)\\s*(#.*)?$", lines)
  readers <- readers[!grepl("file|text", lines[readers])]
  blanks <- c(which(!nzchar(trimws(lines))), length(lines) + 1L)
  typed <- lapply(readers, function(line) line + seq_len(min(blanks[blanks > line]) - line - 1L))
  structure(typed, names = readers)
}

# Under Rscript a function does not remember its text.
without_source <- function(code) {
  if (!is.call(code) || !"function" %in% all.names(code)) {
    return(code)
  }
  if (head_of(code) == "function") code[4L] <- list(NULL)
  for (i in seq_along(code)) {
    if (is.call(code[[i]])) code[[i]] <- without_source(code[[i]])
  }
  code
}

# The variables that code mentions: `d$x` mentions d and not x.
variables_in <- function(code) {
  if (is.name(code)) {
    return(as.character(code))
  }
  if (!is.call(code) || head_of(code) %in% c("::", ":::")) {
    return(character())
  }
  parts <- if (head_of(code) %in% c("$", "@")) list(code[[2L]]) else parts_of(code)
  unique(as.character(unlist(lapply(parts, variables_in))))
}

names_assigned <- function(code) {
  if (!is.call(code) || head_of(code) %in% c("function", "~", "quote")) {
    return(character())
  }
  target <- if (head_of(code) %in% c("<-", "=", "<<-", "for")) code[[2L]]
  while (is.call(target) && length(target) > 1L) target <- target[[2L]]
  inner <- unlist(lapply(parts_of(code), names_assigned))
  unique(c(if (is.name(target) || is.character(target)) as.character(target), inner))
}

# The names that code reads before it assigns them, called or not.
names_read <- function(code, bound = character()) {
  read <- character()
  walk <- function(code) {
    if (is.name(code) && !as.character(code) %in% bound) read <<- c(read, as.character(code))
    if (!is.call(code)) {
      return()
    }
    head <- head_of(code)
    if (head == "~") {
      read <<- c(read, setdiff(all.names(code), bound)) # a long formula nests too deeply to walk
    } else if (head == "function") {
      read <<- c(read, names_read(code[[3L]], c(bound, names(code[[2L]]))))
    } else if (head %in% c("<-", "=", "for") && is.name(code[[2L]])) {
      walk(code[[3L]])
      bound <<- c(bound, as.character(code[[2L]]))
      if (head == "for") lapply(list(code[[1L]], code[[4L]]), walk)
    } else {
      lapply(if (head %in% c("$", "@")) list(code[[2L]]) else c(code[[1L]], parts_of(code)), walk)
    }
  }
  walk(code)
  unique(read)
}

# The names that a statement reads, with those in the bodies of the script's functions that it reaches.
names_used <- function(code) {
  if (head_of(code) %in% c("<-", "=") && head_of(code[[3L]]) == "function") {
    return(character())
  }
  used <- waiting <- names_read(code)
  while (length(waiting)) {
    reached <- lapply(waiting, function(name) {
      work <- script_function(name)
      if (!is.null(work)) names_read(body(work), names(formals(work)))
    })
    waiting <- setdiff(unlist(reached), used)
    used <- c(used, waiting)
  }
  used
}

# The script's own function of that name. No promise or active binding is touched to find out.
script_function <- function(name) {
  if (!name %in% run$assigned) {
    return(NULL)
  }
  value <- peek(name, globalenv())
  if (typeof(value) == "closure" && !isNamespace(environment(value))) value
}
