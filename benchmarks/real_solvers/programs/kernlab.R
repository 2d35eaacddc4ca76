{% set types = {"C-SVC": "C-svc", "ν-SVC": "nu-svc", "ε-SVR": "eps-svr", "ν-SVR": "nu-svr", "one class": "one-svc"} -%}
library(kernlab)

X <- rbind({% for x in X %}c({{ x | join(", ") }}){{ ", " if not loop.last }}{% endfor %})
y <- c({{ y | join(", ") }})
m <- tryCatch(
  ksvm(X, {{ "factor(y)" if "SVC" in form else "y" if "SVR" in form else "NULL" }}, type = "{{ types[form] }}", scaled = FALSE, tol = 1e-6, fit = FALSE,
       kernel = {{ "vanilladot()" if kernel == "linear" else "rbfdot(%r)" % gamma }}, C = {{ C }}, nu = {{ nu }}, epsilon = {{ epsilon }}),
  error = function(error) { cat("error", conditionMessage(error), "\n"); quit() })
options(digits = 17)
cat("scores", predict(m, X, type = "{{ "response" if "SVR" in form else "decision" }}"), "\n")
cat("b", -b(m), "\n")
cat("coefficients", unlist(coef(m)), "\n")
