library(rpart)
library(ISLR2)
seats <- Carseats
seats$High <- factor(ifelse(seats$Sales > 8, "Yes", "No"))
seats$Sales <- NULL
set.seed(44)
rows <- sample(nrow(seats), 260)
training <- seats[rows, ]
testing <- seats[-rows, ]

tr <- rpart(High ~ ., data = training, method = "class")
pr <- predict(tr, testing, type = "class")
conf <- table(truth = testing$High, pr)
print(conf)
misclass <- (conf[1, 2] + conf[2, 1]) / sum(conf)
cat(sprintf("Test misclassification rate: %.1f%%\n", 100 * misclass))
fpr <- conf["No", "Yes"] / sum(conf["No", ])
cat(sprintf("False positive rate: %.3f\n", fpr))
