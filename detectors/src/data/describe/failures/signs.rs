//! What says that something has failed: a state, an error, an exit code, a flag or a condition.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::data::describe::fields::plain;
use crate::data::value::{Value, ValueType};
use crate::text::excerpt::excerpt;

/// A member of a map, with its key as it is written and in its [`plain`] form.
pub struct Member<'a> {
    pub key: Cow<'a, str>,
    pub plain_key: String,
    pub value: Value<'a>,
}

/// The more telling come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Reason,
    Error,
    State,
    Code,
    Flag,
    Condition,
}

pub struct Sign {
    pub rank: Rank,
    /// `reason: OOMKilled, exitCode: 137`.
    pub text: String,
    pub message: Option<String>,
}

const SIGNS_SHOWN: usize = 2;
/// A longer value is a sentence, and no state.
const STATE_BYTES: usize = 48;
const MESSAGE_BYTES: usize = 200;
/// How much of a message is read, and how deep one is looked for.
const MESSAGE_WINDOW_BYTES: usize = 2048;
const MESSAGE_DEPTH: usize = 3;
const SERVER_ERRORS: std::ops::Range<i64> = 500..600;

/// Matches the text of whatever has a sign, in any format that writes a key beside its value.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?ix-u)
        (fail(ed\w*|ing|ures?|ure_?(messages?|reason))? | err(image\w*|or(s|ed|_?messages?|_?msg)?)? | exception
            | fatal | crit(ical)? | panic | crashed | back_?off | broken | unhealthy | degraded | \bdown
            | timed[_\x20-]?out | oomkilled | evicted | unexpected | unreachable | pressure | unavailable | stalled)\b
        | (exited|restarting)\x20\([1-9]
        | "(level":\s*[56]0 | s":\s*"[EF]" | priority":\s*"[0-3]")
        | (ok|success|succeeded|passed|healthy|status) ["']?\s*[:=>]\s*["']? (false|unknown)
        | (exit[_-]?(code|status)|return_?code|\brc) ["']?\s*[:=>]\s*["']? -?[1-9]
        | status(_?code)? ["']?\s*[:=>]\s*["']? 5\d\d"#;
    Regex::new(pattern).expect("the pattern is valid")
});

const FAILED_STATES: &[&str] = &[
    "fail",
    "failing",
    "err",
    "errored",
    "fatal",
    "crit",
    "critical",
    "panic",
    "crashed",
    "broken",
    "unhealthy",
    "degraded",
    "down",
    "timedout",
    "oomkilled",
    "evicted",
    "unexpected",
];
const FAILED_STARTS: &[&str] = &["failed", "errimage"];
const FAILED_ENDS: &[&str] = &["failed", "failure", "error", "backoff"];
/// `NoError`, `xfailed` and `OnFailure` end as failures do.
const HARMLESS_STARTS: &[&str] = &["no", "without", "xfail", "expected", "ignore", "allow", "on"];
const PASSED_STATES: &[&str] = &["passed", "xfailed", "flaky"];

const STATE_KEY_ENDS: &[&str] =
    &["state", "status", "phase", "conclusion", "result", "outcome", "health", "verdict"];
/// A state that is wished for, or is over.
const OTHER_TIMES: &[&str] = &["expected", "desired", "default", "prev", "old", "from"];
const LEVEL_KEYS: &[&str] = &["level", "levelname", "loglevel", "lvl", "severity", "severitytext", "l"];
const ERROR_KEYS: &[&str] = &[
    "error",
    "errors",
    "err",
    "exception",
    "errormessage",
    "errormessages",
    "errormsg",
    "lasterror",
    "failure",
    "failures",
    "failuremessage",
    "failuremessages",
    "failurereason",
];
/// Beside one of these, `error` says what would go wrong.
const DESCRIBING_KEYS: &[&str] = &["documentation", "shape", "conditions", "when", "pattern"];
/// What programs write where there is no error.
const NO_ERRORS: &[&str] =
    &["", "none", "null", "nil", "na", "no", "false", "ok", "success", "noerror", "noerrors"];
const EXIT_KEYS: &[&str] = &["exitcode", "exitstatus", "returncode", "rc"];
const HTTP_KEYS: &[&str] = &["status", "statuscode", "httpstatus"];
const GOOD_FLAGS: &[&str] = &["ok", "success", "succeeded", "passed", "healthy"];
const BAD_FLAGS: &[&str] = &["failed", "iserror", "haserror", "unreachable", "oomkilled", "timedout"];
/// The best first.
const MESSAGE_KEYS: &[&str] = &[
    "message",
    "msg",
    "m",
    "mt",
    "errormessage",
    "statusmessage",
    "statusreason",
    "evalue",
    "detail",
    "stderr",
];
const MESSAGE_HOLDERS: &[&str] =
    &["output", "errorinfo", "setup", "call", "teardown", "crash", "cause", "reason", "details", "response"];

/// The types of Kubernetes conditions that should hold, and the ends of those that should not.
const GOOD_CONDITIONS: &[&str] =
    &["Ready", "Available", "Succeeded", "Synced", "Healthy", "PodScheduled", "Progressing", "Established"];
const BAD_CONDITION_ENDS: &[&str] =
    &["Failed", "Failure", "Error", "Pressure", "Unavailable", "Degraded", "Stalled"];
/// What has ended well or is under way is not ready either.
const HARMLESS_REASONS: &[&str] = &["PodCompleted", "Completed", "Running", "Pending", "DeploymentPaused"];

/// Whether `text` may have a sign in it. Far quicker than reading its values.
pub fn is_suspect(text: &str) -> bool {
    let bytes = text.as_bytes();
    MARKS.find_iter(bytes).any(|mark| {
        let (before, after) = (&bytes[..mark.start()], &bytes[mark.end()..]);
        let is_in_sentence =
            matches!((before, after), ([.., b'a'..=b'z', b' '], [b' ', b'a'..=b'z', ..] | [b'.', ..]));
        // Every pod has a policy such as `OnFailure`.
        !is_in_sentence && !before.ends_with(b"On")
    })
}

/// Whether a column of this name can report a failure by a cell that is no word for one.
pub fn is_telling_key(key: &str) -> bool {
    let key = plain(key);
    [ERROR_KEYS, EXIT_KEYS, GOOD_FLAGS, BAD_FLAGS].iter().any(|keys| keys.contains(&key.as_str()))
}

pub fn is_error_key(plain_key: &str) -> bool {
    ERROR_KEYS.contains(&plain_key)
}

pub fn is_state_key(plain_key: &str) -> bool {
    STATE_KEY_ENDS.iter().any(|end| plain_key.ends_with(end))
        && !OTHER_TIMES.iter().any(|start| plain_key.starts_with(start))
}

pub fn is_failed_state(state: &str) -> bool {
    if let Some(code) = state.strip_prefix("Exited (").or(state.strip_prefix("Restarting (")) {
        return !code.starts_with('0');
    }
    if state.ends_with(" (unhealthy)") {
        return true;
    }
    let word = plain(state);
    let is_compound = FAILED_STARTS.iter().any(|start| word.starts_with(start))
        || FAILED_ENDS.iter().any(|end| word.ends_with(end));
    FAILED_STATES.contains(&word.as_str())
        || is_compound && !HARMLESS_STARTS.iter().any(|start| word.starts_with(start))
}

/// Whether a map says that it passed, whatever its attempts say.
pub fn has_passed(members: &[Member<'_>]) -> bool {
    members.iter().any(|member| match member.value.value_type() {
        ValueType::Text => {
            is_state_key(&member.plain_key) && PASSED_STATES.contains(&plain(&short(member.value)).as_str())
        }
        _ => false,
    })
}

/// The sign among the `members` of one map. Outside records, `error` is as often a label or a colour.
pub fn among(members: &[Member<'_>], is_state: bool, is_in_record: bool) -> Option<Sign> {
    let text_of = |key: &str| Some(short(members.iter().find(|member| member.plain_key == key)?.value));
    let message = || message_among(members.iter().map(|member| (member.plain_key.as_str(), member.value)));
    if let Some((name, status)) = text_of("type").zip(text_of("status"))
        && matches!(&*status, "True" | "False" | "Unknown" | "true" | "false")
    {
        let text = failed_condition(&name, &status, &text_of("reason").unwrap_or_default())?;
        return Some(Sign { rank: Rank::Condition, text, message: message() });
    }
    let has_message = || members.iter().any(|member| is_message_key(&member.plain_key));
    let is_description = members.iter().any(|member| DESCRIBING_KEYS.contains(&member.plain_key.as_str()));
    let mut signs: Vec<_> = members
        .iter()
        .filter_map(|member| {
            if is_error_key(&member.plain_key) {
                let is_real =
                    is_in_record && !(is_description && matches!(&*member.plain_key, "error" | "exception"));
                let error = is_real.then(|| error_text(member))??;
                return Some((Rank::Error, format!("{}: {error}", member.key)));
            }
            let rank = rank_of(member, is_state, has_message)?;
            Some((rank, format!("{}: {}", member.key, member.value.text())))
        })
        .collect();
    signs.sort_by_key(|(rank, _)| *rank);
    // A second error repeats the first, and a state or flag beside an error adds nothing.
    signs.dedup_by(|(next, _), (last, _)| *last == Rank::Error && *next != Rank::Code);
    let rank = signs.first()?.0;
    let texts: Vec<_> = signs.into_iter().take(SIGNS_SHOWN).map(|(_, text)| text).collect();
    let text = texts.join(", ");
    let message = message().filter(|message| !text.contains(message.as_str()));
    Some(Sign { rank, text, message })
}

/// `is_state` says that the member's map is itself a state, as in `status.name`.
fn rank_of(member: &Member<'_>, is_state: bool, has_message: impl Fn() -> bool) -> Option<Rank> {
    let key = member.plain_key.as_str();
    let (rank, is_sign) = match member.value.value_type() {
        ValueType::Bool => {
            (Rank::Flag, if member.value.is_empty() { GOOD_FLAGS } else { BAD_FLAGS }.contains(&key))
        }
        ValueType::Number | ValueType::Text if let Ok(code) = short(member.value).parse::<i64>() => {
            let is_server_error = HTTP_KEYS.contains(&key) && SERVER_ERRORS.contains(&code);
            // pino and Bunyan number their levels upwards, and the journal downwards.
            let is_error_level =
                matches!((&*member.key, code), ("level", 50 | 60) | ("PRIORITY", 0..=3)) && has_message();
            (Rank::Code, is_server_error || is_error_level || EXIT_KEYS.contains(&key) && code != 0)
        }
        ValueType::Text => {
            let word = short(member.value);
            match key {
                "reason" => (Rank::Reason, !word.contains(' ') && is_failed_state(&word)),
                "action" | "event" => (Rank::State, matches!(&*word, "fail" | "failed")),
                "name" | "value" | "code" => (Rank::State, is_state && is_failed_state(&word)),
                // MongoDB's level.
                "s" => (Rank::State, matches!(&*word, "E" | "F") && has_message()),
                // A level with no message is a setting.
                _ if LEVEL_KEYS.contains(&key) => (Rank::State, is_failed_state(&word) && has_message()),
                _ if key.ends_with("type") => (Rank::State, word == "error" && has_message()),
                _ => (Rank::State, is_state_key(key) && is_failed_state(&word)),
            }
        }
        _ => return None,
    };
    is_sign.then_some(rank)
}

fn failed_condition(name: &str, status: &str, reason: &str) -> Option<String> {
    let has_failed = if status.eq_ignore_ascii_case("true") {
        BAD_CONDITION_ENDS.iter().any(|end| name.ends_with(end))
    } else {
        GOOD_CONDITIONS.contains(&name) && !HARMLESS_REASONS.contains(&reason)
    };
    let reason = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
    has_failed.then(|| format!("{name}: {status}{reason}"))
}

/// What an error says, unless it is empty or only describes one, as a schema does.
fn error_text(member: &Member<'_>) -> Option<String> {
    let is_list = member.value.value_type() == ValueType::List;
    let error = if is_list { member.value.items().next()? } else { member.value };
    match error.value_type() {
        ValueType::Bool if !is_list && !error.is_empty() => Some(error.0.into()),
        ValueType::Text => words(error).filter(|text| {
            !NO_ERRORS.contains(&plain(text).as_str())
                && !text.starts_with('#')
                && text.parse::<f64>().is_err()
        }),
        ValueType::Map => {
            let member_text = |wanted: &str| words(error.members().find(|(key, _)| key == wanted)?.1);
            let code = error.members().find(|(key, _)| key == "code").map(|(_, code)| short(code));
            let is_failure = member.plain_key == "failure";
            message_in(error)
                .or_else(|| member_text("text"))
                .or_else(|| member_text("reason"))
                .or_else(|| {
                    member_text("type").filter(|name| is_failure || name.contains(char::is_uppercase))
                })
                .or_else(|| code.filter(|code| code != "0").map(Cow::into_owned))
                .filter(|text| !NO_ERRORS.contains(&plain(text).as_str()))
        }
        _ => None,
    }
}

fn is_message_key(plain_key: &str) -> bool {
    MESSAGE_KEYS.contains(&plain_key)
}

/// The nearest message in `map`, or in the maps inside it that tell how it went. That of a commit is no cause.
pub fn message_in(map: Value<'_>) -> Option<String> {
    let mut maps = vec![map];
    for _ in 0..=MESSAGE_DEPTH {
        let members: Vec<_> =
            maps.iter().flat_map(|map| map.members()).map(|(key, value)| (plain(&key), value)).collect();
        if let Some(message) = message_among(members.iter().map(|(key, value)| (key.as_str(), *value))) {
            return Some(message);
        }
        let is_outcome = |key: &str| is_state_key(key) || is_error_key(key) || MESSAGE_HOLDERS.contains(&key);
        maps = members.iter().filter(|(key, _)| is_outcome(key)).map(|(_, value)| *value).collect();
    }
    None
}

fn message_among<'k, 'a>(members: impl Iterator<Item = (&'k str, Value<'a>)>) -> Option<String> {
    let ranked = members.filter_map(|(key, value)| {
        let rank = MESSAGE_KEYS.iter().position(|known| *known == key)?;
        let inner = value.members().find(|(key, _)| key == "text").map(|(_, text)| text);
        Some((rank, words(inner.unwrap_or(value))?))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, message)| message)
}

/// The start of a string that is not blank, on one line.
fn words(value: Value<'_>) -> Option<String> {
    let text = (value.value_type() == ValueType::Text).then(|| value.head(MESSAGE_WINDOW_BYTES).text())?;
    Some(excerpt(&text, MESSAGE_BYTES)).filter(|words| !words.is_empty())
}

/// A scalar that is short enough for a state. Any other value gives nothing.
fn short(value: Value<'_>) -> Cow<'_, str> {
    if value.is_container() || value.0.len() > STATE_BYTES || value.value_type() == ValueType::Null {
        Cow::Borrowed("")
    } else {
        value.text()
    }
}
