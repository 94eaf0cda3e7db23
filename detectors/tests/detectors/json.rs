//! JSON, JSON Lines, JSON with comments, cut-off JSON and Python's `repr`.

use crate::support::{assert_lossless, children, root, tree};

#[test]
fn a_member_is_its_value() {
    let text = r#"{"a": [1, 2], "b\"": "x"}"#;
    let texts: Vec<_> = children(text, &root(text, "")).iter().map(|child| child.text(text)).collect();
    assert_eq!(texts, ["[1, 2]", "\"x\""]);
    assert_lossless(text, "");
    assert!(tree(text, "").contains("[2] b\" — \"x\""));
}
