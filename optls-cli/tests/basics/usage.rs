use std::collections::BTreeMap;
use std::io;

use crate::Folder;

#[test]
fn every_command_has_help_with_an_example() {
    let folder = Folder::new();
    let mut commands = vec![String::new()];
    let mut texts = BTreeMap::new();
    while let Some(command) = commands.pop() {
        let help = folder.run(&format!("{command} --help"));
        assert!(help.contains("Example"), "optls{command} has no example");
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next());
        commands.extend(
            names
                .filter(|name| *name != "help")
                .map(|name| format!("{command} {name}")),
        );
        texts.insert(command.clone(), format!("$ optls{command} --help\n{help}"));
    }
    insta::assert_snapshot!("help", Vec::from_iter(texts.into_values()).join("\n"));
}

#[test]
fn wrong_usage_ends_with_status_2_and_lists_the_valid_values() {
    let folder = Folder::new();
    folder.refuses("", 2, "Usage");
    folder.refuses("key new", 2, "--out");
    folder.refuses("key new --set csidh-512 --out key.pem", 2, "dcsidh-9216");
    folder.refuses("key shared a b --length 16", 2, "--label");
    folder.refuses("speed --backend sse", 2, "portable");
    folder.refuses("speed --runs 0", 2, "--runs");
}

#[test]
fn completions_know_the_commands_and_the_sets() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::new().run(&format!("completions {shell}"));
        assert!(
            script.contains("speed") && script.contains("dcsidh-9216"),
            "{shell}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    for arguments in ["completions bash", "key new --out -", "--help"] {
        let (_, writer) = io::pipe().unwrap();
        let output = folder.command(arguments).stdout(writer).output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error() {
    let full = std::fs::File::options()
        .write(true)
        .open("/dev/full")
        .unwrap();
    let folder = Folder::new();
    let output = folder
        .command("key new --out -")
        .stdout(full)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
}
