// The published recursions, which keep the inverse of the kernel matrix, on OpenBLAS.
//
// Matrices are symmetric and only one triangle is touched. A step allocates nothing, and nothing
// moves when a centre is dropped: the next one takes its slot.
#pragma once

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <new>

#include "driver.h"

template <class T>
struct CacheAligned {
    using value_type = T;
    T* allocate(std::size_t n) { return static_cast<T*>(operator new(n * sizeof(T), std::align_val_t(64))); }
    void deallocate(T* memory, std::size_t) { operator delete(memory, std::align_val_t(64)); }
    bool operator==(const CacheAligned&) const = default;
};
using Vector = std::vector<double, CacheAligned<double>>;

inline double dot(int n, const Vector& a, const Vector& b) { return cblas_ddot(n, a.data(), 1, b.data(), 1); }
inline void add_scaled(int n, double scale, const Vector& x, Vector& y) { cblas_daxpy(n, scale, x.data(), 1, y.data(), 1); }

// The lower triangle, by columns. An `n` selects the leading n by n block.
struct Symmetric {
    int stride;
    Vector values;

    explicit Symmetric(int size) : stride((size + 7) / 8 * 8), values(std::size_t(stride) * size) {}

    double& operator()(int i, int j) { return values[std::size_t(std::min(i, j)) * stride + std::max(i, j)]; }
    void multiply(int n, const Vector& x, Vector& product) const {
        cblas_dsymv(CblasColMajor, CblasLower, n, 1, values.data(), stride, x.data(), 1, 0, product.data(), 1);
    }
    void add_outer(int n, double scale, const Vector& x) {
        cblas_dsyr(CblasColMajor, CblasLower, n, scale, x.data(), 1, values.data(), stride);
    }
    void set_column(int n, int j, const Vector& x) {
        for (int i = 0; i < n; ++i) (*this)(i, j) = x[i];
    }
};

// Centres, one coordinate at a time so that a kernel row vectorises, and their inverse kernel matrix.
struct Dictionary {
    double width;
    int slots, used = 0, free_slot = 0;
    Vector centres, k, border, column;
    Symmetric inverse;

    Dictionary(double width, int slots)
        : width(width), slots(slots), centres(INPUTS * slots), k(slots), border(slots), column(slots), inverse(slots) {}

    bool full() const { return used == slots; }

    // Puts `input` in the free slot, whose row of the inverse is zero, and takes its kernel row.
    void stage(const double* input) {
        for (int c = 0; c < INPUTS; ++c) centres[c * slots + free_slot] = input[c];
        used = std::max(used, free_slot + 1);
        const double scale = -0.5 / (width * width);
        const double* __restrict coordinates = centres.data();
        double* __restrict row = k.data();
#pragma omp simd
        for (int j = 0; j < used; ++j) {
            double distance = 0;
            for (int c = 0; c < INPUTS; ++c) distance += std::pow(coordinates[c * slots + j] - input[c], 2);
            row[j] = std::exp(scale * distance);
        }
    }

    // Sets the border to K^-1 k and returns the Schur complement of the staged centre.
    double project(double ridge) {
        inverse.multiply(used, k, border);
        return 1 + ridge - dot(used, k, border);
    }

    void admit(double schur) {
        border[free_slot] = -1;
        inverse.add_outer(used, 1 / schur, border);
        ++free_slot;
    }

    // Leaves the dropped column of the inverse in `column`.
    void drop(int slot) {
        for (int i = 0; i < used; ++i) column[i] = inverse(i, slot);
        inverse.add_outer(used, -1 / column[slot], column);
        for (int i = 0; i < used; ++i) inverse(i, slot) = 0;
        free_slot = slot;
    }

    template <class Score>
    int least(Score score) const {
        int best = 0;
        double lowest = score(0);
        for (int i = 1; i < used; ++i)
            if (const double value = score(i); value < lowest) best = i, lowest = value;
        return best;
    }
};

struct VersoriaLike {
    double omega, tau, xi;

