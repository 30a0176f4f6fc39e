# The r_oracle fixture. A call leaves no trace, so that its answer does not depend on which tests ran before.

ask_oracle <- function(text, variables) {
  settings <- options()
  attached <- search()
  folder <- getwd()
  on.exit({
    added <- setdiff(names(options()), names(settings))
    options(settings)
    # A package sets its options once, when it loads, so only those of the code itself are removed.
    if (identical(loaded, loadedNamespaces())) options(stats::setNames(vector("list", length(added)), added))
    for (name in setdiff(search(), attached)) detach(name, character.only = TRUE, force = TRUE)
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
    setwd(folder)
  })
  loaded <- loadedNamespaces()
  set.seed(1, kind = "default", normal.kind = "default", sample.kind = "default")
  # Variables are global, as in a script, where update() and step() look for them.
  list2env(variables, globalenv())
  suppressWarnings(eval(parse(text = text, encoding = "UTF-8"), globalenv()))
}
