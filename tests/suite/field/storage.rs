use embedded_storage::nor_flash::NorFlash;
use rand::RngExt;
use smolfit::table::{Selection, Table};
use smolfit::{ModelKind, Options, train};
use smolfit_core::recalibration::Corrector;
use smolfit_core::storage::{Layout, Store, StoreError};
use smolfit_core::train::stream::{StreamTrainer, workspace_len};
use smolfit_tests::{assert_close, rng};

use super::flash::{Flash, Torn};
use super::model_of_a_sum;

/// Two banks of all pages but the last two, which are the slots.
fn open<F: NorFlash>(flash: &mut F) -> Store<&mut F> {
    let page = F::ERASE_SIZE as u32;
    let end = flash.capacity() as u32 - 2 * page;
    let layout = Layout {
        banks: [0..end / 2, end / 2..end],
        slots: [end..end + page, end + page..end + 2 * page],
    };
    Store::new(flash, layout).unwrap()
}

fn state(version: u64, length: usize) -> Vec<u8> {
    let mut rng = rng(version);
    (0..length).map(|_| rng.random()).collect()
}

fn restored(flash: &mut impl NorFlash, name: u8) -> Option<Vec<u8>> {
    open(flash).restore(name, &mut [0; 4096]).unwrap().map(<[u8]>::to_vec)
}

fn installed<const WORD: usize, const PAGE: usize>(
    flash: &mut Flash<WORD, PAGE>,
) -> Option<Vec<u8>> {
    let place = open(flash).installed().unwrap()?;
    Some(flash.bytes[place.start as usize..place.end as usize].to_vec())
}

/// Runs `change` with a cut at each of its writes and erases in turn, and hands `check` the flash
/// as it comes back up. Then it lets the change through.
fn at_every_cut<const WORD: usize, const PAGE: usize>(
    flash: &mut Flash<WORD, PAGE>,
    change: impl Fn(&mut Flash<WORD, PAGE>) -> bool,
    check: impl Fn(&mut Flash<WORD, PAGE>),
) {
    for operations in 0.. {
        for torn in Torn::ALL {
            let mut doomed = Flash { cut: Some((operations, torn)), ..flash.clone() };
            let succeeded = change(&mut doomed);
            doomed.cut = None;
            if succeeded {
                assert!(operations > 0);
                return *flash = doomed;
            }
            check(&mut doomed);
        }
    }
}

fn saves_survive_cuts<const WORD: usize, const PAGE: usize>(
    bank_pages: usize,
    saves: u64,
    length: usize,
) {
    let mut flash = Flash::<WORD, PAGE>::erased(bank_pages + 2);
    open(&mut flash).save(9, b"a bystander").unwrap();
    for version in 0..saves {
        let (old, new) =
            (version.checked_sub(1).map(|old| state(old, length)), state(version, length));
        let next = state(version + 100, length);
        at_every_cut(
            &mut flash,
            |flash| open(flash).save(0, &new).is_ok(),
            |flash| {
                let found = restored(flash, 0);
                assert!(
                    found == old || found.as_ref() == Some(&new),
                    "save {version} left neither state"
                );
                open(flash).save(0, &next).unwrap();
                assert_eq!(restored(flash, 0).as_ref(), Some(&next));
                assert_eq!(restored(flash, 9).unwrap(), b"a bystander");
            },
        );
        assert_eq!(restored(&mut flash, 0), Some(new));
    }
    assert!(flash.erases > bank_pages, "no bank was used twice");
}

#[test]
fn a_cut_in_a_save_leaves_the_old_state_or_the_new() {
    saves_survive_cuts::<4, 1024>(4, 8, Corrector::SAVED_LEN);
}

#[test]
fn so_it_does_with_wide_words_and_state_larger_than_a_page() {
    saves_survive_cuts::<16, 512>(8, 6, 600);
}

#[test]
fn a_cut_in_a_replacement_leaves_the_old_model_or_the_new() {
    let (mut flash, mut old) = (Flash::<8, 1024>::erased(4), None);
    let built_in = model_of_a_sum(20, 0);
    for version in 1..4 {
        let model = model_of_a_sum(20, version);
        let new = Some(model.bytes().to_vec());
        at_every_cut(
            &mut flash,
            |flash| open(flash).install(&built_in.core(), &model.core()).is_ok(),
            |flash| assert!([&old, &new].contains(&&installed(flash))),
        );
        assert_eq!(installed(&mut flash), new);
        old = new;
    }
}

