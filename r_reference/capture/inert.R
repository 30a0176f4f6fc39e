# What we can look at without running any of the script's code a second time, or ahead of its turn.
#
# Reading an active binding or a delayed assignment runs code, and so does almost any use of a value whose class has
# a method of the script's. Such a value is not followed.

# Besides those that a replay works out anew.
GENERICS_WE_CALL <- c(
  "Ops", "Math", "Summary", "matrixOps", "$", "dimnames", "as.list", "as.data.frame", "is.numeric", "xtfrm", "format",
  "row.names", "mtfrm", "sort", "anyNA", "lengths"
)

inert <- list2env(list(delayed = list(), registered = character(), classes = NULL))

remember_delayed <- function(name, home) {
  if (!run$busy && identical(home, globalenv())) inert$delayed[[name]] <- TRUE
}

runs_code <- function(name, home) {
  exists(name, home, inherits = FALSE) &&
    (bindingIsActive(name, home) || !is.null(inert$delayed[[name]]) && identical(home, globalenv()))
}

peek <- function(name, home) {
  if (runs_code(name, home)) UNKNOWN else get0(name, home, inherits = FALSE, ifnotfound = UNKNOWN)
}

are_inert <- function(names, env) {
  is_inert <- function(name) {
    home <- home_of(name, env)
    !runs_code(name, home) && !(identical(home, globalenv()) && has_script_methods(peek(name, home)))
  }
  all(vapply(names, is_inert, NA))
}

is_repeatable <- function(code, env) is_pure(code) && are_inert(all.vars(code), env)

has_script_methods <- function(value) {
  if (isS4(value)) {
    return(identical(attr(class(value), "package"), ".GlobalEnv"))
  }
  if (is.null(inert$classes)) inert$classes <- classes_with_script_methods()
  if (!length(inert$classes)) {
    return(FALSE)
  }
  has_one <- function(each) any(c(.class2(each), "default") %in% inert$classes)
  has_one(value) || is.list(value) && any(vapply(unclass(value), has_one, NA))
}

# Each statement may define more.
forget_methods <- function() inert$classes <- NULL

classes_with_script_methods <- function() {
  prefixes <- paste0(c(REPEATABLE, GENERICS_WE_CALL), ".")
  classes_in <- function(home, names) {
    names <- names[grepl(".", names, fixed = TRUE, useBytes = TRUE)]
    unlist(lapply(names, function(name) {
      prefix <- prefixes[startsWith(name, prefixes)]
      if (length(prefix) && is_script_function(peek(name, home))) substring(name, nchar(prefix) + 1L)
    }))
  }
  as.character(c(classes_in(globalenv(), names(globalenv())), classes_in(S3_TABLE, inert$registered)))
}

S3_TABLE <- baseenv()$.__S3MethodsTable__.

remember_registered <- function(generic, class, method) {
  if (is_script_function(method)) inert$registered <- c(inert$registered, paste(generic, class, sep = "."))
}
