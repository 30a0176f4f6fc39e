answer_lda <- function(x, g, new, prior = NULL, method = "moment", leave_one_out = FALSE, seed = NULL) {
  answer_discriminant(MASS::lda, list(x, factor(g), method = method), new, prior, leave_one_out, seed)
}

answer_qda <- function(x, g, new, prior = NULL, method = "moment", leave_one_out = FALSE, seed = NULL) {
  answer_discriminant(MASS::qda, list(x, factor(g), method = method), new, prior, leave_one_out, seed)
}

answer_discriminant <- function(fitter, arguments, new, prior, leave_one_out, seed) {
  arguments$prior <- prior
  fit <- refusing(noting_warnings(do.call(fitter, arguments), "collinear"))
  c(
    discriminant_quantities(fit$value, new, seed),
    list(collinear = unname(fit$warned)),
    if (leave_one_out) list(left_out = unname(do.call(fitter, c(arguments, CV = TRUE))$posterior))
  )
}

discriminant_quantities <- function(fit, new, seed) {
  with_stream(seed, {
    predicted <- refusing(predict(fit, new))
    c(
      list(
        prior = fit$prior, means = unname(fit$means),
        posterior = unname(predicted$posterior), labels = as.character(predicted$class)
      ),
      if (inherits(fit, "lda")) {
        list(scaling = unname(fit$scaling), svd = fit$svd, scores = unname(predicted$x))
      } else {
        list(log_determinants = fit$ldet)
      }
    )
  })
}
