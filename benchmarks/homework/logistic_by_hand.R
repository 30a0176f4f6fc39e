library(MASS)
m <- glm(type ~ glu + bmi, family = binomial, data = Pima.tr)
cf <- coef(m)
cf

# probabilities from the coefficients
eta <- cf[1] + cf["glu"] * Pima.te$glu + cf["bmi"] * Pima.te$bmi
p <- exp(eta) / (1 + exp(eta))
head(p)
yhat <- ifelse(p >= 0.5, "Yes", "No")
err <- mean(yhat != Pima.te$type)
err

# odds ratio for one unit of bmi
exp(cf[3])

# AIC from the log likelihood
y <- as.numeric(Pima.tr$type == "Yes")
loglik <- sum(y * log(fitted(m)) + (1 - y) * log(1 - fitted(m)))
aic <- -2 * loglik + 2 * length(cf)
aic
