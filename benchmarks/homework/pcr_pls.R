library(pls)
library(MASS)
set.seed(30)
tr <- sample(506, 350)
y.te <- Boston$medv[-tr]

pcr.fit <- pcr(medv ~ ., data = Boston[tr, ], scale = TRUE)
pcr.pred <- predict(pcr.fit, Boston[-tr, ], ncomp = 5)
mean((pcr.pred - y.te)^2)

pls.fit <- plsr(medv ~ ., data = Boston[tr, ], scale = TRUE)
pls.pred <- predict(pls.fit, Boston[-tr, ], ncomp = 3)
mean((pls.pred - y.te)^2)

# PCR: test MSE 25.51
# PLS: test MSE 23.07
