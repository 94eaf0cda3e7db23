//! Any bytes are cut into frames without a panic, and a message that is passed on stays the same JSON.
#![no_main]

use foldout_mcp::{Frame, Lines, Message, json};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(Frame::parse(bytes.to_vec()));
    let runtime = tokio::runtime::Builder::new_current_thread().build().expect("a runtime");
    runtime.block_on(async {
        for cap in [32, 4_096] {
            let mut lines = Lines::new(bytes, cap);
            while let Some(line) = lines.next().await {
                check(line.into_frame().await);
            }
        }
    });
});

fn check(frame: Frame) {
    match frame {
        Frame::Single(message) => pass_on(message),
        Frame::Batch(messages) => messages.into_iter().flatten().for_each(pass_on),
        Frame::Invalid(_) | Frame::TooLong { .. } => {}
    }
}

fn pass_on(message: Message) {
    let value = |text: &str| serde_json::from_str::<Value>(text).ok();
    let _ = (message.method(), message.error_code(), message.find_text(&["name"]));
    let line = message.clone().into_line();
    assert!(!line.contains('\n'), "{line:?} is not one line");

    let edited = message.with(&["_meta", "mark"], &json::quote("é\n"));
    // The relay lets through some text that is not quite JSON, and promises nothing about it.
    if let Some(sent) = value(message.as_str()) {
        assert_eq!(value(&line), Some(sent));
        assert!(value(edited.as_str()).is_some(), "{edited:?} is no longer JSON");
        assert_eq!(edited.find_text(&["_meta", "mark"]).as_deref(), Some("é\n"));
        let renumbered = message.with_id("7");
        assert!(renumbered.id() == "7" && value(renumbered.as_str()).is_some(), "{renumbered:?}");
    }
}
