library(MASS)
set.seed(10)
crab <- crabs[sample(nrow(crabs)), ]
fold <- cut(seq_len(nrow(crab)), breaks = 4, labels = FALSE)

one_fold <- function(f) {
  held <- crab[fold == f, ]
  kept <- crab[fold != f, ]
  l <- predict(lda(sex ~ FL + RW, kept), held)$class
  q <- predict(qda(sex ~ FL + RW, kept), held)$class
  c(lda = mean(l != held$sex), qda = mean(q != held$sex))
}
errors <- sapply(1:4, one_fold)
errors
cv_error <- rowMeans(errors)
cv_error
# LDA: 0.115, QDA: 0.110
