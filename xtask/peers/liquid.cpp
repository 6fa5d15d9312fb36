// liquid-dsp's RLS equalizer, which works in single precision.
#include <complex>

#include <liquid/liquid.h>

#include "driver.h"

using Complex = std::complex<float>;

// Equalizes each sample and learns its symbol. The equalizer has its own delay line, so it gets only the newest tap.
void equalize_samples(eqrls_cccf equalizer, const Samples& samples, double* predictions) {
    for (int t = 0; t < samples.size(); t += 2) {
        Complex prediction;
        eqrls_cccf_push(equalizer, Complex(samples.input(t)[0], samples.input(t)[1]));
        eqrls_cccf_execute(equalizer, &prediction);
        eqrls_cccf_step(equalizer, Complex(samples.targets[t], samples.targets[t + 1]), prediction);
        predictions[t] = prediction.real(), predictions[t + 1] = prediction.imag();
    }
}

int main(int argc, char** argv) {
    if (argc == 1) std::printf("liquid-dsp %s\n", liquid_libversion());
    const Job job = receive_job(argc, argv);
    // The regulariser is fixed at 0.1.
    const double forgetting = job.parameters[1];
    std::vector<Complex> initial_weights(job.timed.inputs.size() / job.timed.size());
    return serve(job, [&](double* predictions) {
        const eqrls_cccf equalizer = eqrls_cccf_create(initial_weights.data(), initial_weights.size());
        eqrls_cccf_set_bw(equalizer, forgetting);
        const double seconds = seconds_of([&] { equalize_samples(equalizer, job.timed, predictions); });
        eqrls_cccf_destroy(equalizer);
        return seconds;
    });
}
