library(e1071)
library(MASS)
bi <- na.omit(biopsy)[, -1]
first <- bi[1:400, ]
rest <- bi[401:nrow(bi), ]

nb <- naiveBayes(class ~ V1 + V2 + V6, data = first)
rest$nb <- predict(nb, rest)
with(rest, table(nb, class))
acc <- with(rest, mean(nb == class))
sens <- with(rest, mean(nb[class == "malignant"] == "malignant"))
spec <- with(rest, mean(nb[class == "benign"] == "benign"))
round(100 * c(accuracy = acc, sensitivity = sens, specificity = spec), 1)

# balanced accuracy
(sens + spec) / 2
