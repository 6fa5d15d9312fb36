"""`kaf.Stream` and `kaf.fit` against filters on explicit lags, and against known systems."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kaf


def create_nlms():
    return kaf.Filter("nlms", step=0.5, scaling="none")


def shift_signal(signal, lag):
    return np.concatenate([np.zeros(lag), signal[: len(signal) - lag]])


@pytest.mark.parametrize("horizon", [0, 1, -2])
def test_stream_equals_filter_on_explicit_lags(rng, horizon):
    signal, targets = rng.normal(size=(2, 2500))
    stream = kaf.Stream(create_nlms(), taps=3, horizon=horizon)
    first, second = stream.learn(signal[:7], targets[:7]), stream.learn(signal[7:], targets[7:])

    rows = np.arange(max(0, -horizon), 2500 - max(0, horizon))
    lags = np.column_stack([shift_signal(signal, lag) for lag in range(3)])
    expected = create_nlms().update_block(lags[rows], targets[rows + horizon])
    assert_allclose(np.concatenate([first.predictions, second.predictions]), expected, atol=1e-9)
    assert first.first_index == max(0, horizon)
    assert_array_equal(second.targets, targets[second.first_index :][: len(second.targets)])


def test_series_forecast_continues_complex_sinusoids():
    series = np.exp(1j * np.outer(np.arange(220), [0.3, 0.7]))
    stream = kaf.Stream(kaf.Filter("rls", regularization=1e-6, scaling="none"), taps=1)
    stream.learn(series[:200])
    forecast = stream.forecast(20)
    assert_allclose(forecast.predictions, series[200:], atol=1e-4)
    assert (forecast.first_index, forecast.targets, stream.row_count, len(stream.filters)) == (200, None, 200, 2)


def test_missing_target_is_predicted_and_not_learned(samples):
    inputs, targets = samples
    targets[100:110] = np.nan
    stream = kaf.Stream(create_nlms())
    assert np.isfinite(stream.learn(inputs, targets).predictions).all()
    assert stream.filters[0].sample_count == 290


def test_intervals_cover_stated_share(rng):
    inputs = rng.normal(size=4000)
    outputs = kaf.Stream("rls").learn(inputs, 2 * inputs + rng.laplace(size=4000), interval=0.9)
    assert outputs.radii[0] == np.inf
    assert np.mean(abs(outputs.targets - outputs.predictions) <= outputs.radii) == pytest.approx(0.9, abs=0.015)
    assert np.median(outputs.radii) == pytest.approx(np.log(10), rel=0.1)


def test_intervals_continue_across_calls(samples):
    whole, by_row = kaf.Stream(create_nlms()), kaf.Stream(create_nlms())
    for method in (kaf.Stream.learn, kaf.Stream.predict):
        radii = [method(by_row, [x], d, interval=0.9).radii for x, d in zip(*samples, strict=True)]
        assert_allclose(np.concatenate(radii), method(whole, *samples, interval=0.9).radii)


def test_simulation_feeds_back_predictions(plant):
    inputs, targets = plant
    stream = kaf.Stream(create_nlms(), target_taps=1)
    stream.learn(inputs, targets)
    saved, (input_weight, target_weight) = stream.to_json(), stream.filters[0].weights

    def compute_free_run(output, inputs):
        return [output := input_weight * value + target_weight * output for value in inputs]

    assert_allclose(stream.simulate(inputs[:30]).predictions, compute_free_run(targets[-1], inputs[:30]))
    assert_allclose(stream.simulate(inputs[:30], [0, 5]).predictions[2:], compute_free_run(5, inputs[2:30]))
    assert stream.to_json() == saved


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda stream: stream.learn(np.ones((5, 2)), np.ones(5)), r"shape \(5, 2\), but must have shape \(rows, 1\)"),
        (lambda stream: stream.learn(np.ones(5), np.ones(4)), "5 inputs but 4 targets"),
        (lambda stream: stream.learn(np.ones(5)), "`targets` is required"),
        (lambda stream: stream.predict(np.ones(5)), "`simulate` runs without them"),
        (lambda stream: stream.learn(np.ones(5), np.ones(5), restart=True, interval=2), "`interval` is 2"),
        (lambda stream: stream.learn(np.ones(3000), [*np.ones(2999), np.inf]), "at row 3500: the target holds inf"),
        (lambda stream: stream.simulate(np.ones(2), np.ones(3)), "`initial_targets` has 3 rows"),
        (lambda stream: stream.forecast(10**15), "must be at most 1000000"),
        (lambda stream: stream.forecast(-1), "`row_count` is -1"),
        (lambda stream: kaf.Stream(stream.filters[0]), "must be untrained"),
        (lambda stream: kaf.Stream(taps=0).learn([1, 2]), "`taps` is 0"),
        (lambda stream: kaf.Stream().forecast(1), "call `learn` first"),
        (lambda stream: kaf.Stream.from_json(stream.filters[0].to_json()), "bare filter"),
        (lambda stream: kaf.fit([1], [1], test_inputs=[[1, 2]], test_targets=[1]), "`test_inputs` has shape"),
        (lambda stream: kaf.fit(np.ones(5), np.ones(5)), "too few rows"),
        (lambda stream: kaf.fit(np.ones(99), np.ones(99), kernel="cubic"), "`cubic` is not a kernel of a fit"),
    ],
)
def test_invalid_call_changes_nothing(plant, call, message):
    stream = kaf.Stream(create_nlms(), target_taps=1)
    stream.learn(*plant)
    saved = stream.to_json()
    with pytest.raises(ValueError, match=message):
        call(stream)
    assert stream.to_json() == saved


def test_fit_identifies_narx_system(plant):
    inputs, targets = plant
    test_inputs, test_targets = inputs[400:], targets[400:]
    fit = kaf.fit(inputs[:400], targets[:400], target_taps=1, test_inputs=test_inputs, test_targets=test_targets)
    assert fit.free_run.rmse < 0.02
    assert fit.linear_free_run.rmse > 0.1
    simulated = fit.model.simulate(test_inputs, test_targets[:1], interval=0.9)
    errors = (simulated.predictions - test_targets)[1:]
    assert fit.free_run.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert fit.free_run.nmse_db == pytest.approx(10 * np.log10(np.mean(errors**2) / np.var(test_targets[1:])))
    assert np.mean(abs(errors) <= simulated.radii[1:]) == pytest.approx(0.9, abs=0.02)


def test_fit_selects_delay(rng):
    inputs = rng.normal(size=(200, 2)) @ [1, 1j]
    fit = kaf.fit(inputs, np.roll(1j * inputs, 5) + 0.01 * rng.normal(size=200), horizon="auto", budget=20)
    assert (fit.model.taps, fit.model.horizon, fit.model.filters[0].domain, fit.free_run) == (1, 5, "complex", None)
