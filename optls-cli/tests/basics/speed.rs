use csidh_nike::Backend;
use serde_json::Value;

use crate::Folder;

#[test]
fn json_has_each_back_end_and_operation_with_its_runs_and_counts() {
    let json = Folder::new().run("speed --set ctidh-512 --runs 2 --json");
    let report: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(report["format_version"], 1);
    let record = &report["sets"][0];
    let set: csidh_nike::ParameterSet = "ctidh-512".parse().unwrap();
    assert_eq!(record["backend"], set.fastest_backend().name());

    let field = record["field"].as_array().unwrap();
    let backends = field.iter().map(|row| row["backend"].as_str().unwrap());
    assert!(backends.eq(set.backends().map(Backend::name)));
    assert!(field.iter().all(|row| number(&row["multiply_ns"]) > 0.0));

    let mut names = Vec::new();
    for row in record["operations"].as_array().unwrap() {
        names.push(format!(
            "{} {}",
            row["operation"].as_str().unwrap(),
            row["keys"]
        ));
        assert_eq!(row["runs_s"].as_array().unwrap().len(), 2);
        assert!(number(&row["median_s"]) > 0.0, "{row}");
        assert!(number(&row["counts"]["multiplications"]) > 1000.0, "{row}");
        assert!(
            (0.1..=1.0).contains(&number(&row["counts"]["lanes_used"])),
            "{row}"
        );
    }
    if set.fastest_backend() == Backend::Ifma {
        assert_eq!(names.pop().unwrap(), "key_generation 8");
    }
    assert_eq!(
        names.join(", "),
        "key_generation 1, validation 1, action 1, derivation 1, fault_checked_action 1, action 2, key_generation 4, \
         curve_validation 1"
    );

    let products =
        |list: &str, index: usize| number(&record[list][index]["counts"]["multiplications"]);
    assert!(
        products("operations", 4) > products("operations", 2),
        "the checks ran"
    );
    assert_eq!(record["algorithms"][0]["operation"], "meyer-reith-vartime");
    assert!((0..6).all(|index| products("algorithms", index) > 100_000.0));
}

#[test]
fn dctidh_has_seedless_keys_and_two_core_times_stand_apart() {
    let json = Folder::new().run("speed --set dctidh-2048 --runs 1 --no-batches --json");
    let record = &serde_json::from_str::<Value>(&json).unwrap()["sets"][0];
    let multiplications = |name: &str| {
        let mut rows = record["operations"].as_array().unwrap().iter();
        number(&rows.find(|row| row["operation"] == name).unwrap()["counts"]["multiplications"])
    };
    assert!(multiplications("key_generation_without_seed") < multiplications("key_generation"));
    assert!(multiplications("curve_validation") < multiplications("validation"));

    if std::thread::available_parallelism().unwrap().get() == 1 {
        assert_eq!(record.get("on_two_cores"), None);
        return;
    }
    let rows = record["on_two_cores"].as_array().unwrap();
    let names = rows.iter().map(|row| row["operation"].as_str().unwrap());
    assert!(names.eq(["derivation", "key_generation_without_seed"]));
    assert!(rows.iter().all(|row| number(&row["median_s"]) > 0.0));
}

#[test]
fn a_forced_back_end_is_the_only_one_in_the_tables() {
    let tables =
        Folder::new().run("speed --set ctidh-512 --backend portable --runs 1 --no-batches");
    let rows = Vec::from_iter(tables.lines().filter(|line| line.contains("portable")));
    assert_eq!(rows.len(), 8, "{tables}");
    assert!(
        Backend::all()
            .skip(1)
            .all(|other| !tables.contains(other.name())),
        "{tables}"
    );
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
