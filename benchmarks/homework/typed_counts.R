## Question 2
library(ISLR2)
attach(Smarket)
old <- Year < 2004
new.data <- Smarket[!old, ]
Direction.new <- Direction[!old]
glm.fit <- glm(Direction ~ Lag1 + Lag2 + Lag3, family = binomial, data = Smarket, subset = old)
glm.probs <- predict(glm.fit, new.data, type = "response")
glm.pred <- rep("Down", length(glm.probs))
glm.pred[glm.probs > .5] <- "Up"
table(glm.pred, Direction.new)
# overall fraction of correct predictions
(181 + 59) / 504
# when the market goes up we are right this often
59 / (59 + 222)
# test error
1 - mean(glm.pred == Direction.new)
detach(Smarket)
