//! Writing one file whole, and several together.

use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;
use std::time::Duration;

use optls_files::{Access, FolderLock, write};

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().mode() & 0o777
}

/// Each name in `folder` with its contents, in order.
fn contents(folder: &Path) -> Vec<String> {
    let describe = |entry: fs::DirEntry| {
        let text = fs::read_to_string(entry.path()).unwrap_or_default();
        format!("{}={text}", entry.file_name().display())
    };
    let mut files = Vec::from_iter(fs::read_dir(folder).unwrap().flatten().map(describe));
    files.sort();
    files
}

#[test]
fn a_replaced_file_keeps_its_owner_group_and_mode() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key");
    write(&path, "first", Access::Secret).unwrap();
    assert_eq!(mode(&path), 0o600);

    if chown(&path, Some(1), Some(2)).is_err() {
        eprintln!("NOT RUN: keeping another owner, which needs root");
    }
    let owner = || {
        path.metadata()
            .map(|file| (file.uid(), file.gid()))
            .unwrap()
    };
    let before = owner();
    for (old_mode, access, new_mode) in [
        (0o640, Access::Secret, 0o640),
        (0o400, Access::Public, 0o400),
        (0o664, Access::Public, 0o664),
        (0o644, Access::Secret, 0o600),
    ] {
        fs::set_permissions(&path, Permissions::from_mode(old_mode)).unwrap();
        write(&path, "next", access).unwrap();
        assert_eq!((owner(), mode(&path)), (before, new_mode));
    }
    assert_eq!(contents(folder.path()), ["key=next"]);
}

#[test]
fn a_link_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link");
    symlink("elsewhere", &link).unwrap();
    let error = write(&link, "new", Access::Public).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(link.is_symlink());
}

#[test]
fn an_update_changes_all_files_or_none() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a"), "old").unwrap();
    let mut lock = FolderLock::new(folder.path(), || ()).unwrap();
    for (commit, expected) in [(false, &["a=old"][..]), (true, &["a=new", "b=new"])] {
        let mut update = lock.update().unwrap();
        for name in ["a", "b"] {
            let fill = |file: &mut fs::File| file.write_all(b"new");
            update.add(name, Access::Public, fill).unwrap();
        }
        if commit {
            update.commit().unwrap();
        } else {
            drop(update);
        }
        assert_eq!(contents(folder.path()), expected);
    }
}

#[test]
fn the_next_holder_finishes_only_what_was_decided_and_overwrites_nothing_newer() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let leave = |hidden, text| {
        fs::create_dir(path(hidden)).unwrap();
        fs::write(path(hidden).join("a"), text).unwrap();
    };
    let lock = || FolderLock::new(folder.path(), || ()).map(drop);
    fs::write(path("a"), "old").unwrap();
    leave(".optls-drafts", "half");
    lock().unwrap();
    assert_eq!(contents(folder.path()), ["a=old"]);

    leave(".optls-decided", "new");
    lock().unwrap();
    assert_eq!(contents(folder.path()), ["a=new"]);

    leave(".optls-decided", "newer");
    // Longer than a tick of the file system's clock.
    std::thread::sleep(Duration::from_millis(30));
    fs::write(path("a"), "put here since").unwrap();
    assert_eq!(lock().unwrap_err().kind(), ErrorKind::AlreadyExists);
    assert_eq!(fs::read_to_string(path("a")).unwrap(), "put here since");
}
