// dlib's krls, decision function and rls.
#include <dlib/revision.h>
#include <dlib/svm/kernel.h>
#include <dlib/svm/krls.h>
#include <dlib/svm/rls.h>

#include "driver.h"

using Input = dlib::matrix<double, INPUTS, 1>;
using Gaussian = dlib::radial_basis_kernel<Input>;

double gamma_of(double width) { return 0.5 / (width * width); }

// dlib's krls adds 0.01 to every kernel value.
struct UnbiasedGaussian : Gaussian {
    using Gaussian::Gaussian;
    double operator()(const Input& a, const Input& b) const { return Gaussian::operator()(a, b) - 0.01; }
};

struct AldKrls {
    dlib::krls<UnbiasedGaussian> filter;

    double step(const double* values, double target) {
        const Input input = dlib::mat(values, INPUTS);
        const double prediction = filter(input);
        filter.train(input, target);
        return prediction;
    }
};

struct Rls {
    dlib::rls filter;
    dlib::matrix<double, 0, 1> input;

    double step(const double* values, double target) {
        std::copy_n(values, input.size(), input.begin());
        const double prediction = filter.get_w().size() ? filter(input) : 0;
        filter.train(input, target);
        return prediction;
    }
};

// The warm-up samples are the centres and their coefficients.
int serve_expansion(const Job& job, double width) {
    dlib::decision_function<Gaussian> expansion;
    expansion.kernel_function = Gaussian(gamma_of(width));
    expansion.alpha = dlib::mat(job.warm_up.targets);
    expansion.basis_vectors.set_size(job.warm_up.size());
    for (int j = 0; j < job.warm_up.size(); ++j)
        expansion.basis_vectors(j) = dlib::mat(job.warm_up.input(j), INPUTS);
    return serve(job, [&](double* predictions) {
        return seconds_of([&] {
            for (int t = 0; t < job.timed.size(); ++t)
                predictions[t] = expansion(dlib::mat(&job.timed.inputs[t * INPUTS], INPUTS));
        });
    });
}

int main(int argc, char** argv) {
    if (argc == 1) std::printf("dlib %d.%d\n", DLIB_MAJOR_VERSION, DLIB_MINOR_VERSION);
    const Job job = receive_job(argc, argv);
    const auto& p = job.parameters;
    if (job.method == "ald-krls") {
        const double width = p[0], threshold = p[1];
        return serve_filter(job, AldKrls{dlib::krls<UnbiasedGaussian>(UnbiasedGaussian(gamma_of(width)), threshold)});
    }
    if (job.method == "rls") {
        const double regularization = p[0], forgetting = p[1];
        const long taps = job.timed.inputs.size() / job.timed.size();
        // `true` lets the regulariser fade, as ours does. Keeping it would cost dlib O(taps^3) a sample.
        return serve_filter(job, Rls{dlib::rls(forgetting, 1 / regularization, true), dlib::matrix<double, 0, 1>(taps)});
    }
    return job.method == "predict" ? serve_expansion(job, p[0]) : EXIT_FAILURE;
}
