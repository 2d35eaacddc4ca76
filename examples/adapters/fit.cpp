// dlib, which has C-SVC, ν-SVC, ε-SVR and one class. It needs nlohmann's JSON too.
//   apt install g++ libdlib-dev nlohmann-json3-dev
//   g++ -o fit fit.cpp -ldlib -l:libblas.so.3
//   svmcheck test --command ./fit --kernels linear,rbf,poly --kind one_class
#include <dlib/svm/svm_c_trainer.h>
#include <dlib/svm/svm_nu_trainer.h>
#include <dlib/svm/svm_one_class_trainer.h>
#include <dlib/svm/svr_trainer.h>
#include <iostream>
#include <nlohmann/json.hpp>
#include <numeric>

using nlohmann::json;
using Row = dlib::matrix<double, 0, 1>;

// dlib does not say which rows its support vectors are. So its samples are row numbers here.
struct OnRows {
    using scalar_type = double;
    using sample_type = long;
    using mem_manager_type = dlib::default_memory_manager;
    std::vector<Row> X;
    std::function<double(const Row&, const Row&)> kernel;
    double operator()(long i, long j) const { return kernel(X[i], X[j]); }
};

decltype(OnRows::kernel) kernel_of(const json& k) {
    if (k["name"] == "linear") return dlib::linear_kernel<Row>();
    if (k["name"] == "rbf") return dlib::radial_basis_kernel<Row>(k["gamma"].get<double>());
    if (k["name"] == "poly") return dlib::polynomial_kernel<Row>(k["gamma"], k["coef0"], k["degree"]);
    throw std::invalid_argument("dlib has no such kernel");
}

// JSON would turn NaN into null, which means "not given".
json spelt(double x) { return std::isfinite(x) ? json(x) : json(std::isnan(x) ? "NaN" : x > 0 ? "Infinity" : "-Infinity"); }

json fit(const json& given) {
    const json& p = given["problem"];
    OnRows K{{}, kernel_of(p["kernel"])};
    for (const std::vector<double> x : given["X"]) K.X.push_back(dlib::mat(x));
    std::vector<long> rows(K.X.size());
    std::iota(rows.begin(), rows.end(), 0);
    const auto y = given.value("y", std::vector<double>());
    const auto train = [&](auto trainer, const auto&... labels) {
        trainer.set_epsilon(1e-6);
        const auto f = trainer.train(rows, labels...);
        json coef = json::array();
        for (double c : f.alpha) coef.push_back(spelt(c));
        const std::vector<long> support(f.basis_vectors.begin(), f.basis_vectors.end());
        return json{{"dual_coef", coef}, {"support", support}, {"b", spelt(-f.b)}};
    };
    const std::string kind = p.value("kind", "classification");
    if (kind == "one_class") return train(dlib::svm_one_class_trainer<OnRows>(K, p["nu"]));
    if (kind == "classification" && p.contains("nu")) return train(dlib::svm_nu_trainer<OnRows>(K, p["nu"]), y);
    if (kind == "classification") return train(dlib::svm_c_trainer<OnRows>(K, p["C"]), y);
    if (p.contains("nu")) throw std::invalid_argument("dlib has no ν-SVR");
    dlib::svr_trainer<OnRows> svr;
    svr.set_kernel(K);
    svr.set_c(p["C"]);
    svr.set_epsilon_insensitivity(p["epsilon"]);
    return train(svr, y);
}

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        try {
            std::cout << fit(json::parse(line)) << std::endl;
        } catch (const std::exception& error) {
            std::cout << json{{"error", error.what()}} << std::endl;
        }
    }
}
