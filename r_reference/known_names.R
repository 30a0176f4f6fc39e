# Writes known_names.txt: what the packages of a course offer, for when one of them is not installed.
# Run it from this folder, in an R that has them all. Where two offer a name, the earlier is suggested first.

source("capture/packages.R")

packages <- c(
  "ISLR2", "ISLR", "MASS", "class", "boot", "glmnet", "leaps", "pls", "e1071", "nnet", "splines", "gam", "tree",
  "rpart", "randomForest", "gbm", "FNN", "car", "carData", "caret", "pROC", "ROCR", "mvtnorm", "corrplot", "GGally",
  "gridExtra", "reshape2", "ggplot2", "dplyr", "tidyr", "readr", "readxl", "tibble", "purrr", "stringr", "forcats",
  "lubridate", "magrittr", "broom", "knitr", "kableExtra", "here", "caTools", "lattice", "tidyverse"
)

entry <- function(package) {
  folder <- find.package(package)
  attached <- setdiff(names(readRDS(file.path(folder, "Meta", "package.rds"))$Depends), "R")
  if (package == "tidyverse") attached <- asNamespace("tidyverse")$core
  offered <- list(attaches = attached, data = names_in(folder, "data"), functions = names_in(folder, "functions"))
  listed <- vapply(offered, function(names) paste(sort(names[!grepl("^[.]|\\s", names)]), collapse = " "), "")
  trimws(paste(package, names(offered), listed))
}

writeLines(unlist(lapply(packages, entry)), "known_names.txt")
