//! Copying, resetting and sharing a filter.

use std::collections::BTreeSet;
use std::thread;

use kaf_core::catalogue::{CRITERIA, FILTERS};
use kaf_core::{Filter, Scalar};

use crate::support::{self, Data, Settings, by_block, by_sample, every_filter, in_every_domain};

in_every_domain!(a_copy_continues_identically, reset_gives_a_new_filter, threads_can_share_and_own_a_filter);

fn a_copy_continues_identically<T: Scalar>() {
    let data = Data::<T>::noisy(50, 60);
    for settings in every_filter() {
        let mut filter = settings.build();
        by_block(&mut filter, &data.slice(0..30));
        let mut copy = filter.clone();
        assert_eq!(by_sample(&mut filter, &data), by_sample(&mut copy, &data), "{settings}");
    }
}

fn reset_gives_a_new_filter<T: Scalar>() {
    let (first, second) = (Data::<T>::noisy(51, 30), Data::<T>::clean(52, 30, 3));
    for settings in every_filter() {
        let mut filter = settings.build();
        by_sample(&mut filter, &first);
        filter.reset();
        assert_eq!((filter.samples(), filter.dimension(), filter.dictionary_size()), (0, None, 0));
        assert_eq!(by_sample(&mut filter, &second), by_sample(&mut settings.build(), &second), "{settings}");
    }
}

fn threads_can_share_and_own_a_filter<T: Scalar>() {
    let data = Data::<T>::noisy(53, 30);
    for settings in every_filter() {
        let mut filter: Box<dyn Filter<T> + Send + Sync> = Box::new(settings.build());
        thread::scope(|scope| scope.spawn(|| by_sample(filter.as_mut(), &data)).join().unwrap());
        let predict = || filter.predict_block(&data.inputs).unwrap();
        let shared =
            thread::scope(|scope| [scope.spawn(predict), scope.spawn(predict)].map(|task| task.join().unwrap()));
        assert_eq!(shared, [predict(), predict()], "{settings}");
    }
}

#[test]
fn these_tests_cover_the_whole_catalogue() {
    let tested: BTreeSet<_> = Settings::all().map(|settings| settings.name().to_owned()).collect();
    assert_eq!(tested, FILTERS.iter().map(|entry| entry.name.to_owned()).collect());
    assert_eq!(support::CRITERIA.len(), CRITERIA.len());
}
