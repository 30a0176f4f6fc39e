# Poisson regression
pois <- glm(breaks ~ wool + tension, family = poisson, data = warpbreaks)
summary(pois)
mu <- fitted(pois)
obs <- warpbreaks$breaks

pearson <- sum((obs - mu)^2 / mu)
dispersion <- pearson / df.residual(pois)
dispersion  # 4.26, so the counts are overdispersed

dev <- 2 * sum(obs * log(obs / mu) - (obs - mu))
dev

# expected breaks for wool B at high tension
b <- coef(pois)
exp(b[1] + b[2] + b[4])
bic <- -2 * as.numeric(logLik(pois)) + log(nrow(warpbreaks)) * 4
bic
