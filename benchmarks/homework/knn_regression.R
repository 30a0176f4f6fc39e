library(FNN)
library(ISLR2)
set.seed(77)
shuffled <- Auto[sample(nrow(Auto)), ]
est <- shuffled[1:300, ]
val <- shuffled[301:392, ]

calc_rmse = function(act, pred) {
  sqrt(sum((act - pred) ^ 2) / length(act))
}

p5 = knn.reg(train = est["weight"], test = val["weight"], y = est$mpg, k = 5)$pred
p25 = knn.reg(train = est["weight"], test = val["weight"], y = est$mpg, k = 25)$pred
plm = predict(lm(mpg ~ weight, data = est), val)

calc_rmse(val$mpg, p5)
calc_rmse(val$mpg, p25)
calc_rmse(val$mpg, plm)
# k = 25 gives an RMSE of 4.470
