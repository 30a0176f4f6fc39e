evaluate_for_test <- function(text, variables) {
  suppressWarnings(eval(parse(text = text), list2env(variables, parent = globalenv())))
}
