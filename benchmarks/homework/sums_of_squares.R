fit <- lm(Fertility ~ Education + Catholic + Infant.Mortality, data = swiss)
n <- nrow(swiss)
k <- 3

RSS <- sum(resid(fit)^2)
TSS <- sum((swiss$Fertility - mean(swiss$Fertility))^2)
R2 <- 1 - RSS / TSS
adjR2 <- 1 - (RSS / (n - k - 1)) / (TSS / (n - 1))
Fstat <- ((TSS - RSS) / k) / (RSS / (n - k - 1))
RSE <- sqrt(RSS / (n - k - 1))

cat("R squared:", R2, "\n")
cat("Adjusted R squared:", adjR2, "\n")
cat("F statistic:", Fstat, "\n")
cat("RSE:", RSE, "\n")
# The three predictors explain 66.3% of the variance in fertility.
