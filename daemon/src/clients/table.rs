//! The known clients. To add one, add its row.

use super::access::{Access, NameLists, Naming, ServerLists, Switch, ToolRules};
use super::files::{ConfigFiles, EntryForm, Root, Syntax, UserFile};
use super::hook::{Frame, Hook, HookedTool, Registration, Replacement, SavedOutput, ShellPermission};
use super::quirks::{OtherModels, Quirks, Scripts};
use super::row::Client;
use super::start::{Inherited, References, Start};

/// What a client built on the TypeScript SDK passes on, unless it does more itself.
const SDK_VARIABLES: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "PATH",
        "PROCESSOR_ARCHITECTURE",
        "PROGRAMFILES",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"]
};
const CODEX_VARIABLES: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "COMSPEC",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "PATH",
        "PATHEXT",
        "PROGRAMDATA",
        "PROGRAMFILES",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "TMP",
        "USERDOMAIN",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"]
};
const GEMINI_SECRET_WORDS: &[&str] =
    &["TOKEN", "SECRET", "PASSWORD", "PASSWD", "KEY", "AUTH", "CREDENTIAL", "CREDS", "PRIVATE", "CERT"];
const GEMINI_NAMING: Naming = Naming { prefix: "mcp_", separator: "_", punctuation: "_-.:" };
const GEMINI_HOME: Root = Root::HomeOr("GEMINI_CLI_HOME");
const GEMINI_SETTINGS: UserFile = UserFile::new(GEMINI_HOME, &[".gemini"], "settings.json");
const CLAUDE_SETTINGS: UserFile =
    UserFile::new(Root::Home, &[".claude"], "settings.json").moved_by("CLAUDE_CONFIG_DIR");
const CLAUDE_MANAGED: Root = Root::Absolute(if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
});

