//! The choice of taps, target taps and horizon.

use kaf_core::stream::Framing;

use crate::support::*;

#[test]
fn the_orders_and_the_dead_time_of_a_plant_are_found() {
    let inputs = draw_noise::<f64>(1, 600);
    let options = create_options(|options| {
        (options.selects_taps, options.selects_target_taps, options.selects_horizon) = (true, true, true);
    });
    let fit = fit_rows(&Framing::new(1, 1, 1, 0), &inputs, &add_noise(&simulate_plant(&inputs, 40), 2, 0.01), &options);
    let Framing { taps, target_taps, horizon, .. } = *fit.stream.get_framing();
    assert!(
        (horizon..horizon + taps as i64).contains(&40) && taps <= 13 && target_taps >= 2,
        "{taps} {target_taps} {horizon}"
    );
    assert!(fit.validation.free_run.unwrap().compute_accuracy().compute_rmse() < 0.03);
}

#[test]
fn the_delay_of_an_even_nonlinearity_is_found_in_either_direction() {
    let inputs = draw_noise::<f64>(1, 500);
    for delay in [-17, 60] {
        let targets = Vec::from_fn(500, |t| inputs.get((t as i64 - delay) as usize).map_or(0.0, |x| x * x));
        let options = create_options(|options| options.selects_horizon = true);
        let fit = fit_rows(&Framing::new(1, 1, 1, 0), &inputs, &add_noise(&targets, 2, 0.1), &options);
        assert_eq!(fit.stream.get_framing().horizon, delay);
    }
}
