use crate::support::tree_to_depth;

#[test]
fn listings_with_a_path_above_each_group() {
    let recursive = "src:\nlib.rs\nqueue\n\nsrc/queue:\nlease.rs\nmod.rs\n\nsrc/queue/tests:\nlease.rs\n";
    let hits = "src/lib.rs\n3:mod lease;\n4-mod park;\n\ntests/lease.rs\n1:use lease;\n9:lease();\n";
    insta::assert_snapshot!(tree_to_depth(recursive, "", 1) + &tree_to_depth(hits, "", 1));
}
