# least squares with matrices, checked against lm
y <- mtcars$mpg
X <- cbind(1, mtcars$wt, mtcars$hp)
n <- nrow(X)
p <- ncol(X)
fit <- lm(mpg ~ wt + hp, data = mtcars)
summary(fit)

beta_hat <- solve(t(X) %*% X) %*% t(X) %*% y
beta_hat
y_hat <- X %*% beta_hat
e <- y - y_hat
sigma2 <- sum(e^2) / (n - p)
sqrt(sigma2)  # residual standard error
se <- sqrt(diag(sigma2 * solve(t(X) %*% X)))
se
t_values <- beta_hat / se
t_values
p_values <- 2 * pt(-abs(t_values), df = n - p)
p_values
