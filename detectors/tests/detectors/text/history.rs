use crate::support::tree_to_depth;

#[test]
fn bare_hunks_and_one_line_commits() {
    let hunks = "@@ -1,2 +1,2 @@ fn push\n-old();\n+new();\n same();\n@@ -9 +9,2 @@\n same();\n+more();";
    let commits: String = (0..6).map(|n| format!("5f2c9e{n} Change number {n}\n")).collect();
    insta::assert_snapshot!(tree_to_depth(hunks, "", 1) + &tree_to_depth(&commits, "", 1));
}
