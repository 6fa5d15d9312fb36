// What every peer shares: the conversation with `cargo xtask bench`.
//
// Started as `PEER METHOD PARAMETER...`, a peer prints the name of its OpenBLAS kernel. Standard
// input brings four arrays of doubles, each after its length: the inputs and targets to warm up on,
// then those to be timed. Each further byte asks for one run, answered by an array of the seconds it
// took followed by its predictions. Without arguments a peer prints the versions it was built with.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

extern "C" char* openblas_get_corename();
extern "C" char* openblas_get_config();

// The kernel filters are compiled for this many inputs, so that their distances unroll.
constexpr int INPUTS = 4;

inline std::vector<double> read_array() {
    std::uint64_t length;
    if (std::fread(&length, sizeof length, 1, stdin) != 1) std::exit(EXIT_FAILURE);
    std::vector<double> array(length);
    if (std::fread(array.data(), sizeof(double), length, stdin) != length) std::exit(EXIT_FAILURE);
    return array;
}

struct Samples {
    std::vector<double> inputs = read_array(), targets = read_array();

    int size() const { return targets.size(); }
    const double* input(int t) const { return &inputs[t * (inputs.size() / targets.size())]; }
};

struct Job {
    std::string method;
    std::vector<double> parameters;
    Samples warm_up, timed;
};

inline Job receive_job(int argc, char** argv) {
    if (argc == 1) {
        const std::string config = openblas_get_config();
        const std::string openblas = config.substr(0, config.find(' ', sizeof "OpenBLAS"));
        std::printf("C++ compiler %s\n%s\n", __VERSION__, openblas.c_str());
        std::exit(EXIT_SUCCESS);
    }
    std::printf("%s\n", openblas_get_corename());
    std::fflush(stdout);
    std::vector<double> parameters;
    for (int i = 2; i < argc; ++i) parameters.push_back(std::stod(argv[i]));
    return {argv[1], parameters, {}, {}};
}

template <class Work>
double seconds_of(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Answers requests until standard input closes. `run` fills the predictions and returns its time.
template <class Run>
int serve(const Job& job, Run run) {
    std::vector<double> answer(1 + job.timed.size());
    const std::uint64_t length = answer.size();
    while (std::getchar() != EOF) {
        answer[0] = run(&answer[1]);
        std::fwrite(&length, sizeof length, 1, stdout);
        std::fwrite(answer.data(), sizeof(double), length, stdout);
        std::fflush(stdout);
    }
    return EXIT_SUCCESS;
}

// Times `step(input, target)`, which returns the a-priori prediction, on copies of a warm filter.
template <class Filter>
int serve_filter(const Job& job, Filter warm) {
    for (int t = 0; t < job.warm_up.size(); ++t) warm.step(job.warm_up.input(t), job.warm_up.targets[t]);
    return serve(job, [&](double* predictions) {
        Filter filter = warm;
        const Samples& timed = job.timed;
        const int dimension = timed.inputs.size() / timed.size();
        return seconds_of([&] {
            for (int t = 0; t < timed.size(); ++t)
                predictions[t] = filter.step(&timed.inputs[t * dimension], timed.targets[t]);
        });
    });
}
