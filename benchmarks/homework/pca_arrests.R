# PCA of the arrests data
pc <- prcomp(USArrests, scale. = TRUE)
pc$rotation

vars <- pc$sdev^2
pve <- vars / sum(vars)
pve
cumsum(pve)
# The first component explains 62.0% of the variance, and two explain 86.8%.

# scores on the first component, by hand
Z <- scale(USArrests)
score1 <- Z %*% pc$rotation[, 1]
head(score1)
var(score1) / ncol(Z)
plot(pve, type = "b", xlab = "component")
