// The textbook recursions and LAPACK's Cholesky factorisations, on OpenBLAS.
#include <complex>

#include "textbook.h"

using Complex = std::complex<double>;

extern "C" {
void dpotrf_(const char* triangle, const int* n, double* matrix, const int* stride, int* info);
void zpotrf_(const char* triangle, const int* n, Complex* matrix, const int* stride, int* info);
}

// Only the factorisation is timed, not the kernel matrix. With L z = d, the a-priori error of
// sample t is L_tt z_t, which gives the predictions to compare.
template <class Criterion>
int serve_dpotrf(const Job& job, double width, double regularization, Criterion weight) {
    const Samples& samples = job.timed;
    const int n = samples.size();
    Symmetric gram(n);
    Krls<Criterion> krls{{width, n}, regularization, weight};
    for (int t = 0; t < n; ++t) {
        if constexpr (std::is_same_v<Criterion, Squared>) {
            krls.dictionary.free_slot = t;
            krls.dictionary.stage(samples.input(t));
            krls.last_ridge = regularization;
        } else {
            // A robust diagonal depends on the errors, which only the recursion can tell.
            krls.step(samples.input(t), samples.targets[t]);
        }
        gram.set_column(t + 1, t, krls.dictionary.k);
        gram(t, t) += krls.last_ridge;
    }
    Symmetric factor = gram;
    return serve(job, [&](double* predictions) {
        factor = gram;
        int info;
        const double seconds = seconds_of([&] { dpotrf_("L", &n, factor.values.data(), &factor.stride, &info); });
        std::vector<double> z = samples.targets;
        cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, factor.values.data(), factor.stride, z.data(), 1);
        for (int t = 0; t < n; ++t) predictions[t] = samples.targets[t] - factor(t, t) * z[t];
        return seconds;
    });
}

// The quaternion a + b j. Its complex adjoint is [a b; -b* a*].
struct Quaternion {
    Complex a, b;

    static Quaternion at(const double* parts) { return {{parts[0], parts[1]}, {parts[2], parts[3]}}; }
};

Quaternion gaussian_linear(const double* left, const double* right, double width) {
    Quaternion linear{1, 0};
    double distance = 0;
    for (int tap = 0; tap < INPUTS; ++tap) {
        const Quaternion p = Quaternion::at(left + 4 * tap), q = Quaternion::at(right + 4 * tap);
        linear.a += conj(p.a) * q.a + p.b * conj(q.b);
        linear.b += conj(p.a) * q.b - p.b * conj(q.a);
        distance += norm(p.a - q.a) + norm(p.b - q.b);
    }
    const double gaussian = std::exp(-0.5 * distance / (width * width));
    return {gaussian * linear.a, gaussian * linear.b};
}

// As `serve_dpotrf`, with each quaternion of the kernel matrix replaced by its adjoint.
int serve_zpotrf(const Job& job, double width, double regularization) {
    const std::vector<double>&inputs = job.timed.inputs, &targets = job.timed.targets;
    const int n = targets.size() / 4, size = 2 * n;
    std::vector<Complex, CacheAligned<Complex>> gram(std::size_t(size) * size), factor;
    for (int j = 0; j < n; ++j) {
        for (int i = j; i < n; ++i) {
            Quaternion k = gaussian_linear(&inputs[4 * INPUTS * i], &inputs[4 * INPUTS * j], width);
            if (i == j) k.a += regularization;
            Complex* block = &gram[2 * j * size + 2 * i];
            block[0] = k.a, block[size] = k.b;
            block[1] = -conj(k.b), block[size + 1] = conj(k.a);
        }
    }
    return serve(job, [&](double* predictions) {
        factor = gram;
        int info;
        const double seconds = seconds_of([&] { zpotrf_("L", &size, factor.data(), &size, &info); });
        // The first column of the adjoint of each conjugated target.
        std::vector<Complex> z(size);
        for (int i = 0; i < size; ++i) z[i] = {targets[2 * i], -targets[2 * i + 1]};
        cblas_ztrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, size, factor.data(), size, z.data(), 1);
        for (int i = 0; i < size; ++i) {
            const Complex error = conj(factor[i * size + i] * z[i]);
            predictions[2 * i] = targets[2 * i] - error.real();
            predictions[2 * i + 1] = targets[2 * i + 1] - error.imag();
        }
        return seconds;
    });
}

int main(int argc, char** argv) {
    const Job job = receive_job(argc, argv);
    const std::string& method = job.method;
    const auto& p = job.parameters;
    const double width = p[0], regularization = p[1];
    const auto krls = [&](int slots, auto weight) { return Krls<decltype(weight)>{{width, slots}, regularization, weight}; };

    if (method == "krls") return serve_filter(job, krls(job.timed.size(), Squared{}));
    if (method == "krmvlc") return serve_filter(job, krls(job.timed.size(), VersoriaLike{p[2], p[3], p[4]}));
    if (method == "sw-krls") return serve_filter(job, PrunedKrls{krls(p[2] + 1, Squared{}), Pruning::oldest});
    if (method == "fb-krls") return serve_filter(job, PrunedKrls{krls(p[2] + 1, Squared{}), Pruning::least_error});
    if (method == "krls-t") return serve_filter(job, KrlsT{{width, int(p[2]) + 1}, regularization, p[3]});
    if (method == "dpotrf-krls") return serve_dpotrf(job, width, regularization, Squared{});
    if (method == "dpotrf-krmvlc") return serve_dpotrf(job, width, regularization, VersoriaLike{p[2], p[3], p[4]});
    return method == "zpotrf" ? serve_zpotrf(job, width, regularization) : EXIT_FAILURE;
}
