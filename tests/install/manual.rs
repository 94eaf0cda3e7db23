//! `foldout completions` and `foldout man`.

use foldout_test_support::sandbox;

use crate::read;

#[test]
fn bash_completes_a_command() {
    let sandbox = sandbox!();
    sandbox.put("completions", sandbox.run(&["completions", "bash"]).ok());
    let script = r#". ./completions; COMP_WORDS=(foldout doc); COMP_CWORD=1; _foldout foldout doc foldout; echo "${COMPREPLY[*]}""#;
    assert_eq!(sandbox.program("bash").args(["-c", script]).output().expect("bash runs").stdout, b"doctor\n");
}

#[test]
fn every_shell_has_completions() {
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(sandbox!().run(&["completions", shell]).ok().contains("dry-run"), "{shell}");
    }
}

#[test]
fn every_command_has_a_man_page() {
    let sandbox = sandbox!();
    assert!(sandbox.run(&["man"]).ok().contains(r"foldout\-setup(1)"));
    sandbox.run(&["man", "pages"]).ok();
    assert!(read(sandbox.files().join("pages/foldout-service-install.1")).contains(r"no\-start"));
    assert!(!sandbox.files().join("pages/foldout-worker.1").exists());
}
