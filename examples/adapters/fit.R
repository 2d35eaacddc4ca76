# kernlab, which has all five kinds. It needs jsonlite too.
#   apt install r-cran-kernlab r-cran-jsonlite
#   svmcheck test --command "Rscript fit.R" --kernels linear,rbf,poly --kind regression --nu
suppressMessages(library(kernlab))

fit <- function(X, y, problem) {
  kernel <- with(problem$kernel, switch(name,
    linear = vanilladot(), rbf = rbfdot(gamma), poly = polydot(degree, gamma, coef0),
    stop("kernlab has no kernel ", name)))
  kind <- c(problem[["kind"]], "classification")[1]
  nu <- !is.null(problem$nu)
  type <- switch(kind, one_class = "one-svc",
    classification = if (nu) "nu-svc" else "C-svc", regression = if (nu) "nu-svr" else "eps-svr")
  y <- switch(kind, classification = factor(y), regression = y, one_class = NULL)
  settings <- problem[intersect(names(problem), c("C", "nu", "epsilon"))]
  # By default it would standardise the data, and so solve another problem.
  m <- do.call(ksvm, c(list(X, y, type = type, kernel = kernel, scaled = FALSE, tol = 1e-6,
                            fit = FALSE), settings))
  list(dual_coef = I(unlist(coef(m))), support = I(unlist(alphaindex(m)) - 1), b = -b(m))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  case <- jsonlite::fromJSON(line)
  answer <- tryCatch(fit(case$X, case$y, case$problem),
                     error = function(error) list(error = conditionMessage(error)))
  writeLines(jsonlite::toJSON(answer, auto_unbox = TRUE, digits = I(17)))
  flush(stdout())
}
