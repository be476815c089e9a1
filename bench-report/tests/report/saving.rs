use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use bench_report::{Error, Report};
use bench_results::Results;

use crate::{STORED_RUN, line, results_of};

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let file = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().unwrap();
        (name, fs::read(entry.path()).unwrap_or_default())
    };
    entries.map(file).collect()
}

fn large() -> Report {
    Report::new(&Results::read(STORED_RUN).unwrap())
}

fn small() -> Report {
    Report::new(&results_of([line("a", "b", 0.5)]))
}

#[test]
fn an_earlier_report_is_replaced_whole_and_other_files_stay() {
    let [fresh, used] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    large().save(&used).unwrap();
    let plot = fs::read(used.path().join("timeline.svg")).unwrap();
    for folder in [&fresh, &used] {
        fs::write(folder.path().join("timeline-kept.svg"), &plot).unwrap();
        fs::write(folder.path().join("sweep.svg"), "<svg>mine</svg>").unwrap();
        small().save(folder).unwrap();
    }
    let files = contents(used.path());
    assert!(files.contains_key("timeline-kept.svg") && files.contains_key("sweep.svg"));
    assert!(files == contents(fresh.path()), "{:?}", files.keys());
}

#[test]
fn reports_saved_at_once_do_not_mix() {
    let [first, second, shared] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let reports = [large(), small()];
    std::thread::scope(|scope| {
        for (report, own) in reports.iter().zip([&first, &second]) {
            report.save(own).unwrap();
            scope.spawn(|| (0..3).for_each(|_| report.save(&shared).unwrap()));
        }
    });
    assert!([contents(first.path()), contents(second.path())].contains(&contents(shared.path())));
}

#[cfg(unix)]
#[test]
fn a_link_is_not_followed_and_nothing_changes() {
    let [folder, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    large().save(&folder).unwrap();
    let link = folder.path().join("bytes.csv");
    let target = outside.path().join("notes");
    fs::write(&target, "mine").unwrap();
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    let before = contents(folder.path());
    let error = small().save(&folder).unwrap_err();
    assert!(matches!(error, Error::Files(bench_results::Error::Io { path, .. }) if path == link));
    assert!(contents(folder.path()) == before);
}

#[test]
fn the_input_is_neither_replaced_nor_removed() {
    for (name, is_in_the_way) in [("detailed.csv", true), ("primitives.csv", false)] {
        let folder = tempfile::tempdir().unwrap();
        let input = folder.path().join(name);
        fs::copy(format!("{STORED_RUN}/samples.csv"), &input).unwrap();
        let before = fs::read(&input).unwrap();
        let saved = Report::new(&Results::read(&input).unwrap()).save(&folder);
        assert_eq!(saved.is_err(), is_in_the_way, "{saved:?}");
        assert_eq!(fs::read(&input).unwrap(), before);
    }
}

#[test]
fn the_page_can_be_saved_alone() {
    let folder = tempfile::tempdir().unwrap();
    large().save_page(&folder).unwrap();
    assert_eq!(
        Vec::from_iter(contents(folder.path()).into_keys()),
        ["report.html"]
    );
}
