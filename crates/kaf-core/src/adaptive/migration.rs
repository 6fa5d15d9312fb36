//! The migration of `kaf-model` 1, whose state was a flat map of arrays.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use crate::compose::Scaling;
use crate::state::{deserialize_json, load_scalars, validate_length};
use crate::{FilterSpec, Result, Scalar, Value};

/// Each array whose name or form has changed, with the path of each of its numbers, or of the whole array (`[]`).
/// A `#` marks a whole number.
const PATHS: &[(&str, &[&str])] = &[
    ("factor", &["system/factor[]"]),
    ("factor-reciprocals", &["system/reciprocals[]"]),
    ("whitened", &["system/whitened[]"]),
    ("faded-regularization", &["faded-regularization"]),
    ("oldest", &["oldest-index#"]),
    ("error-power", &["errors/variance", "errors/median-variance"]),
    ("error-recent", &["errors/recent-squares[]"]),
    ("error-count", &["errors/counter#"]),
    ("target-power", &["targets/variance", "targets/median-variance"]),
    ("target-recent", &["targets/recent-squares[]"]),
    ("target-count", &["targets/counter#"]),
    ("trend", &["variable-forgetting/trend[]"]),
    ("change-evidence", &["variable-forgetting/mean-cosine", "variable-forgetting/mean-log-variance"]),
    ("forgetting-rate", &["variable-forgetting/rate"]),
    ("input-energy", &["mean-energy"]),
    ("mixer", &["correlation", "energy"]),
];

/// Rewrites `spec` and `state` as version 2. Returns the scaling of a `tracker` that had restarted at another level.
pub(super) fn migrate_version_1<T: Scalar>(spec: &mut FilterSpec, state: &mut Json) -> Result<Option<Scaling>> {
    let mut arrays: BTreeMap<String, Vec<f64>> = deserialize_json(std::mem::replace(state, Map::new().into()))?;
    let (is_tracker, mut restart_scaling) = (spec.name() == "tracker", None);
    if is_tracker {
        spec.set("mixer-forgetting", 0.99)?;
        spec.set("extrapolate", false)?;
        // The change detector of version 2 starts from no evidence.
        arrays.remove("wild-count");
        if let Some(levels) = arrays.remove("levels") {
            let (level, scaling) =
                (load_scalars::<T>("levels", &levels, 2)?[0], Scaling::parse_settings(&spec.settings));
            let scale = spec.get("target-scale").and_then(Value::as_number).unwrap_or(1.0);
            let offsets = scaling.target_offset.iter().copied().cycle().chain(std::iter::repeat(0.0));
            let target_offset = level.parts().zip(offsets).map(|(level, offset)| offset + level * scale).collect();
            restart_scaling = (level != T::ZERO).then_some(Scaling { target_offset, ..scaling });
        }
    }
    for (key, values) in arrays {
        let (component, name) = match (is_tracker, key.as_str(), key.strip_prefix("linear-")) {
            (false, name, _) => ("", name),
            (true, _, Some(name)) | (true, name @ "input-energy", _) => ("linear/", name),
            (true, name @ "mixer", _) => ("mixer/", name),
            (true, name, _) => ("kernel/", name),
        };
        let paths = PATHS.iter().find(|(old_name, _)| *old_name == name).map(|(_, paths)| *paths);
        match paths.map_or(Some(name), |paths| paths[0].strip_suffix("[]")) {
            Some(path) => insert_value(state, component, path, values.into()),
            None => {
                let paths = paths.unwrap_or_default();
                validate_length(&key, values.len(), paths.len())?;
                for (path, value) in paths.iter().zip(values) {
                    let is_count = path.ends_with('#') && value >= 0.0 && value.fract() == 0.0;
                    insert_value(
                        state,
                        component,
                        path.trim_end_matches('#'),
                        if is_count { (value as u64).into() } else { value.into() },
                    );
                }
            }
        }
    }
    Ok(restart_scaling)
}

fn insert_value(state: &mut Json, component: &str, path: &str, value: Json) {
    let path = format!("{component}{path}");
    let slot = path.split('/').fold(state, |parent, key| {
        // A key of a damaged file may collide with a path; validation then reports the missing fields.
        if !parent.is_object() {
            *parent = Map::new().into();
        }
        &mut parent[key]
    });
    *slot = value;
}