#[test]
fn a_replacement_must_have_the_same_columns_and_fit() {
    let (mut flash, current) = (Flash::<4, 256>::erased(10), model_of_a_sum(1, 1));
    let column: Vec<f64> = (0..20).map(|row| f64::from(row * row)).collect();
    let renamed =
        Table::from_columns([("volts", column.clone()), ("y", column)], &Selection::default());
    let options = Options::builder().model(ModelKind::Linear).build().unwrap();
    for other in [model_of_a_sum(2, 1), train(&renamed.unwrap(), &options).unwrap().model] {
        assert_eq!(
            open(&mut flash).install(&current.core(), &other.core()),
            Err(StoreError::OtherColumns)
        );
    }
    let large = model_of_a_sum(30, 1);
    assert_eq!(open(&mut flash).install(&large.core(), &large.core()), Err(StoreError::Full));
    flash.worn = Some(8 * 256);
    assert_eq!(
        open(&mut flash).install(&current.core(), &current.core()),
        Err(StoreError::Corrupt)
    );
    assert_eq!(installed(&mut flash), None);
}

#[test]
fn a_save_costs_the_documented_erases() {
    let mut flash = Flash::<4, 4096>::erased(4);
    (0..200).for_each(|version| {
        open(&mut flash).save(0, &state(version, Corrector::SAVED_LEN)).unwrap()
    });
    assert!((30..=42).contains(&flash.erases), "{}", flash.erases);
}

#[test]
fn limits_are_errors_that_lose_nothing() {
    let mut flash = Flash::<4, 1024>::erased(6);
    open(&mut flash).save(0, &state(0, 300)).unwrap();
    assert_eq!(open(&mut flash).restore(0, &mut [0; 299]), Err(StoreError::Buffer { needed: 300 }));
    assert_eq!(open(&mut flash).save(0, &state(1, 4000)), Err(StoreError::Full));
    assert_eq!(restored(&mut flash, 0), Some(state(0, 300)));
    open(&mut flash).clear().unwrap();
    assert_eq!(restored(&mut flash, 0), None);

    for (bank, slot) in
        [(0..0, 0..0), (0..1000, 0..0), (0..2048, 0..0), (0..1024, 0..1024), (0..1024, 6144..7168)]
    {
        let layout = Layout { banks: [bank, 1024..2048], slots: [slot, 0..0] };
        assert!(matches!(Store::new(&mut flash, layout), Err(StoreError::Layout)));
    }
}

#[test]
fn flash_that_held_something_else_needs_no_erase() {
    for seed in 0..50 {
        let mut flash = Flash { bytes: state(seed, 6144), ..Flash::<4, 1024>::erased(0) };
        assert_eq!(restored(&mut flash, 0), None);
        open(&mut flash).save(0, b"state").unwrap();
        assert_eq!(restored(&mut flash, 0).unwrap(), b"state");
    }
}

#[test]
fn damaged_flash_gives_saved_state_or_none_or_an_error() {
    let (mut flash, mut rng) = (Flash::<4, 1024>::erased(6), rng(1));
    let versions: Vec<Vec<u8>> = (0..4).map(|version| state(version, 150)).collect();
    versions.iter().for_each(|state| open(&mut flash).save(0, state).unwrap());
    for _ in 0..300 {
        let mut damaged = flash.clone();
        (0..3).for_each(|_| damaged.bytes[rng.random_range(0..1100)] = rng.random());
        if let Ok(Some(found)) = open(&mut damaged).restore(0, &mut [0; 256]) {
            assert!(versions.iter().any(|state| state == found));
        }
    }
}

/// The image is from release 0.1, and must never be written anew.
#[test]
fn flash_from_the_first_release_still_opens() {
    let bytes = include_bytes!("../../stored/flash.bin").to_vec();
    let mut flash = Flash { bytes, ..Flash::<4, 1024>::erased(0) };
    let mut trainer = StreamTrainer::<8, 1, { workspace_len(8, 1) }>::new();
    trainer.restore(&restored(&mut flash, 1).unwrap()).unwrap();
    let (model, mut output) = (trainer.model().unwrap(), [0.0]);
    assert_eq!(installed(&mut flash).unwrap(), model.bytes());

    let _ = model.predict(&[2.0], &mut output, &mut [0.0]).unwrap();
    let corrector = Corrector::from_bytes(&model, &restored(&mut flash, 0).unwrap()).unwrap();
    let corrected = corrector.correct(&model, &[2.0], output[0]).unwrap().value;
    assert_close(&[output[0].into(), corrected.into()], &[3.9931588, 4.9776464], 1e-6);
}
