//! `foldout setup --hooks`. `tests/agents` runs what it installs in the real clients.

use foldout_test_support::{Sandbox, sandbox};
use serde_json::json;

use crate::{read, read_json, read_toml, write};

const CLAUDE: &str = ".claude/settings.json";
const GEMINI: &str = ".gemini/settings.json";
const POLICY: &str = ".gemini/policies/foldout.toml";
const OPENCODE: &str = ".config/opencode/opencode.json";
const PLUGIN: &str = ".config/opencode/plugins/foldout.js";

fn setup(sandbox: &Sandbox, flags: &[&str]) -> String {
    sandbox.run(&[&["setup", "--yes"], flags].concat()).ok()
}

fn program(sandbox: &Sandbox) -> String {
    sandbox.binary().canonicalize().expect("the binary").display().to_string()
}

#[test]
fn each_client_that_is_found_gets_the_hook_and_its_permission_until_the_undo() {
    let sandbox = sandbox!();
    let program = program(&sandbox);
    let servers = write(&sandbox, ".claude.json", json!({"mcpServers": {"files": {"command": "npx"}}}));
    let gemini = write(&sandbox, GEMINI, "{\n  // mine\n  \"theme\": \"dark\"\n}\n");
    let opencode = write(&sandbox, OPENCODE, json!({"permission": {"bash": {"*": "ask"}}}));
    let before = [&servers, &gemini, &opencode].map(read);

    setup(&sandbox, &["--hooks"]);
    let hook = json!([{"type": "command", "command": format!("{program} hook")}]);
    assert_eq!(
        read_json(sandbox.root().join(CLAUDE)),
        json!({
            "hooks": {"PostToolUse": [{"matcher": "Bash|PowerShell|Grep|WebFetch", "hooks": hook}]},
            "permissions": {"allow": ["Bash(foldout read:*)", format!("Bash({program} read:*)")]},
        })
    );
    assert!(read(&gemini).contains("// mine") && read(&gemini).contains("\"AfterTool\""));
    assert_eq!(read_toml(sandbox.root().join(POLICY))["rule"][0]["commandPrefix"][0], "foldout read");
    assert!(read(sandbox.root().join(PLUGIN)).contains(&format!("PROGRAM = \"{program}\"")));
    assert_eq!(read_json(&opencode)["permission"]["bash"]["foldout read *"], "allow");
    assert_eq!(read(&servers), before[0]);
    assert!(setup(&sandbox, &["--hooks"]).contains("Nothing to change."));

    setup(&sandbox, &["--undo"]);
    assert_eq!([&servers, &gemini, &opencode].map(read), before);
    assert!([CLAUDE, POLICY, PLUGIN].iter().all(|file| !sandbox.root().join(file).exists()));
}

#[test]
fn servers_and_hooks_come_and_go_apart_and_the_users_edits_stay() {
    let sandbox = sandbox!();
    let file = write(&sandbox, GEMINI, json!({"mcpServers": {"files": {"command": "npx"}}}));
    setup(&sandbox, &["--hooks"]);
    setup(&sandbox, &[]);
    let mut settings = read_json(&file);
    assert!(settings["hooks"]["AfterTool"].is_array());
    settings["theme"] = json!("light");
    write(&sandbox, GEMINI, &settings);

    setup(&sandbox, &["--undo", "--hooks"]);
    assert_eq!(read_json(&file), json!({"mcpServers": settings["mcpServers"], "theme": "light"}));
    assert_eq!(settings["mcpServers"]["files"]["command"], program(&sandbox));
}

#[test]
fn what_the_user_wrote_is_never_doubled_or_replaced() {
    let sandbox = sandbox!();
    let by_hand = json!({"PostToolUse": [{"hooks": [{"type": "command", "command": "foldout hook"}]}]});
    let file = write(&sandbox, CLAUDE, json!({"hooks": by_hand}));
    setup(&sandbox, &["claude", "--hooks"]);
    assert_eq!(read_json(&file)["hooks"], by_hand);

    for (client, file, text) in [("opencode", PLUGIN, "// mine"), ("gemini", GEMINI, "{not json")] {
        let file = write(&sandbox, file, text);
        let error = sandbox.run(&["setup", client, "--hooks", "--yes"]).err();
        assert!(error.contains(&file.display().to_string()), "{error}");
        assert_eq!(read(file), text);
    }
}

#[test]
fn with_no_client_it_names_those_that_have_a_hook() {
    let sandbox = sandbox!();
    for args in [&["setup", "--hooks"][..], &["setup", "codex", "--hooks"]] {
        assert!(sandbox.run(args).err().contains("claude-code, gemini, opencode"));
    }
}

#[test]
fn opencodes_rules_are_left_alone_where_they_deny_the_command() {
    let denying = [
        json!({"bash": {"*": "deny", "git *": "allow"}}),
        json!({"bash": {"*": "ask", "*foldout *": "deny"}}),
        json!({"*": "deny", "bash": {"git *": "allow"}}),
        json!({"bash": "deny"}),
    ];
    for permission in denying {
        let sandbox = sandbox!();
        let settings = json!({"permission": permission});
        let file = write(&sandbox, OPENCODE, &settings);
        let report = setup(&sandbox, &["--hooks"]);
        assert!(report.contains("your rules deny `foldout read`, and are left alone"), "{report}");
        assert_eq!(read(file), settings.to_string());
    }
}

#[test]
fn a_pattern_that_setup_added_goes_once_the_user_denies_commands() {
    let sandbox = sandbox!();
    let file = write(&sandbox, OPENCODE, json!({"permission": {"bash": {"*": "ask"}}}));
    setup(&sandbox, &["--hooks"]);
    write(&sandbox, OPENCODE, read(&file).replace("ask", "deny"));
    setup(&sandbox, &["--hooks"]);
    assert_eq!(read_json(&file), json!({"permission": {"bash": {"*": "deny"}}}));
}
