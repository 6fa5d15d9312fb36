//! The manual keeps up with the catalogue and with the saved format.

use kaf_core::catalogue::FILTERS;
use kaf_core::{AdaptiveFilter, Filter, FilterSpec, Inputs};

#[test]
fn every_filter_has_its_parameters_and_its_cost_listed() {
    let algorithms = concat!(
        include_str!("../../../docs/growing-filters.md"),
        include_str!("../../../docs/bounded-filters.md"),
        include_str!("../../../docs/linear-filters.md"),
    );
    let (_, costs) = include_str!("../../../docs/choosing.md").split_once("## Cost").unwrap();
    for name in FILTERS.iter().map(|filter| filter.name) {
        assert!(algorithms.contains(&format!("{{{{#parameters {name}}}}}")), "{name} has no table of parameters");
        assert!(costs.contains(&format!("`{name}`")), "choosing.md does not have {name}");
    }
}

#[test]
fn every_saved_array_is_described() -> anyhow::Result<()> {
    let page = include_str!("../../../docs/models.md");
    let (inputs, targets) = (Inputs::embed(&[0.1, 0.7, -0.4], 2)?, [0.3, -0.2, 0.5]);
    for name in FILTERS.iter().map(|filter| filter.name) {
        let mut filter = FilterSpec::new(name)?.tuned(&inputs, &targets)?.build()?;
        filter.update_block(&inputs, &targets)?;
        let model = serde_json::to_value(&filter)?;
        for array in model["state"].as_object().unwrap().keys() {
            assert!(page.contains(&format!("`{array}`")), "models.md does not have `{array}` of {name}");
        }
    }
    Ok(())
}

#[test]
fn the_model_in_the_manual_of_0_1_0_loads() -> anyhow::Result<()> {
    let json = r#"{
        "format": "kaf-model",
        "version": 1,
        "domain": "real",
        "spec": {"filter": "klms", "kernel": "gaussian", "width": 1, "step": 0.5},
        "samples": 2,
        "dimension": 1,
        "state": {"centres": [0, 1], "coefficients": [0.5, 0.25]}
    }"#;
    let prediction = AdaptiveFilter::<f64>::from_json(json)?.predict(&[0.0])?;
    assert!((prediction - (0.5 + 0.25 * (-0.5_f64).exp())).abs() < 1e-12);
    Ok(())
}
