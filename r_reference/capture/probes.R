# Attaches our probes to R's functions, wherever R looks them up.
#
# A probed function keeps its own frame, arguments and byte code, so that its call, its parent frame and its
# speed are unchanged. We add an expression before the body, and one on exit that reads the frame.

FAILED <- new.env()

attach_probes <- function() {
  attach_probe("stats", "lm", after = after_lm)
  attach_probe("stats", "glm", after = after_glm)
  attach_probe("stats", "predict.lm", after = after_predict_lm)
  attach_probe("stats", "predict.mlm", after = after_predict_lm)
  attach_probe("stats", "predict.glm", before = quote(.inner <- NULL), after = after_predict_glm)
  attach_probe("stats", "anova.lmlist", after = after_anova)
  attach_probe("stats", "anova.glmlist", before = quote(.entry <- object), after = after_anova)
  attach_probe("base", "set.seed", before = on_entry(before_seeding))
  attach_probe("base", "scale.default", after = after_scale)
  attach_value_probes()
  for (method in c("subset.data.frame", "subset.matrix")) attach_probe("base", method, after = after_subset)
  attach_probe("graphics", "plot.window", before = on_entry(before_new_plot))
  attach_probe("graphics", "plot.xy", after = after_plot_xy)
  attach_probe("graphics", "abline", after = after_abline)
  attach_probe("graphics", "segments", after = after_segments)

  # These overwrite their inputs and draw at random, so they are read on entry. Their arguments are forced
  # in the order in which the function itself would force them.
  when_loaded("MASS", function() {
    for (model in c("lda", "qda")) {
      attach_probe(
        "MASS", paste0(model, ".default"),
        before = on_entry(keep_x, "x", "grouping"), after = after_discriminant(model)
      )
      attach_probe(
        "MASS", paste0("predict.", model),
        before = on_entry(keep_newdata, "object"), after = after_predict_discriminant(model)
      )
    }
    attach_probe("MASS", "mvrnorm", on_entry(keep_seed, "mu", "Sigma", "n"), after_mvrnorm)
  })
  when_loaded("class", function() {
    attach_probe("class", "knn", on_entry(keep_seed, "train", "test", "cl", "k"), after_knn("knn"))
    attach_probe("class", "knn.cv", on_entry(keep_seed, "train", "cl", "k"), after_knn("knn.cv"))
    attach_probe("class", "knn1", on_entry(keep_seed, "train", "test", "cl"), after_knn("knn1"))
  })
  when_loaded("ggplot2", function() attach_probe("ggplot2", "geom_abline", after = after_geom_abline))
}

when_loaded <- function(package, work) {
  if (isNamespaceLoaded(package)) work()
  setHook(packageEvent(package, "onLoad"), function(...) unobserved(work()))
}

# Code that forces the named arguments, then keeps what `probe(frame, depth)` returns as `.entry`.
on_entry <- function(probe, ...) {
  keep <- bquote(.entry <- if (!.(run)$busy) .(probe)(environment(), sys.nframe()))
  as.call(c(quote(`{`), lapply(c(...), as.name), keep))
}

# `after(frame, value, depth)` runs when the function returns, but not when it fails.
attach_probe <- function(package, name, before = NULL, after = NULL) {
  tryCatch(
    {
      original <- get(name, asNamespace(package), inherits = FALSE)
      on_exit <- if (!is.null(after)) {
        bquote(on.exit(.(on_return)(.(after), environment(), returnValue(.(FAILED)), sys.nframe()), add = TRUE))
      }
      body <- as.call(list(quote(`{`), before, on_exit, .Internal(bodyCode(original))))
      replace_function(package, name, as.function(c(formals(original), body), environment(original)))
    },
    error = function(problem) {
      reason <- paste("its probe could not be attached:", conditionMessage(problem))
      emit("unchecked", what = name, line = NULL, reason = reason)
    }
  )
}

on_return <- function(probe, frame, value, depth) {
  if (!run$busy && !identical(value, FAILED)) {
    # Compiling the probes pays only in a script that calls them often.
    if (run$cold_calls > 0L) {
      run$cold_calls <- run$cold_calls - 1L
      jit <- compiler::enableJIT(0L)
      on.exit(compiler::enableJIT(jit))
    }
    probe(frame, value, depth)
  }
}

replace_function <- function(package, name, replacement) {
  namespace <- asNamespace(package)
  original <- get0(name, namespace, inherits = FALSE)
  if (is.null(original)) {
    return(assign(name, replacement, shelf))
  }
  attached <- intersect(paste0("package:", package), search())
  importers <- lapply(setdiff(loadedNamespaces(), "base"), function(other) parent.env(asNamespace(other)))
  s3_tables <- lapply(c("base", "stats", package), function(home) asNamespace(home)$.__S3MethodsTable__.)
  for (holder in c(namespace, lapply(attached, as.environment), importers, s3_tables)) {
    if (!is.null(holder) && identical(get0(name, holder, inherits = FALSE), original)) {
      locked <- bindingIsLocked(name, holder)
      unlockBinding(name, holder)
      assign(name, replacement, holder)
      if (locked) lockBinding(name, holder)
    }
  }
}

keep_seed <- function(frame, depth) list(seed = current_seed())

keep_x <- function(frame, depth) list(x = frame$x, seed = current_seed())

keep_newdata <- function(frame, depth) {
  newdata <- if (is_given("newdata", frame)) frame$newdata
  list(newdata = newdata, seed = current_seed())
}
