const SVM = require("ml-svm");

const X = {{ X }};
let state = 1;
const svm = new SVM({
  C: {{ C }},
  kernel: "{{ kernel }}",
  kernelOptions: { sigma: Math.sqrt(0.5 / {{ gamma }}) },
  whitening: false,
  tol: 1e-6,
  alphaTol: 0,
  maxPasses: 200,
  maxIterations: 1e6,
  random: () => (state = (state * 48271) % 2147483647) / 2147483647,
});
try {
  svm.train(X, {{ y }});
  console.log("scores", ...svm.margin(X));
  console.log("b", svm.b);
  console.log("coefficients", ...svm.alphas.map((alpha, i) => alpha * svm.Y[i]));
} catch (error) {
  console.log("error", error.message);
}
