//! `runs setup helix`. That Helix accepts the result is tested in `e2e/helix`.

use std::path::Path;

use crate::support::{Outcome, Project};

const SETTINGS: &str = "helix/languages.toml";
const BINARY: &str = env!("CARGO_BIN_EXE_runs");

fn setup(project: &Project, flags: &[&str]) -> Outcome {
    let mut command = project.command(&["setup", "helix"]);
    let path = Path::new(BINARY).parent().unwrap();
    Outcome::of(command.args(flags).env("XDG_CONFIG_HOME", &project.root).env("PATH", path))
}

/// The settings afterwards, which a second run must leave alone.
fn merged(settings: &str) -> String {
    let project = Project::new(&[(SETTINGS, settings)]);
    assert_eq!(setup(&project, &[]).status, 0);
    setup(&project, &[]).refused(0, "set up already");
    project.read(SETTINGS)
}

#[test]
fn a_dry_run_lists_what_a_real_one_writes() {
    let project = Project::new(&[]);
    let listed = setup(&project, &["--dry-run"]).stdout;
    assert!(!project.root.join("helix").exists());
    assert_eq!(setup(&project, &[]).stdout, listed);
    assert!(listed.lines().all(|line| Path::new(&line["create ".len()..]).is_file()));
    assert_eq!(project.read(SETTINGS), include_str!("../../../../editors/helix/languages.toml"));

    project.write("helix/runtime/queries/runs/locals.scm", "; from an older release");
    let updated = setup(&project, &[]).stdout;
    assert!(updated.starts_with("update ") && updated.ends_with("locals.scm\n"), "{updated}");
    assert_eq!(
        project.read("helix/runtime/queries/runs/locals.scm.~1~"),
        "; from an older release"
    );
}

#[test]
fn the_users_settings_and_comments_stay() {
    let theirs = "\
# Mine.
[[language]]
name = 'runs'
auto-format = false  # I like my layout

[language-server.runs]
command = 'my-wrapper'

[[language]]
name   = \"rust\"
[language.auto-pairs]
'(' = ')'
# The end.
";
    let after = merged(theirs);
    let mut lines = after.lines();
    assert!(theirs.lines().all(|line| lines.any(|kept| kept == line)), "{after}");
    for (part, times) in [("auto-format", 1), ("'my-wrapper'\nargs = [\"lsp\"]", 1), ("[[la", 8)] {
        assert_eq!(after.matches(part).count(), times, "{part} in {after}");
    }
    assert!(after.find("[language.debugger]") < after.find("\"rust\""), "{after}");

    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(merged(&as_on_windows(theirs)), as_on_windows(&after));
}

#[test]
fn inline_and_dotted_settings_are_added_to() {
    let after = merged("language = [{ name = 'runs' }]\nlanguage-server.other.command = 'x'\n");
    for part in ["{ name = 'runs' ", "\"play\"", "runs-manifest", "other.command = 'x'", "lsp"] {
        assert!(after.contains(part), "{part} in {after}");
    }
}

#[test]
#[cfg(unix)]
fn a_binary_that_is_not_on_the_path_is_named_in_full() {
    let project = Project::new(&[(SETTINGS, "[language-server.runs]\ncommand = '/old/runs' # a")]);
    let mut command = project.command(&["setup", "helix"]);
    Outcome::of(command.env("XDG_CONFIG_HOME", &project.root).env("PATH", ""));
    let own = Path::new(BINARY).canonicalize().unwrap();
    let line = format!("command = \"{}\"", own.display());
    assert!(project.read(SETTINGS).contains(&format!("{line} # a\n")));
    assert_eq!(project.read(SETTINGS).matches(&line).count(), 2);
}

#[test]
#[cfg(unix)]
fn linked_and_private_settings_stay_so() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new(&[("dotfiles.toml", "# Mine.\n"), ("helix/config.toml", "")]);
    let target = project.root.join("dotfiles.toml");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&target, project.root.join(SETTINGS)).unwrap();
    assert_eq!(setup(&project, &[]).status, 0);
    assert!(project.read("dotfiles.toml").contains("[language-server.runs]"));
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn settings_that_cannot_be_read_stop_it_before_any_change() {
    for (settings, reason) in
        [("[[language]\n", "line 1"), ("[language]\nname = 'c'\n", "must be a list of tables")]
    {
        let project = Project::new(&[(SETTINGS, settings)]);
        setup(&project, &[]).refused(2, reason);
        assert_eq!(project.read(SETTINGS), settings);
        assert!(!project.root.join("helix/runtime").exists());
    }
}
