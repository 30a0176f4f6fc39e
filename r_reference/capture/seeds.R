# The random stream, and draws made before any seed is set.

current_seed <- function() .GlobalEnv$.Random.seed

# Rscript seeds itself from the clock. A fixed seed is as good, and makes the report repeatable.
start_stream <- function(sample_kind) {
  suppressWarnings(set.seed(574L, sample.kind = sample_kind))
  run$seeded <- FALSE
  expect_current_seed()
}

expect_current_seed <- function() run$expected_seed <- current_seed()

report_unseeded_draws <- function() {
  # The first element only names the generators, and a removed seed is no draw.
  seed <- current_seed()
  if (!run$seeded && !is.null(seed) && !identical(seed[-1L], run$expected_seed[-1L])) {
    if (!any(c(".Random.seed", "RNGkind", "RNGversion", "load") %in% run$statement$uses)) {
      emit("unseeded", line = run$statement$first)
    }
  }
}

before_seeding <- function(frame, depth) {
  if (!run$seeded) {
    report_unseeded_draws()
    run$seeded <- TRUE
  }
}

# lda, qda and knn draw whenever losing classes tie. Python sees from the result whether that mattered.
excuse_tie_breaks <- function(seed_before) {
  if (!run$seeded && identical(seed_before, run$expected_seed)) expect_current_seed()
}
