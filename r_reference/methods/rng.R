answer_rng <- function(seed, draws, sample_kind = "rejection") {
  set.seed(seed, sample.kind = c(rejection = "Rejection", rounding = "Rounding")[[sample_kind]])
  functions <- list(runif = runif, rnorm = rnorm, rbinom = rbinom, sample = sample, mvrnorm = mvrnorm_rows)
  values <- lapply(draws, function(draw) refusing(do.call(functions[[draw$name]], unname(draw$arguments))))
  names(values) <- paste(seq_along(draws), vapply(draws, `[[`, "", "name"))
  c(values, list(state = get(".Random.seed", globalenv())))
}

mvrnorm_rows <- function(n, mu, sigma) matrix(MASS::mvrnorm(n, mu, sigma), n)

probes_mvrnorm <- list(list(
  package = "MASS", name = "mvrnorm", kind = "call", method = "mvrnorm", forces = c("mu", "Sigma", "n"),
  describe = function(frame, value, entry) {
    settings <- list(
      n = frame$n, mu = as.double(frame$mu), sigma = as.matrix(frame$Sigma) + 0,
      empirical = as.logical(frame$empirical), seed = entry$seed
    )
    list(settings = settings, answer = list(draws = matrix(value, frame$n), stream = current_seed()))
  }
))
