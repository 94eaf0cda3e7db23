//! The known clients. To add one, add its row.

use super::files::{ConfigFiles, Syntax, UserFile};
use super::hook::{Hook, HookedTool, SavedOutput};
use super::row::{Client, Quirks};

/// The reply limit for a client that cuts replies early, with room to spare below where it cuts.
const SHORT_REPLY_BYTES: usize = 8_000;

pub static ALL: &[Client] = &[
    Client {
        name: "claude-code",
        aliases: &["claude"],
        title: "Claude Code",
        mcp_names: &["claude-code"],
        quirks: Quirks { session_variable: Some("CLAUDE_CODE_SESSION_ID"), ..Quirks::NONE },
        files: ConfigFiles {
            syntax: Syntax::Json,
            servers_key: "mcpServers",
            projects_key: Some("projects"),
            user: &[UserFile::in_home(&[], ".claude.json").moved_by("CLAUDE_CONFIG_DIR")],
            project: Some(".mcp.json"),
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
            saved_output: SavedOutput {
                text_field: "stdout",
                path_field: "persistedOutputPath",
                size_field: "persistedOutputSize",
            },
        }),
    },
    Client {
        name: "claude-desktop",
        aliases: &[],
        title: "Claude Desktop",
        mcp_names: &[],
        quirks: Quirks::NONE,
        files: ConfigFiles {
            syntax: Syntax::Json,
            servers_key: "mcpServers",
            projects_key: None,
            user: &[UserFile::in_settings(&["Claude"], "claude_desktop_config.json")],
            project: None,
        },
        hook: None,
    },
    Client {
        name: "cursor",
        aliases: &[],
        title: "Cursor",
        mcp_names: &[],
        quirks: Quirks::NONE,
        files: ConfigFiles {
            syntax: Syntax::Json,
            servers_key: "mcpServers",
            projects_key: None,
            user: &[UserFile::in_home(&[".cursor"], "mcp.json")],
            project: Some(".cursor/mcp.json"),
        },
        hook: None,
    },
    Client {
        name: "vscode",
        aliases: &["vs-code", "code"],
        title: "VS Code",
        mcp_names: &["visual studio code", "vscode", "vs code", "vscodium", "code - oss"],
        quirks: Quirks { reply_limit: Some(SHORT_REPLY_BYTES), ..Quirks::NONE },
        files: ConfigFiles {
            syntax: Syntax::Json,
            servers_key: "servers",
            projects_key: None,
            user: &[
                UserFile::in_settings(&["Code", "User"], "mcp.json").with_profiles("profiles"),
                UserFile::in_settings(&["Code - Insiders", "User"], "mcp.json").with_profiles("profiles"),
            ],
            project: Some(".vscode/mcp.json"),
        },
        hook: None,
    },
    Client {
        name: "codex",
        aliases: &[],
        title: "Codex",
        mcp_names: &["codex"],
        quirks: Quirks {
            reply_limit: Some(SHORT_REPLY_BYTES),
            session_variable: Some("CODEX_THREAD_ID"),
            ..Quirks::NONE
        },
        files: ConfigFiles {
            syntax: Syntax::Toml,
            servers_key: "mcp_servers",
            projects_key: None,
            user: &[UserFile::in_home(&[".codex"], "config.toml").moved_by("CODEX_HOME")],
            project: Some(".codex/config.toml"),
        },
        hook: None,
    },
    Client {
        name: "gemini",
        aliases: &["gemini-cli"],
        title: "Gemini CLI",
        mcp_names: &["gemini-cli"],
        quirks: Quirks { added_arguments: &["wait_for_previous"], ..Quirks::NONE },
        files: ConfigFiles {
            syntax: Syntax::Json,
            servers_key: "mcpServers",
            projects_key: None,
            user: &[UserFile::in_home(&[".gemini"], "settings.json")],
            project: Some(".gemini/settings.json"),
        },
        hook: None,
    },
];