    double operator()(double error) const {
        const double square = error * error;
        return omega / (square + 2 * xi * xi) + (1 - omega) * tau / std::pow(1 + tau * square, 2);
    }
};

struct Squared {
    double operator()(double) const { return 1; }
};

template <class Criterion>
struct Krls {
    Dictionary dictionary;
    double regularization;
    Criterion weight;
    Vector alpha = Vector(dictionary.slots);
    double last_ridge = 0;

    double step(const double* input, double target) {
        dictionary.stage(input);
        const int n = dictionary.used;
        const double prediction = dot(n, dictionary.k, alpha), error = target - prediction;
        last_ridge = n == 1 ? regularization : regularization / weight(error);
        const double schur = dictionary.project(last_ridge);
        dictionary.admit(schur);
        add_scaled(n, -error / schur, dictionary.border, alpha);
        return prediction;
    }
};

enum class Pruning { oldest, least_error };

// Sliding-window and fixed-budget KRLS. The dictionary has one slot more than the budget.
struct PrunedKrls {
    Krls<Squared> krls;
    Pruning pruning;

    double step(const double* input, double target) {
        const double prediction = krls.step(input, target);
        Dictionary& dictionary = krls.dictionary;
        if (!dictionary.full()) return prediction;
        const int slot = pruning == Pruning::oldest
            ? dictionary.free_slot % dictionary.slots
            : dictionary.least([&](int i) { return std::abs(krls.alpha[i]) / dictionary.inverse(i, i); });
        dictionary.drop(slot);
        add_scaled(dictionary.used, -krls.alpha[slot] / dictionary.column[slot], dictionary.column, krls.alpha);
        krls.alpha[slot] = 0;
        return prediction;
    }
};

// The KRLS tracker. The dictionary has one slot more than the budget.
struct KrlsT {
    static constexpr double JITTER = 1e-6;
    Dictionary dictionary;
    double noise, forgetting;
    Symmetric prior{dictionary.slots}, covariance{dictionary.slots};
    Vector mean = Vector(dictionary.slots), gain = mean, alpha = mean;

    double step(const double* input, double target) {
        dictionary.stage(input);
        const int n = dictionary.used, slot = dictionary.free_slot;
        const double schur = dictionary.project(JITTER);
        Vector& q = dictionary.border;
        const double prediction = dot(n, q, mean);

        forget(n);
        covariance.multiply(n, q, gain);
        gain[slot] = schur + dot(n, q, gain);
        mean[slot] = std::sqrt(forgetting) * prediction;
        dictionary.k[slot] += JITTER;
        prior.set_column(n, slot, dictionary.k);
        covariance.set_column(n, slot, gain);
        const double variance = noise + gain[slot];
        add_scaled(n, (target - mean[slot]) / variance, gain, mean);
        covariance.add_outer(n, -1 / variance, gain);

        if (dictionary.full()) prune(n, slot, schur);
        else dictionary.admit(schur);
        return prediction;
    }

    void forget(int n) {
        const double kept = forgetting;
        for (int j = 0; j < n; ++j) {
            double* posterior = &covariance(j, j);
            const double* original = &prior(j, j);
#pragma omp simd
            for (int i = 0; i < n - j; ++i) posterior[i] = kept * posterior[i] + (1 - kept) * original[i];
        }
        cblas_dscal(n, std::sqrt(kept), mean.data(), 1);
    }

    // Scores the centres before growing the inverse, which stays as it is if the new one loses.
    void prune(int n, int slot, double schur) {
        Vector& q = dictionary.border;
        q[slot] = -1;
        dictionary.inverse.multiply(n, mean, alpha);
        add_scaled(n, dot(n, q, mean) / schur, q, alpha);
        const int loser = dictionary.least(
            [&](int i) { return std::abs(alpha[i]) / (dictionary.inverse(i, i) + q[i] * q[i] / schur); });
        if (loser == slot) return;
        dictionary.admit(schur);
        dictionary.drop(loser);
    }
};