pub static ALL: &[Client] = &[
    Client {
        name: "claude-code",
        aliases: &["claude"],
        title: "Claude Code",
        mcp_names: &["claude-code"],
        quirks: Quirks {
            shown_bytes: Some(43_000),
            preview_bytes: Some(2_000),
            command_bytes: Some(30_000),
            session_variable: Some("CLAUDE_CODE_SESSION_ID"),
            // It cuts at 10,000 characters.
            failed_command_bytes: Some(8_000),
            ..Quirks::NONE
        },
        files: ConfigFiles {
            projects_key: Some("projects"),
            user: &[UserFile::new(Root::Home, &[], ".claude.json").moved_by("CLAUDE_CONFIG_DIR").locked()],
            project: &[".mcp.json"],
            ..ConfigFiles::USUAL
        },
        start: Start { references: References::Braced, follows_cwd: false, ..Start::USUAL },
        access: Access {
            user: &[CLAUDE_SETTINGS],
            project: &[".claude/settings.json", ".claude/settings.local.json"],
            managed: &[
                UserFile::new(CLAUDE_MANAGED, &[], "managed-settings.json"),
                UserFile::new(CLAUDE_MANAGED, &["managed-settings.d"], "*.json"),
                UserFile::new(Root::Home, &[".claude"], "remote-settings.json").moved_by("CLAUDE_CONFIG_DIR"),
            ],
            servers: Some(ServerLists { allowed: "allowedMcpServers", denied: "deniedMcpServers" }),
            switches: &[Switch::Excluded("disabledMcpServers"), Switch::Excluded("disabledMcpjsonServers")],
            tools: &[ToolRules::Lists(NameLists {
                naming: Naming { prefix: "mcp__", separator: "__", punctuation: "_-" },
                allowed: &["permissions.allow"],
                asked: "permissions.ask",
                denied: "permissions.deny",
            })],
        },
        hook: Some(Hook {
            event: "PostToolUse",
            // `Read` is left out, since `Edit` relies on the model having seen the file.
            tools: &[
                HookedTool { name: "Bash", text_fields: &["stdout", "stderr"] },
                HookedTool { name: "PowerShell", text_fields: &["stdout", "stderr"] },
                HookedTool { name: "Grep", text_fields: &["content"] },
                HookedTool { name: "WebFetch", text_fields: &["result"] },
            ],
            // It cuts a command's output at about 30,000 characters.
            saved_output: Some(SavedOutput {
                text_field: "stdout",
                path_field: "persistedOutputPath",
                size_field: Some("persistedOutputSize"),
            }),
            replacement: Replacement::Response,
            registration: Registration::Settings(CLAUDE_SETTINGS),
            permission: ShellPermission::Listed,
        }),
    },
    Client {
        name: "claude-desktop",
        aliases: &[],
        title: "Claude Desktop",
        mcp_names: &[],
        quirks: Quirks::NONE,
        files: ConfigFiles {
            user: &[
                UserFile::new(Root::Settings, &["Claude"], "claude_desktop_config.json"),
                UserFile::new(
                    Root::Package("Claude_"),
                    &["LocalCache", "Roaming", "Claude"],
                    "claude_desktop_config.json",
                ),
            ],
            ..ConfigFiles::USUAL
        },
        start: Start { inherited: Inherited::Only(SDK_VARIABLES), follows_cwd: false, ..Start::USUAL },
        access: Access::NONE,
        hook: None,
    },
    Client {
        name: "cursor",
        aliases: &[],
        title: "Cursor",
        mcp_names: &[],
        quirks: Quirks::NONE,
        files: ConfigFiles {
            user: &[UserFile::new(Root::Home, &[".cursor"], "mcp.json")],
            project: &[".cursor/mcp.json"],
            ..ConfigFiles::USUAL
        },
        start: Start { references: References::Editor, ..Start::USUAL },
        access: Access::NONE,
        hook: None,
    },
    Client {
        name: "vscode",
        aliases: &["vs-code", "code"],
        title: "VS Code",
        mcp_names: &["visual studio code", "vscode", "vs code", "vscodium", "code - oss"],
        // Of a longer result it shows only a note with the path of a file.
        quirks: Quirks { shown_bytes: Some(8_000), preview_bytes: Some(300), ..Quirks::NONE },
        files: ConfigFiles {
            servers_key: "servers",
            user: &[
                UserFile::new(Root::Settings, &["Code", "User"], "mcp.json").with_profiles("profiles"),
                UserFile::new(Root::Settings, &["Code - Insiders", "User"], "mcp.json")
                    .with_profiles("profiles"),
                UserFile::new(Root::Home, &[".copilot"], "mcp-config.json").with_servers_key("mcpServers"),
            ],
            project: &[".vscode/mcp.json"],
            ..ConfigFiles::USUAL
        },
        start: Start { references: References::Editor, expands_tilde: true, ..Start::USUAL },
        access: Access { tools: &[ToolRules::InEntry { enabled: "tools", disabled: None }], ..Access::NONE },
        hook: None,
    },
    Client {
        name: "codex",
        aliases: &[],
        title: "Codex",
        mcp_names: &["codex"],
        quirks: Quirks {
            // Its own frame around a result counts towards its cuts at 40,000 and 12,000 bytes.
            shown_bytes: Some(39_000),
            other_models: Some(OtherModels {
                name_path: &["_meta", "x-codex-turn-metadata", "model"],
                known: &["gpt-5.5", "gpt-5.6-", "gpt-6-", "gpt-6.", "gpt-daybreak-", "codex-auto-review"],
                shown_bytes: 11_000,
            }),
            scripts: Some(Scripts { call_id_path: &["_meta", "callId"], call_id_prefix: "exec-" }),
            session_variable: Some("CODEX_THREAD_ID"),
            ..Quirks::NONE
        },
        files: ConfigFiles {
            syntax: Syntax::Toml,
            servers_key: "mcp_servers",
            projects_key: Some("projects"),
            merges_entries: true,
            user: &[UserFile::new(Root::Home, &[".codex"], "config.toml").moved_by("CODEX_HOME")],
            project: &[".codex/config.toml"],
            ..ConfigFiles::USUAL
        },
        start: Start {
            inherited: Inherited::OnlyAndNamed(CODEX_VARIABLES),
            refused_with_command: &[
                "url",
                "auth",
                "bearer_token",
                "bearer_token_env_var",
                "env_http_headers",
                "http_headers",
                "http_headers_helper",
                "oauth",
                "oauth_resource",
            ],
            refused_with_url: &["args", "bearer_token", "cwd", "env", "env_vars"],
            ..Start::USUAL
        },
        access: Access {
            project: &[".codex/config.toml"],
            tools: &[
                ToolRules::InEntry { enabled: "enabled_tools", disabled: Some("disabled_tools") },
                ToolRules::ApprovalModes,
            ],
            ..Access::NONE
        },
        hook: None,
    },
    Client {
        name: "gemini",
        aliases: &["gemini-cli"],
        title: "Gemini CLI",
        mcp_names: &["gemini-cli"],
        quirks: Quirks { shown_bytes: Some(39_000), added_arguments: &["wait_for_previous"], ..Quirks::NONE },
        files: ConfigFiles {
            user: &[GEMINI_SETTINGS],
            project: &[".gemini/settings.json"],
            ..ConfigFiles::USUAL
        },
        start: Start {
            inherited: Inherited::AllBut(GEMINI_SECRET_WORDS),
            references: References::Shell,
            ..Start::USUAL
        },
        access: Access {
            user: &[UserFile::new(GEMINI_HOME, &[".gemini", "policies"], "*.toml")],
            managed: &[UserFile::new(GEMINI_HOME, &[".gemini"], "mcp-server-enablement.json")],
            switches: &[Switch::Excluded("mcp.excluded"), Switch::Only("mcp.allowed"), Switch::Flags("")],
            tools: &[
                ToolRules::InEntry { enabled: "includeTools", disabled: Some("excludeTools") },
                ToolRules::Lists(NameLists {
                    naming: GEMINI_NAMING,
                    allowed: &["tools.allowed", "tools.core"],
                    asked: "tools.confirmationRequired",
                    denied: "tools.exclude",
                }),
                ToolRules::Policies(GEMINI_NAMING),
            ],
            ..Access::NONE
        },
        hook: Some(Hook {
            event: "AfterTool",
            tools: &[HookedTool { name: "run_shell_command", text_fields: &["llmContent"] }],
            saved_output: None,
            replacement: Replacement::Denial(Frame {
                opening: "Output: ",
                closing_lines: &[
                    "Exit Code: ",
                    "Signal: ",
                    "Background PIDs: ",
                    "Process Group PGID: ",
                    "</untrusted_context>",
                ],
                escape: ("</untrusted_context>", "&lt;/untrusted_context&gt;"),
            }),
            registration: Registration::Settings(GEMINI_SETTINGS),
            permission: ShellPermission::Policy(UserFile::new(
                GEMINI_HOME,
                &[".gemini", "policies"],
                "foldout.toml",
            )),
        }),
    },
    Client {
        name: "opencode",
        aliases: &[],
        title: "opencode",
        mcp_names: &["opencode"],
        quirks: Quirks { shown_bytes: Some(50_000), ..Quirks::NONE },
        files: ConfigFiles {
            form: EntryForm::CommandList,
            servers_key: "mcp",
            merges_entries: true,
            user: &[
                UserFile::new(Root::XdgConfig, &["opencode"], "config.json"),
                UserFile::new(Root::XdgConfig, &["opencode"], "opencode.json"),
                UserFile::new(Root::XdgConfig, &["opencode"], "opencode.jsonc"),
                UserFile::named_by("OPENCODE_CONFIG"),
                UserFile::new(Root::Home, &[".opencode"], "opencode.json"),
                UserFile::new(Root::Home, &[".opencode"], "opencode.jsonc"),
                UserFile::new(Root::Directory("OPENCODE_CONFIG_DIR"), &[], "opencode.json"),
                UserFile::new(Root::Directory("OPENCODE_CONFIG_DIR"), &[], "opencode.jsonc"),
            ],
            project: &[
                "opencode.json",
                "opencode.jsonc",
                ".opencode/opencode.json",
                ".opencode/opencode.jsonc",
            ],
            ..ConfigFiles::USUAL
        },
        start: Start { references: References::Tagged, ..Start::USUAL },
        access: Access {
            tools: &[ToolRules::Patterns(Naming { prefix: "", separator: "_", punctuation: "_-" })],
            ..Access::NONE
        },
        hook: Some(Hook {
            event: "tool.execute.after",
            tools: &[
                HookedTool { name: "bash", text_fields: &["output"] },
                HookedTool { name: "grep", text_fields: &["output"] },
                HookedTool { name: "webfetch", text_fields: &["output"] },
            ],
            saved_output: Some(SavedOutput {
                text_field: "output",
                path_field: "outputPath",
                size_field: None,
            }),
            replacement: Replacement::Response,
            registration: Registration::Plugin(UserFile::new(
                Root::XdgConfig,
                &["opencode", "plugins"],
                "foldout.js",
            )),
            permission: ShellPermission::Pattern,
        }),
    },
];
