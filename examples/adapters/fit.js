// ml-svm, which has C-SVC. Run `npm install` in this folder first.
//   svmcheck test --command "node fit.js" --kernels linear,rbf,poly
const SVM = require("ml-svm");

function fit({ X, y, problem: { C, kernel } }) {
  const { name, gamma, degree, coef0 } = kernel;
  let state = 1; // Its choice of partners is seeded, so that a failure can be repeated.
  const svm = new SVM({
    C,
    kernel: name,
    kernelOptions: { sigma: Math.sqrt(0.5 / gamma), scale: gamma, degree, constant: coef0 },
    whitening: false, // It would rescale X, and so solve another problem.
    tol: 1e-6,
    alphaTol: 0,
    maxPasses: 200,
    maxIterations: 1e6,
    random: () => (state = (state * 48271) % 2147483647) / 2147483647,
  });
  svm.train(X, y);
  return { alpha: svm.alphas, support: svm.supportVectors(), b: svm.b };
}

// JSON would turn NaN into null, which means "not given".
const spelt = (_, value) => (typeof value === "number" && !isFinite(value) ? `${value}` : value);

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  try {
    console.log(JSON.stringify(fit(JSON.parse(line)), spelt));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
});
