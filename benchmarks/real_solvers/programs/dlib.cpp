{% set trainers = {"C-SVC": "svm_c", "ν-SVC": "svm_nu", "ε-SVR": "svr", "one class": "svm_one_class"} -%}
#include <dlib/svm/{{ trainers[form] }}_trainer.h>
#include <iostream>

int main() {
    using Row = dlib::matrix<double, 0, 1>;
    std::vector<Row> X;
{%- for x in X %}
    X.push_back(dlib::mat(std::vector<double>{ {{ x | join(", ") }} }));
{%- endfor %}
    const std::vector<double> y{ {{ y | join(", ") }} };
{%- if kernel == "linear" %}
    dlib::linear_kernel<Row> kernel;
{%- else %}
    dlib::radial_basis_kernel<Row> kernel({{ gamma }});
{%- endif %}
    dlib::{{ trainers[form] }}_trainer<decltype(kernel)> trainer;
    trainer.set_kernel(kernel);
    trainer.set_epsilon(1e-6);
    trainer.{{ "set_c(%r)" % C if form in ("C-SVC", "ε-SVR") else "set_nu(%r)" % nu }};
{%- if form == "ε-SVR" %}
    trainer.set_epsilon_insensitivity({{ epsilon }});
{%- endif %}
    try {
        const auto f = trainer.train({{ "X" if form == "one class" else "X, y" }});
        std::cout.precision(17);
        std::cout << "scores";
        for (const Row& x : X) std::cout << ' ' << f(x);
        std::cout << "\nb " << -f.b << "\ncoefficients";
        for (double c : f.alpha) std::cout << ' ' << c;
    } catch (const dlib::error& error) {
        std::cout << "error " << error.what();
    }
}
