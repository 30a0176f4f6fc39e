library(MASS)
train = Pima.tr
test = Pima.te

logit = glm(type ~ glu + bmi + ped + age, data = train, family = binomial)
summary(logit)
probs = predict(logit, newdata = test, type = "response")
pred = rep("No", nrow(test))
pred[probs > 0.5] = "Yes"
cm = table(Predicted = pred, Actual = test$type)
cm

TN = cm[1, 1]
FN = cm[1, 2]
FP = cm[2, 1]
TP = cm[2, 2]
accuracy = (TP + TN) / sum(cm)
sensitivity = TP / (TP + FN)
specificity = TN / (TN + FP)
precision = TP / (TP + FP)
accuracy
sensitivity
specificity
precision
# accuracy is 79.2% but we only find 61.5% of the diabetics
