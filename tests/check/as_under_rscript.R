# Untidy on purpose. What this prints must be what Rscript prints.
library(MASS); library(class)
set.seed(1)
f <- function(x,y=2) { # comment
  x+   1 }
f
print(function(z) z)
sys.nframe(); sys.call(); interactive(); search(); ls(all.names=TRUE)
3 + 4; .Last.value * 2
invisible(5); .Last.value
x <- scan()
1 2 3
4 5

x
fit <- glm(type ~ glu, binomial, Pima.tr, subset = age > 22)
summary(fit)
d <- data.frame(predict(fit) > 0, round(predict(fit), 2)); head(d)
predict(fit)[1:9] + runif(9) > rnorm(9)
lda(type ~ ., Pima.tr); table(predict(lda(Species ~ ., iris))$class)
warning("careful"); message("hello"); as.integer("a")
log(-1)
for (i in 1:2) print(i)
if (TRUE) for (i in 1:2) i
{ for (i in 1:2) i; "é" }
plot(cars); abline(lm(dist~speed,cars))
table(knn(Pima.tr[1:2], Pima.te[1:2], Pima.tr$type, 2)); mvrnorm(2, 0:1, diag(2))
class(lm); names(formals(lm))[1:3]
tryCatch(lm(a ~ b), error=function(e) conditionMessage(e))
try(lm(a ~ b))
setClass("P", representation(x="numeric")); new("P", x=1)
Ops.money <- function(e1, e2) "dispatched"; m <- structure(1, class="money"); if (exists("fit")) m > coef(fit)[1]
quote({a; b}); deparse(quote(function(x) {x}))
r <- function(n) r(n+1); tryCatch(r(1), error=function(e) class(e)[1])
runif(1); sum(as.numeric(.Random.seed))
getOption("keep.source")
rm(list=ls(all.names=TRUE)); sink("o.txt"); print(1); sink(); readLines("o.txt")
