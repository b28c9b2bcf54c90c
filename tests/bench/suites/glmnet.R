# Cross-validates glmnet's elastic net on standardised data, at the given strengths per row.
# Usage: Rscript glmnet.R DATA STRENGTHS THRESHOLD CHOSEN
# Prints the seconds that it took, then the coefficients at strength number CHOSEN.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
data <- matrix(scan(arguments[1], skip = 1, sep = ",", quiet = TRUE), byrow = TRUE,
               ncol = length(scan(arguments[1], "", nlines = 1, sep = ",", quiet = TRUE)))
inputs <- data[, -ncol(data)]
target <- data[, ncol(data)]
strengths <- scan(arguments[2], quiet = TRUE)
seconds <- Inf
for (attempt in 1:2) {
  set.seed(1)
  seconds <- min(seconds, system.time(
    search <- cv.glmnet(inputs, target, alpha = 0.5, lambda = strengths, nfolds = 5,
                        thresh = as.numeric(arguments[3]), maxit = 1e7)
  )[["elapsed"]])
}
cat(sprintf("%.17g", c(seconds, search$glmnet.fit$beta[, as.integer(arguments[4])])), sep = "\n")
