# Which step a variable stands for. No promise is forced here that could draw, print or fail.
#
# A `frame` is what we know of one environment: the latest step of each variable, the turn that is under way in it
# and, for a function, the code of its arguments and the scope of its caller.

frames <- utils::hashtab("address")

open_frame <- function(env, ...) {
  frame <- list2env(list(steps = new.env(), ...))
  utils::sethash(frames, env, frame)
  frame
}

script_frame <- open_frame(globalenv())
elsewhere <- list(steps = new.env()) # packages' data, and what is attached

home_of <- function(name, env) {
  while (!identical(env, emptyenv()) && !exists(name, env, inherits = FALSE)) env <- parent.env(env)
  env
}

remember_variable <- function(name, home, step) {
  assign(name, step, (lookup(frames, home) %||% elsewhere)$steps)
  step
}

replay_name <- function(name, scope) {
  if (!is.null(scope$bound[[name]])) {
    return(scope$bound[[name]])
  }
  if (name %in% names(scope$data$value)) {
    return(add_step("$", scope$turn$first, scope$data$value[[name]], list(scope$data), name))
  }
  home <- home_of(name, scope$env)
  frame <- lookup(frames, home) %||% elsewhere
  known <- frame$steps[[name]]
  is_argument <- !is.null(frame$caller) && name %in% names(frame$arguments)
  if (is_argument && (is.null(known) || identical(known, frame$passed[[name]]))) {
    return(replay_argument(name, frame, home, scope))
  }
  value <- value_of(name, home, frame)
  if (!is.null(known) && identical(known$value, value)) {
    return(known)
  }
  step <- add_step(if (is.null(known)) "name" else "unseen", scope$turn$first, value, list(known), name)
  remember_variable(name, home, step)
}

# An argument is what the caller wrote, in the caller's scope.
replay_argument <- function(name, frame, home, scope) {
  if (is.null(frame$passed[[name]])) {
    where <- if (frame$defaulted[[name]]) list(env = home, turn = scope$turn) else frame$caller
    frame$passed[[name]] <- replay(frame$arguments[[name]], where)
  }
  frame$passed[[name]]
}

value_of <- function(name, home, frame) {
  if (identical(home, emptyenv()) || startsWith(name, "..") || runs_code(name, home)) {
    return(UNKNOWN)
  }
  is_local <- !nzchar(environmentName(home))
  promised <- if (is_local) do.call(substitute, list(as.name(name), home))
  if (is.language(promised) && !inherits(promised, "formula") && !is_repeatable(promised, home)) {
    return(UNKNOWN)
  }
  value <- tryCatch(get(name, home, inherits = FALSE), error = function(problem) UNKNOWN)
  if (has_script_methods(value)) UNKNOWN else value
}

# The steps that we already have for the variables of some code.
steps_behind <- function(code, scope) {
  found <- lapply(all.vars(code), function(name) {
    frame <- lookup(frames, home_of(name, scope$env))
    scope$bound[[name]] %||% frame$steps[[name]] %||% frame$passed[[name]]
  })
  found[lengths(found) > 0L]
}

# A loop that was not followed to its end has changed these behind our back.
# What it sets under a condition, as when it counts errors, also comes from the sites in `deciding`.
catch_up <- function(assigned, used, turn, deciding) {
  inputs <- Filter(length, mget(used, script_frame$steps, ifnotfound = list(NULL)))
  for (name in assigned) {
    value <- peek(name, globalenv())
    known <- script_frame$steps[[name]]
    is_decided <- is.atomic(value) && name %in% names(deciding)
    if (!is_unknown(value) && (is_decided || !identical(known$value, value))) {
      earlier <- c(list(known), unname(inputs), lapply(deciding[[name]], `[[`, "step"))
      step <- add_step("unseen", turn$first, value, earlier, name, drew = draws_of(turn))
      remember_variable(name, globalenv(), step)
    }
  }
  if ("rm" %in% used) {
    rm(list = setdiff(names(script_frame$steps), names(globalenv())), envir = script_frame$steps)
  }
}
