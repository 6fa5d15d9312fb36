//! The published names, and what a quaternion-valued kernel adds.

use kaf_quat::{
    Filter, Gaussian, GaussianLinear, Qlms, Qrls, QuatKlms, Quaternion, QuaternionKrls, QuaternionKrmvlc, Value,
    WlQlms, WlQrls, WlQuatKlms,
};

#[test]
fn each_name_builds_its_filter() {
    let kernel = GaussianLinear::new(1.0).unwrap();
    let filters = [
        (Qlms::builder().build(), "lms", false),
        (WlQlms::builder().build(), "lms", true),
        (Qrls::builder().build(), "rls", false),
        (WlQrls::builder().build(), "rls", true),
        (QuatKlms::builder(kernel).build(), "klms", false),
        (WlQuatKlms::builder(kernel).build(), "klms", true),
        (QuaternionKrls::builder(kernel).build(), "krls", false),
        (QuaternionKrmvlc::builder(kernel).build(), "krmvlc", false),
    ];
    for (filter, name, widely_linear) in filters {
        let filter = filter.unwrap();
        assert_eq!(filter.spec().name(), name);
        assert_eq!(filter.spec().get("widely-linear"), Some(&Value::from(widely_linear)));
    }
}

/// Four real filters could never do this: each part of their output depends on that part of the targets alone.
#[test]
fn a_quaternion_valued_kernel_couples_the_parts() {
    let builders = [
        QuaternionKrls::builder(Gaussian::new(1.0).unwrap()),
        QuaternionKrls::builder(GaussianLinear::new(1.0).unwrap()),
    ];
    let [separate, coupled] = builders.map(|builder| {
        let mut filter = builder.build().unwrap();
        filter.update(&[Quaternion::I], Quaternion::ONE).unwrap();
        filter.predict(&[Quaternion::J]).unwrap()
    });
    assert_eq!(separate.vector(), [0.0; 3]);
    // 1 + i*j = 1 − k
    assert!(coupled.re > 0.1 && (coupled.re + coupled.k).abs() < 1e-12, "{coupled}");
}
